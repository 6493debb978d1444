package audit

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/pause"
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

	// id names this process among those that add to usage.
	id string

	intents  chan intent
	places   *limit.Pool             // among the intents
	outcomes backlog[string, string] // by entry id
	denials  backlog[denialKey, Entry]
	usage    backlog[usageKey, usageCount]
}

// NewRecorder returns a recorder that does nothing until it runs. It calls
// dropped for each record that it has no room to keep.
func NewRecorder(db *store.DB, log *slog.Logger, dropped func(record string)) *Recorder {
	return &Recorder{
		db: db, log: log, dropped: dropped, id: uuid.NewString(),
		writeRows: store.NewInserter[Entry](db), usageRows: store.NewInserter[usageRow](db, addToRow),
		// A commit may land though its answer is lost; the retry then meets its own rows.
		denialRows: store.NewInserter[Entry](db, clause.OnConflict{DoNothing: true}),

		intents:  make(chan intent, maxIntents),
		places:   limit.NewPool(maxIntents),
		outcomes: backlog[string, string]{limit: 100_000, merge: func(_, newer string) string { return newer }},
		denials:  backlog[denialKey, Entry]{limit: 5_000, merge: mergeDenials},
		usage:    backlog[usageKey, usageCount]{limit: 200_000, merge: mergeUsage},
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
	for delay := interval; ; {
		pause.For(delay, ctx.Done())
		last, rows := ctx.Err() != nil, waiting()
		err := flush(context.WithoutCancel(ctx))
		delay = min(max(interval, interval*time.Duration(rows)/500), 30*interval)
		if err != nil {
			r.log.Error("cannot store "+name, "error", err)
			delay = 2 * time.Second
		}
		if last {
			return
		}
	}
}
