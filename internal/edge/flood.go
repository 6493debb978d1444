package edge

import (
	"math/rand/v2"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/pause"
)

// A held refusal waits pausePerHeld for each other one, within these bounds, so
// that a flood on more connections gets no more answers a second.
const (
	pausePerHeld       = 3 * time.Millisecond
	minPause, maxPause = 250 * time.Millisecond, 2 * time.Second
)

// damper slows down the refusals of a flood. A client that ignores Retry-After
// then waits on its connections, and leaves the processor to the others.
type damper struct {
	prompt *rate.Limiter // of the refusals that are answered at once
	held   atomic.Int64
}

func newDamper() *damper { return &damper{prompt: rate.NewLimiter(100, 1000)} }

// damp holds a request back at most once, however many calls it carries.
func (d *damper) damp(request *Request, refusal *fault.Error) {
	if refusal == nil || request.damped || refusal.Code != fault.RateLimited && refusal.Code != fault.InvalidToken || d.prompt.Allow() {
		return
	}
	request.damped = true
	delay := min(max(time.Duration(d.held.Add(1))*pausePerHeld, minPause), maxPause)
	defer d.held.Add(-1)
	pause.For(delay/2+rand.N(delay), request.Context().Done())
}
