package limit

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/pause"
)

const (
	// maxOpenWaits bounds the memory that waiting calls hold in one process.
	maxOpenWaits = 10_000
	// concurrentPolls is how many of a backend's slots polling may hold.
	concurrentPolls = 8
)

// Waits counts the open calls that wait.
type Waits struct {
	places *Pool

	mu    sync.Mutex
	count map[string]int // by credential
}

// Open counts one more, unless the credential has the most already, or its team has its share.
func (w *Waits) Open(team, credential string, most int) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.count[credential] >= most {
		const message = "This credential already has its limit of %d calls waiting. Let one end first."
		return fault.Limited("wait", 5*time.Second, message, most).With("limit", most)
	}
	if !w.places.Take(team) {
		const message = "The team already has its share of the gateway's %d waiting calls. Try again shortly."
		return fault.Limited("wait", 5*time.Second, message, maxOpenWaits)
	}
	w.count[credential]++
	return nil
}

// Close ends a wait that Open has counted.
func (w *Waits) Close(team, credential string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.places.Give(team)
	w.count[credential]--
	if w.count[credential] == 0 {
		delete(w.count, credential)
	}
}

// Polls paces all the polling of one backend. Teams take turns, so one with
// many waits slows itself down, not the others.
type Polls struct {
	pace  *rate.Limiter
	lanes *Lanes
}

// NewPolls allows so many a second.
func NewPolls(perSecond int) *Polls {
	return &Polls{rate.NewLimiter(rate.Limit(perSecond), concurrentPolls), NewLanes(concurrentPolls, concurrentPolls/2)}
}

// Run makes a poll in the team's turn.
func (p *Polls) Run(ctx context.Context, team string, poll func() error) error {
	return p.lanes.Run(ctx, team, func() error {
		if !pause.For(p.pace.Reserve().Delay(), ctx.Done()) {
			return ctx.Err()
		}
		return poll()
	})
}
