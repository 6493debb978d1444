package limit

import (
	"bytes"
	"errors"
	"io"
	"time"
)

// The ways in which [Budget.Read] refuses.
var (
	ErrTooLarge = errors.New("over the size limit")
	ErrNoMemory = errors.New("no memory within the deadline")
)

// Budget bounds the memory of one endpoint's request bodies, or of its replies.
// They take from the shared pool in steps, as their bytes arrive. One that finds
// no room queues for the endpoint's own reserve, which fits one of the largest
// size: so half-read ones cannot deadlock, and no endpoint can stall another.
type Budget struct {
	shared, reserve    *Pool
	free, most, weight int
}

// NewBudget reads up to free bytes without asking, and up to most at all. Each
// byte is reckoned to need weight bytes on its way through the gateway.
func NewBudget(shared *Pool, free, most, weight int) *Budget {
	return &Budget{shared, NewPool(most * weight), free, most, weight}
}

// Read appends all of source, which says that it has the declared size if that
// is positive. The caller must close the hold, which is nil for something small.
func (b *Budget) Read(into *bytes.Buffer, source *io.LimitedReader, declared int, team string, deadline time.Time) (hold *Hold, err error) {
	if declared > b.most {
		return nil, ErrTooLarge
	}
	room := b.free
	if declared > b.free {
		room = 0 // it will have to ask, so it waits its turn with next to nothing in hand
	}
	for err == nil {
		source.N = int64(room + 1 - into.Len())
		switch _, err = into.ReadFrom(source); {
		case err != nil:
		case into.Len() < declared && source.N > 0:
			err = io.ErrUnexpectedEOF
		case source.N > 0:
			hold.Shrink(into.Len() * b.weight)
			return hold, nil
		case room == b.most:
			err = ErrTooLarge
		default:
			if room = min(4*max(room, b.free), b.most); declared >= into.Len() {
				room = min(room, declared)
			}
			if hold, err = b.Grow(hold, room, team, deadline); err == nil {
				into.Grow(room - into.Len() + bytes.MinRead + 1)
			}
		}
	}
	hold.Shrink(0)
	return nil, err
}

// Grow returns a hold that covers size bytes, in place of the one given.
func (b *Budget) Grow(hold *Hold, size int, team string, deadline time.Time) (*Hold, error) {
	if hold == nil {
		hold = &Hold{pool: b.shared, team: team}
	}
	more := size*b.weight - hold.amount
	if more <= 0 || size <= b.free {
		return hold, nil
	}
	if hold.pool.Take(team, more, time.Time{}) {
		hold.amount += more
		return hold, nil
	}
	if hold.pool == b.reserve {
		hold.Shrink(0)
	}
	defer hold.Shrink(0)
	if !b.reserve.Take(team, b.most*b.weight, deadline) {
		return nil, ErrNoMemory
	}
	return &Hold{b.reserve, team, b.most * b.weight}, nil
}
