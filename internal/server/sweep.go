package server

import (
	"context"
	"errors"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/idempotency"
	"github.com/gatehouse-mcp/gatehouse/internal/pause"
)

// sweep deletes what has outlived its use, soon after start and then every ten minutes.
func (s *Server) sweep(ctx context.Context) {
	retention := audit.Retention{Audit: time.Duration(s.config.Retention.Audit), Usage: time.Duration(s.config.Retention.Usage)}
	for delay := 10 * time.Second; pause.For(delay, ctx.Done()); delay = 10 * time.Minute {
		now := time.Now()
		err := errors.Join(audit.Expire(ctx, s.db, retention, now), idempotency.Expire(ctx, s.db, now), s.gateway.Realms.Sweep(ctx, now))
		if err != nil && ctx.Err() == nil {
			s.Log.Error("cannot delete old rows", "error", err)
		}
	}
}
