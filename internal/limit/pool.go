package limit

import "sync"

// Pool is places that teams share, such as a backend's slots. A team gets another
// only while it holds fewer than are free, so each team that hoards ties up half
// of what the others left.
type Pool struct {
	mu     sync.Mutex
	ledger ledger
}

// NewPool returns a pool with all its places free.
func NewPool(size int) *Pool { return &Pool{ledger: newLedger(size)} }

// Take reports whether the team got a place. It does not wait.
func (p *Pool) Take(team string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ledger.held[team] >= p.ledger.free {
		return false
	}
	p.ledger.add(team, 1)
	return true
}

// Give returns one of the team's places.
func (p *Pool) Give(team string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ledger.add(team, -1)
}

// ledger is how much of something is free, and how much each team holds.
type ledger struct {
	free int
	held map[string]int
}

func newLedger(size int) ledger { return ledger{size, map[string]int{}} }

func (l *ledger) add(team string, amount int) {
	l.free -= amount
	if held := l.held[team] + amount; held == 0 {
		delete(l.held, team)
	} else {
		l.held[team] = held
	}
}
