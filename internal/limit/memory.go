package limit

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// smallHold is the most that counts as small. Small holds have memory of their
	// own, so that large transfers cannot starve ordinary calls.
	smallHold = 512 << 10
	// smallShares is how many times its own small holds a team must leave free.
	smallShares = 4
	// maxWaiting bounds those that wait, since each has bytes waiting in a socket.
	maxWaiting = 256
)

// ErrNoMemory refuses a team that has used up its share.
var ErrNoMemory = errors.New("no memory within the deadline")

// Memory is the bytes that all bodies and replies share. A team gets more only if
// at least as much as it then holds stays free. Failing that it waits, and when
// all its requests that hold some are waiting, the oldest may take whatever is free. So
// half-served requests cannot block each other, and a team can always have one of any size.
type Memory struct {
	mu           sync.Mutex
	small, large ledger
	waiting      map[string][]*Account // by team
	places       *Pool                 // to wait in
	freed        chan struct{}         // closed, if anyone waits, when things change
	serial       uint64
}

// NewMemory returns size bytes for large holds, and a quarter more for small ones.
func NewMemory(size int) *Memory {
	return &Memory{small: newLedger(size / 4), large: newLedger(size), waiting: map[string][]*Account{}, places: NewPool(maxWaiting)}
}

// Account is one request's part of [Memory].
type Account struct {
	Team string

	serial uint64 // its place among the accounts, oldest first
	large  int    // what its large holds come to
}

// Hold is memory that is reserved for one thing. A nil Hold is none.
type Hold struct {
	memory  *Memory
	account *Account
	from    *ledger
	amount  int
}

// grow raises the hold to the amount, and waits for that until the deadline.
func (h *Hold) grow(ctx context.Context, amount int, deadline time.Time) error {
	m, account := h.memory, h.account
	m.mu.Lock()
	defer m.mu.Unlock()
	if account.serial == 0 {
		m.serial++
		account.serial = m.serial
	}
	if h.tryGrow(amount) {
		return nil
	}
	if account.large == 0 { // those that hold some are few, and to turn one away would waste its work
		if !m.places.Take(account.Team) {
			return ErrNoMemory
		}
		defer m.places.Give(account.Team)
	}
	m.waiting[account.Team] = append(m.waiting[account.Team], account)
	defer m.stopWaiting(account)
	if account.large > 0 { // this may be what an older one was waiting for
		m.wake()
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	for !h.tryGrow(amount) {
		if m.wait(ctx) != nil {
			return ErrNoMemory
		}
	}
	return nil
}

func (h *Hold) tryGrow(amount int) bool {
	m, team := h.memory, h.account.Team
	if amount <= h.amount {
		return true
	}
	from, held, leads := h.from, h.amount, m.leads(h.account)
	h.set(from, 0)
	switch {
	case amount <= smallHold && smallShares*(m.small.held[team]+amount) <= m.small.free-amount:
		h.set(&m.small, amount)
	case m.large.held[team]+amount <= m.large.free-amount, leads && amount <= m.large.free:
		h.set(&m.large, amount)
	default:
		h.set(from, held)
	}
	return h.amount == amount
}

// set changes what is held, and keeps the books.
func (h *Hold) set(from *ledger, amount int) {
	h.book(-h.amount)
	h.from, h.amount = from, amount
	h.book(amount)
}

func (h *Hold) book(change int) {
	if change == 0 {
		return
	}
	h.from.add(h.account.Team, change)
	if h.from == &h.memory.large {
		h.account.large += change
	}
}

// leads reports whether the team's other accounts with large holds are all
// waiting, and younger. One that holds nothing leads only if there are none.
func (m *Memory) leads(account *Account) bool {
	others := m.large.held[account.Team] - account.large
	if others == 0 || account.large == 0 {
		return others == 0
	}
	waiting := m.waiting[account.Team]
	for i, other := range waiting {
		if other == account || other.large == 0 || slices.Contains(waiting[:i], other) {
			continue
		}
		if other.serial < account.serial {
			return false
		}
		others -= other.large
	}
	return others == 0
}

// wait lets go of the lock until something changes.
func (m *Memory) wait(ctx context.Context) error {
	if m.freed == nil {
		m.freed = make(chan struct{})
	}
	freed := m.freed
	m.mu.Unlock()
	defer m.mu.Lock()
	select {
	case <-freed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m *Memory) wake() {
	if m.freed != nil {
		close(m.freed)
		m.freed = nil
	}
}

func (m *Memory) stopWaiting(account *Account) {
	waiting := m.waiting[account.Team]
	i := slices.Index(waiting, account)
	m.waiting[account.Team] = slices.Delete(waiting, i, i+1)
	if len(waiting) == 1 {
		delete(m.waiting, account.Team)
	}
}

// Shrink gives back all but amount.
func (h *Hold) Shrink(amount int) {
	if h == nil || amount >= h.amount {
		return
	}
	h.memory.mu.Lock()
	defer h.memory.mu.Unlock()
	h.set(h.from, amount)
	h.memory.wake()
}

// Release gives everything back. It may be called again.
func (h *Hold) Release() { h.Shrink(0) }
