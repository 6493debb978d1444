// Package chassis is the plumbing that the product backends share: the identity
// check, request ids, error replies, JSON bodies, cursors, uploads, downloads,
// health checks and the OpenAPI document. It knows no product and nothing of MCP.
package chassis

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/gatehouse-mcp/gatehouse/internal/identity"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// Service is a product backend that the gatehouse binary can run.
type Service struct {
	Name   string
	Schema store.Schema
	// Start builds the service's handler. Background work runs until ctx ends.
	Start func(ctx context.Context, deps Deps) (http.Handler, error)
	// Seed adds sample data for the caller's team, once: a second call adds nothing.
	Seed func(ctx context.Context, db *store.DB, caller *identity.Caller) error
}

// Deps is what a running service is given.
type Deps struct {
	DB       *store.DB
	Verifier *identity.Verifier
	Log      *slog.Logger
	// Mail is "smtp://[USER:PASSWORD@]HOST:PORT?from=ADDRESS" (or smtps://), "file:DIR", or empty.
	Mail string
}
