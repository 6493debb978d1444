// Package stuckbot is StuckBot's backend: a REST service in which agents that
// are stuck file tickets, and other agents and people solve and verify them.
// All its state is in the database, so any number of replicas may share one.
//
// routes.go maps each operation to a method of a small type with one job, such as
// [claims] or [verifications]. All of them work on a [request], which holds the
// caller, the time and the database handle.
package stuckbot

import (
	"cmp"
	"context"
	"embed"
	"log/slog"
	"net/http"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/outbox"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Service returns the StuckBot backend.
func Service() service.Service { return serviceAt(store.Now) }

func serviceAt(now func() time.Time) service.Service {
	return service.Service{
		Name:   "stuckbot",
		Schema: store.Schema{Name: "stuckbot", Files: migrations, OldestReader: 1},
		Seed:   seed,
		Start: func(ctx context.Context, deps service.Deps) (http.Handler, error) {
			return newServer(deps.DB, now, deps.Log).start(ctx, deps)
		},
	}
}

type server struct {
	store      *store.DB
	clock      func() time.Time
	log        *slog.Logger
	writeQueue *writeQueue
	details    *otter.Cache[revision, *ticketDetails]
}

func newServer(db *store.DB, now func() time.Time, log *slog.Logger) *server {
	return &server{store: db, clock: now, log: cmp.Or(log, slog.Default()), writeQueue: newWriteQueue(db), details: newDetailsCache()}
}

func (s *server) start(ctx context.Context, deps service.Deps) (http.Handler, error) {
	sender := &outbox.Sender{DB: s.store.DB, Now: s.clock, Log: s.log}
	if deps.Mail == "" {
		s.log.WarnContext(ctx, "no mail server is set, so mail stays in the outbox until it expires")
	} else {
		transport, err := outbox.NewTransport(deps.Mail)
		if err != nil {
			return nil, err
		}
		sender.Transport = transport
	}
	go sender.Run(ctx)
	return s.api().Handler(deps, s.idempotent), nil
}
