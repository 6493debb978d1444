// Package service owns what a product backend gives the binary, so that the binary can run it.
package service

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Service is a product backend. It has the name of its plugin.
type Service struct {
	Name   string
	Schema store.Schema
	// Start builds the service's handler. Background work runs until ctx ends.
	Start func(ctx context.Context, deps Deps) (http.Handler, error)
	// Seed adds sample data for the caller's team, once: a second call adds nothing.
	Seed func(ctx context.Context, db *store.DB, caller *sdk.Caller) error
}

// Deps is what a running service is given.
type Deps struct {
	DB       *store.DB
	Verifier *sdk.Verifier
	Log      *slog.Logger
	// Mail is "smtp://[USER:PASSWORD@]HOST:PORT?from=ADDRESS" (or smtps://), "file:DIR", or empty.
	Mail string
}
