package audit

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

const (
	// listLength is the most ids that one statement names.
	listLength = 200
	// storeTimeout is the longest that a record waits for the database.
	storeTimeout = 10 * time.Second
)

// Recorder writes a running gateway's records in batches.
type Recorder struct {
	db      *store.DB
	log     *slog.Logger
	dropped func(record string)

	writeRows, denialRows *store.Inserter[Entry]
	usageRows             *store.Inserter[usageRow]

	intents  chan intent
	outcomes backlog[string, string] // by entry id
	denials  backlog[denialKey, Entry]
	usage    backlog[usageKey, usageCount]
}

// NewRecorder returns a recorder that does nothing until it runs. It calls
// dropped for each record that it has no room to keep.
func NewRecorder(db *store.DB, log *slog.Logger, dropped func(record string)) *Recorder {
	return &Recorder{
		db: db, log: log, dropped: dropped,
		writeRows: store.NewInserter[Entry](db), usageRows: store.NewInserter[usageRow](db, addToRow),
		// A commit may land though its answer is lost; the retry then meets its own rows.
		denialRows: store.NewInserter[Entry](db, clause.OnConflict{DoNothing: true}),

		intents:  make(chan intent, maxGroup),
		outcomes: backlog[string, string]{limit: 100_000, merge: func(_, newer string) string { return newer }},
		denials:  backlog[denialKey, Entry]{limit: 5_000, merge: mergeDenials},
		usage:    backlog[usageKey, usageCount]{limit: 500_000, merge: mergeUsage},
	}
}

// Run writes records until ctx ends, then writes what is left.
func (r *Recorder) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { r.commitIntents(ctx) })
	tasks.Go(func() { r.repeat(ctx, "audit outcomes", 100*time.Millisecond, r.outcomes.len, r.flushOutcomes) })
	tasks.Go(func() { r.repeat(ctx, "denials", time.Second, r.denials.len, r.flushDenials) })
	tasks.Go(func() { r.repeat(ctx, "usage", time.Second, r.usage.len, r.flushUsage) })
	tasks.Wait()
}

// repeat flushes at each interval and once more at the end. A flush of many
// rows earns a longer pause, in which more records merge, so that under any
// load flushing takes a small share of the time.
func (r *Recorder) repeat(ctx context.Context, name string, interval time.Duration, waiting func() int, flush func(context.Context) error) {
	for pause := interval; ; {
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
		last, rows := ctx.Err() != nil, waiting()
		err := flush(context.WithoutCancel(ctx))
		if pause = min(max(interval, interval*time.Duration(rows)/500), 30*interval); err != nil {
			r.log.Error("cannot store "+name, "error", err)
			pause = 2 * time.Second
		}
		if last {
			return
		}
	}
}

// backlog is a bounded set of records that wait to be stored, merged by key.
type backlog[K comparable, V any] struct {
	limit int
	merge func(older, newer V) V

	mu      sync.Mutex
	waiting map[K]V
}

func (b *backlog[K, V]) len() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.waiting)
}

// add reports whether there was room.
func (b *backlog[K, V]) add(key K, value V) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if older, ok := b.waiting[key]; ok {
		value = b.merge(older, value)
	} else if len(b.waiting) >= b.limit {
		return false
	} else if b.waiting == nil {
		b.waiting = map[K]V{}
	}
	b.waiting[key] = value
	return true
}

// flush hands all that waits to write, in groups of keys that must each be
// stored whole or not at all. What fails to be stored waits for the next flush.
func (b *backlog[K, V]) flush(ctx context.Context, write func(context.Context, map[K]V) error) (err error) {
	b.mu.Lock()
	taken := b.waiting
	b.waiting = nil
	b.mu.Unlock()
	group, left := map[K]V{}, len(taken)
	for key, value := range taken {
		group[key] = value
		if left--; left > 0 && len(group) < maxGroup {
			continue
		}
		if err == nil {
			ctx, cancel := context.WithTimeout(ctx, storeTimeout)
			err = write(ctx, group)
			cancel()
		}
		if err != nil {
			for key, value := range group {
				b.add(key, value)
			}
		}
		clear(group)
	}
	return err
}
