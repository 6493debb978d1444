// Package steerd is the REST backend of Steerd, a CRM for teams that staff
// projects. Its resources are declarations that share one mechanism, [resource].
package steerd

import (
	"context"
	"embed"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

// Prefix is where the REST API is served.
const Prefix = "/api/public/v1"

//go:embed migrations
var migrations embed.FS

// Service returns the Steerd backend.
func Service() service.Service {
	return service.Service{
		Name:   "steerd",
		Schema: store.Schema{Name: "steerd", Files: migrations, OldestReader: 1},
		Start: func(ctx context.Context, deps service.Deps) (http.Handler, error) {
			keepIndexFresh(ctx, deps)
			return newAPI(deps.DB).Handler(deps), nil
		},
		Seed: seed,
	}
}

// catalog is every resource.
var catalog = []collection{
	organizations, contacts, employees, cvs, projects, tasks, activities, assignments, documents, attachments, timeEntries,
}

var (
	badRequest   = chassis.Code{Status: http.StatusBadRequest, Name: "bad_request"}
	limitReached = chassis.Code{Status: http.StatusPaymentRequired, Name: "limit_reached"}
)

// api is the operations, and the database that they work on.
type api struct {
	*chassis.API

	db *store.DB
}

func newAPI(db *store.DB) *api {
	a := &api{db: db, API: chassis.NewAPI(chassis.Config{
		Title: "Steerd", Version: "1.0.0", Prefix: Prefix, StrictQuery: true,
		Rename: map[chassis.Code]chassis.Code{
			chassis.InvalidRequest:    badRequest,
			chassis.MethodNotAllowed:  {Status: chassis.MethodNotAllowed.Status, Name: badRequest.Name},
			chassis.TooLarge:          {Status: chassis.TooLarge.Status, Name: badRequest.Name},
			chassis.UnsupportedMedia:  {Status: chassis.UnsupportedMedia.Status, Name: badRequest.Name},
			chassis.InsufficientScope: chassis.Forbidden,
			chassis.Internal:          {Status: chassis.Internal.Status, Name: "internal"},
			chassis.Unavailable:       {Status: chassis.Unavailable.Status, Name: "internal"},
		},
	})}
	for _, resource := range catalog {
		resource.register(a)
	}
	registerArchiving(a)
	registerFiles(a)
	registerSummary(a)
	registerSearch(a)
	return a
}

// route adds an operation that runs in the caller's session.
func route[I, O any](a *api, op huma.Operation, handle func(*session, *I) (*O, error)) {
	chassis.Register(a.API, op, func(ctx context.Context, caller *sdk.Caller, in *I) (*O, error) {
		return handle(newSession(ctx, a.db, caller), in)
	})
}

// routeJSON is [route] for an operation that answers with JSON.
func routeJSON[I, O any](a *api, op huma.Operation, handle func(*session, *I) (*O, error)) {
	route(a, op, func(s *session, in *I) (*chassis.Reply[*O], error) {
		body, err := handle(s, in)
		return &chassis.Reply[*O]{Body: body}, err
	})
}
