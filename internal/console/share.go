package console

import (
	"context"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
)

// changeRate bounds what a team's members can add to the database through the console.
var changeRate = limit.Rate{Count: 600, Per: time.Minute}

// turns keeps one team's pages from taking the database, or memory, from the rest.
type turns struct {
	// pages is for those that only read and write the database, and calls for those that wait for a backend.
	pages, calls *limit.Lanes
}

func newTurns(pacer *limit.Pacer) turns {
	return turns{pages: limit.NewLanes(2, 1).Paced(pacer), calls: limit.NewLanes(1024, 4)}
}

// inTurn serves a page within its team's shares.
func (v *visit) inTurn(turns turns, callsBackend bool, serve func() error) error {
	// The shares are not those of the team's calls, so that a busy key cannot keep anyone
	// from revoking it. For the same reason, those who run the team have their own.
	r, team := v.r, v.Team.ID+"/console"
	if v.Manages() {
		team += "/admins"
	}
	if err := r.Hold(r.Fiber, team); err != nil {
		return err
	}
	if r.Posted() {
		quota := limit.Quota{Name: "console", Key: team, Team: v.Team.ID, Rate: changeRate}
		if err := r.Site.Gateway.Limiter.Take(r.Ctx, []limit.Quota{quota}).Err(); err != nil {
			return err
		}
	}
	lanes := turns.pages
	if callsBackend {
		lanes = turns.calls
	}
	leave, err := lanes.Enter(r.Ctx, team)
	if err != nil {
		return fault.New(fault.RateLimited, "Your team has many pages loading at once. Try again shortly.")
	}
	defer leave()
	if err := serve(); err != nil {
		return err
	}
	// A browser that does not read the page must not hold it for nothing.
	ctx, cancel := context.WithTimeout(r.Ctx, 100*time.Millisecond)
	defer cancel()
	memory, err := v.Endpoint.Reserve(ctx, &r.Request.Request, len(r.Fiber.Response().Body())/2)
	r.Keep(memory)
	if len(r.Fiber.Response().Body()) < backend.HeavyReply { // a new secret, say, is always shown
		return nil
	}
	return err
}
