package limit

import "time"

// slotsPerPeriod bounds a window's memory. Requests that share a slot leave the
// window together, when the last of them does, so it never admits too many.
const slotsPerPeriod = 60

// window counts the requests of the last period. window.lua is its twin in Redis.
type window struct {
	slots []slot
	total int
}

type slot struct {
	last  time.Duration // since the epoch of the window's clock
	count int
}

// slide forgets the requests that are older than the period, and returns how
// long the oldest of the rest will stay.
func (w *window) slide(now, period time.Duration) time.Duration {
	for len(w.slots) > 0 {
		if stay := w.slots[0].last + period - now; stay > 0 {
			return stay
		}
		w.total -= w.slots[0].count
		w.slots = w.slots[1:]
	}
	return period
}

func (w *window) add(now, period time.Duration) {
	w.total++
	width := period / slotsPerPeriod
	if n := len(w.slots); n > 0 && w.slots[n-1].last/width == now/width {
		w.slots[n-1] = slot{now, w.slots[n-1].count + 1}
	} else {
		w.slots = append(w.slots, slot{now, 1})
	}
}
