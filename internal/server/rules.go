package server

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/pause"
)

// watchRules tells operators of the rules that a change to a plugin has left in
// doubt. It counts them after each reload, and then now and again, until ctx ends.
func (s *Server) watchRules(ctx context.Context) {
	var waiting atomic.Int64
	s.gateway.Metrics.Gauge("gatehouse_rules_to_review", "Rules that deny new tools until someone says that those are not renamed ones.",
		func() float64 { return float64(waiting.Load()) })
	var counted *mounted
	var due time.Time
	for ; ctx.Err() == nil; pause.For(watchInterval, ctx.Done()) {
		served := s.mounted.Load()
		if served == counted && time.Now().Before(due) {
			continue
		}
		counted, due = served, time.Now().Add(time.Minute)
		unreviewed, _, err := s.gateway.Realms.RulesToReview(ctx, served.config)
		if err != nil { // the change feed reports a database that is down
			continue
		}
		if before := waiting.Swap(int64(unreviewed)); int64(unreviewed) > before {
			s.Log.Warn("some rules lost their tools as new ones came, and deny those until they are reviewed; see `gatehouse policy list`",
				"rules", unreviewed)
		}
	}
}
