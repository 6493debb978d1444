package limit

import (
	"sync"
	"time"
)

// Pool is an amount that teams share, such as a backend's slots or the memory
// for large replies. A team gets more only while it holds less than is free, so
// each team that hoards ties up about half of what the others left.
type Pool struct {
	mu    sync.Mutex
	free  int
	held  map[string]int // by team
	given chan struct{}  // closed, if anyone waits, when some comes back
}

// NewPool returns a full pool.
func NewPool(size int) *Pool { return &Pool{free: size, held: map[string]int{}} }

// Take reports whether the team got the amount before the deadline. With the
// zero deadline it does not wait.
func (p *Pool) Take(team string, amount int, deadline time.Time) bool {
	for {
		p.mu.Lock()
		if amount <= p.free && p.held[team] < p.free {
			p.held[team] += amount
			p.free -= amount
			p.mu.Unlock()
			return true
		}
		if p.given == nil {
			p.given = make(chan struct{})
		}
		given := p.given
		p.mu.Unlock()
		if !time.Now().Before(deadline) {
			return false
		}
		select {
		case <-given:
		case <-time.After(time.Until(deadline)):
		}
	}
}

// Give returns some of what a team holds.
func (p *Pool) Give(team string, amount int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free += amount
	if p.held[team] -= amount; p.held[team] == 0 {
		delete(p.held, team)
	}
	if p.given != nil {
		close(p.given)
		p.given = nil
	}
}

// Hold is an amount taken from a pool. A nil Hold is none.
type Hold struct {
	pool   *Pool
	team   string
	amount int
}

// Shrink gives back all but amount.
func (h *Hold) Shrink(amount int) {
	if h != nil && amount < h.amount {
		h.pool.Give(h.team, h.amount-amount)
		h.amount = amount
	}
}

// Close gives everything back. It may be called again.
func (h *Hold) Close() error {
	h.Shrink(0)
	return nil
}
