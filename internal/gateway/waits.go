package gateway

import (
	"context"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

const (
	// maxOpenWaits bounds the memory that waiting calls hold in one process.
	maxOpenWaits = 10_000
	// concurrentPolls is how many of a backend's slots polling may hold.
	concurrentPolls = 8
)

// waits counts the open calls that wait, by credential.
type waits struct {
	mu    sync.Mutex
	total int
	count map[string]int
}

func (w *waits) open(credentialID string, most int) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	var refusal *fault.Error
	switch {
	case w.count[credentialID] >= most:
		refusal = fault.New(fault.RateLimited, "This credential already has its limit of %d calls waiting. Let one end first.", most).With("limit", most)
	case w.total >= maxOpenWaits:
		refusal = fault.New(fault.RateLimited, "The gateway already has its limit of %d calls waiting. Try again shortly.", maxOpenWaits)
	default:
		if w.count == nil {
			w.count = map[string]int{}
		}
		w.count[credentialID]++
		w.total++
		return nil
	}
	refusal.RetryAfter = 5 * time.Second
	return refusal.With("limited_by", "wait")
}

func (w *waits) close(credentialID string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.total--
	if w.count[credentialID]--; w.count[credentialID] == 0 {
		delete(w.count, credentialID)
	}
}

// pollBudget paces all the polling of one backend. Only a few of each team's
// polls queue for it at a time, so a team with many waits slows itself down,
// not the others.
type pollBudget struct {
	pace    *rate.Limiter
	running chan struct{}
	queues  *otter.Cache[string, chan struct{}] // by team
}

func newPollBudget(perSecond int) *pollBudget {
	return &pollBudget{
		pace:    rate.NewLimiter(rate.Limit(perSecond), concurrentPolls),
		running: make(chan struct{}, concurrentPolls),
		queues:  otter.Must(&otter.Options[string, chan struct{}]{MaximumSize: maxOpenWaits}),
	}
}

// take waits for a turn. Call done when the poll is over.
func (b *pollBudget) take(ctx context.Context, teamID string) (done func(), _ error) {
	queue, _ := b.queues.ComputeIfAbsent(teamID, func() (chan struct{}, bool) { return make(chan struct{}, concurrentPolls/2), false })
	if err := enter(ctx, queue); err != nil {
		return nil, err
	}
	select {
	case <-time.After(b.pace.Reserve().Delay()):
	case <-ctx.Done():
	}
	if err := enter(ctx, b.running); err != nil {
		<-queue
		return nil, err
	}
	return func() { <-b.running; <-queue }, nil
}

func enter(ctx context.Context, places chan<- struct{}) error {
	select {
	case places <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
