package server

import (
	"context"
	"sync"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/idempotency"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
)

// startStages builds the gateway, and runs its background work until ctx ends.
func (s *Server) startStages(ctx context.Context, db *store.DB, stages *sync.WaitGroup) (err error) {
	c := s.config
	g := newGateway(c, s.Log, s.Version)
	g.DB, g.Idempotency = db, idempotency.NewStore(ctx, db, c.DatabasePool, s.Log.Logger)
	s.Log.CountDropped(func() { g.Metrics.Dropped("log") })
	s.gateway = g
	if g.Realms, err = realm.Open(ctx, db); err != nil {
		return err
	}
	if g.Feed, err = g.Realms.Follow(ctx, time.Duration(c.DatabaseGrace), s.Log.Logger); err != nil {
		return err
	}
	stages.Go(func() {
		defer g.Feed.Close()
		g.Feed.Run(ctx)
	})
	g.Metrics.Gauge("gatehouse_change_feed_age_seconds", "Time since the database's change feed was last read.",
		func() float64 { return g.Feed.Age(time.Now()).Seconds() })

	g.Records = audit.NewRecorder(db, s.Log.Logger, g.Metrics.Dropped)
	stages.Go(func() { g.Records.Run(ctx) })
	stages.Go(func() { s.sweep(ctx) })

	var redis *limit.Redis
	if c.Redis != "" {
		if redis, err = limit.DialRedis(ctx, c.Redis, s.Log.Logger); err != nil {
			return err
		}
		stages.Go(func() {
			defer redis.Close()
			redis.Watch(ctx)
		})
		g.Metrics.Gauge("gatehouse_redis_up", "1 while rate limits are shared through Redis. Absent without Redis.",
			func() (up float64) {
				if redis.Up() {
					up = 1
				}
				return up
			})
	}
	g.Limiter = limit.New(redis)

	g.Tracer, err = telemetry.NewTracer(ctx, s.Version, s.Log.Logger)
	if g.Tracer != nil {
		stages.Go(func() {
			<-ctx.Done()
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
			defer cancel()
			_ = g.Tracer.Close(ctx) // the tracer logs its own failures
		})
	}
	return err
}
