package audit

import (
	"context"
	"slices"
	"sync"
)

// backlog is a bounded set of records that wait to be stored, merged by key. A
// team gets room for another only while it has fewer than there is room for.
type backlog[K comparable, V any] struct {
	limit int
	merge func(older, newer V) V

	mu      sync.Mutex
	waiting map[K]V
	teams   map[string]int // how many of them are each team's
	// taken are the groups of a flush that are not yet known to be stored. Only flush changes it.
	taken []batch[K, V]
	// batches counts the groups that have been taken.
	batches int64
}

// batch is records that are stored whole or not at all. One whose commit was not
// confirmed is sent again as it is, under the same number.
type batch[K comparable, V any] struct {
	number  int64
	records map[K]V
}

func (b *backlog[K, V]) len() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.waiting)
}

// add reports whether there was room.
func (b *backlog[K, V]) add(team string, key K, value V) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if older, ok := b.waiting[key]; ok {
		b.waiting[key] = b.merge(older, value)
		return true
	}
	if b.teams[team] >= b.limit-len(b.waiting) {
		return false
	}
	if b.waiting == nil {
		b.waiting, b.teams = map[K]V{}, map[string]int{}
	}
	b.waiting[key] = value
	b.teams[team]++
	return true
}

// flush hands to write what an earlier flush could not store, and then all that waits.
func (b *backlog[K, V]) flush(ctx context.Context, write func(context.Context, batch[K, V]) error) error {
	if err := b.writeTaken(ctx, write); err != nil {
		return err
	}
	b.mu.Lock()
	waiting := b.waiting
	b.waiting, b.teams = nil, nil
	b.mu.Unlock()
	var records map[K]V
	for key, value := range waiting {
		if records == nil || len(records) == maxGroup {
			records = map[K]V{}
			b.batches++
			b.taken = append(b.taken, batch[K, V]{b.batches, records})
		}
		records[key] = value
	}
	return b.writeTaken(ctx, write)
}

func (b *backlog[K, V]) writeTaken(ctx context.Context, write func(context.Context, batch[K, V]) error) error {
	for len(b.taken) > 0 {
		ctx, cancel := context.WithTimeout(ctx, storeTimeout)
		err := write(ctx, b.taken[0])
		cancel()
		if err != nil {
			return err
		}
		b.taken = slices.Delete(b.taken, 0, 1)
	}
	return nil
}
