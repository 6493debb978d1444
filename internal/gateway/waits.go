package gateway

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
)

const (
	// maxOpenWaits bounds the memory that waiting calls hold in one process.
	maxOpenWaits = 10_000
	// concurrentPolls is how many of a backend's slots polling may hold.
	concurrentPolls = 8
)

// Waits counts the open calls that wait.
type Waits struct {
	places *limit.Pool

	mu    sync.Mutex
	count map[string]int // by credential
}

// NewWaits returns a count of none.
func NewWaits() *Waits { return &Waits{places: limit.NewPool(maxOpenWaits), count: map[string]int{}} }

func (w *Waits) open(caller *Caller, most int) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	var refusal *fault.Error
	switch {
	case w.count[caller.Credential.ID] >= most:
		refusal = fault.New(fault.RateLimited, "This credential already has its limit of %d calls waiting. Let one end first.", most).With("limit", most)
	case !w.places.Take(caller.Team.ID):
		refusal = fault.New(fault.RateLimited, "The team already has its share of the gateway's %d waiting calls. Try again shortly.", maxOpenWaits)
	default:
		w.count[caller.Credential.ID]++
		return nil
	}
	refusal.RetryAfter = 5 * time.Second
	return refusal.With("limited_by", "wait")
}

func (w *Waits) close(caller *Caller) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.places.Give(caller.Team.ID)
	if w.count[caller.Credential.ID]--; w.count[caller.Credential.ID] == 0 {
		delete(w.count, caller.Credential.ID)
	}
}

// pollBudget paces all the polling of one backend. Teams take turns, so one with
// many waits slows itself down, not the others.
type pollBudget struct {
	pace  *rate.Limiter
	lanes *limit.Lanes
}

func newPollBudget(perSecond int) *pollBudget {
	return &pollBudget{rate.NewLimiter(rate.Limit(perSecond), concurrentPolls), limit.NewLanes(concurrentPolls, concurrentPolls/2)}
}

// take waits for a turn. Call done when the poll is over.
func (b *pollBudget) take(ctx context.Context, teamID string) (done func(), err error) {
	if done, err = b.lanes.Enter(ctx, teamID); err != nil {
		return nil, err
	}
	select {
	case <-time.After(b.pace.Reserve().Delay()):
		return done, nil
	case <-ctx.Done():
		done()
		return nil, ctx.Err()
	}
}
