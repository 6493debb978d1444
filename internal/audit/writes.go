package audit

import (
	"context"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

const (
	// maxGroup is the most records that one transaction stores.
	maxGroup = 1000
	// maxIntents is the most writes that wait for their rows.
	maxIntents = 2 * maxGroup
	// gatherTime is the longest that overlapping writes wait for each other. A
	// commit costs as much as ten calls, so larger groups are worth it.
	gatherTime = 6 * time.Millisecond
)

type intent struct {
	entry  Entry
	stored chan error
}

// Write is the row of a write in progress.
type Write struct{ id, teamID string }

// Begin commits a write's row, with the outcome [Unknown]. The write must not be
// sent if this fails.
func (r *Recorder) Begin(entry Entry) (Write, error) {
	if !r.places.Take(entry.TeamID) {
		return Write{}, fault.Limited("audit", time.Second,
			"Too many of the team's writes wait for the audit trail, so nothing was done. Try again shortly.")
	}
	defer r.places.Give(entry.TeamID)
	entry.Outcome = Unknown
	waiting := intent{entry.Stamped(), make(chan error, 1)}
	write := Write{waiting.entry.ID, entry.TeamID}
	r.intents <- waiting
	if err := <-waiting.stored; err != nil {
		r.Finish(write, string(fault.Internal)) // in case the row was stored after all
		return Write{}, fault.Unavailable(err)
	}
	return write, nil
}

// Finish adds the outcome to a write's row, soon.
func (r *Recorder) Finish(write Write, outcome string) {
	if !r.outcomes.add(write.teamID, write.id, outcome) {
		r.dropped("outcome")
	}
}

// commitIntents stores rows in groups. Writers that overlapped one commit are
// likely to be back, so the next waits a moment for as many: groups grow with
// the load, and a writer that comes alone again does not wait.
func (r *Recorder) commitIntents(ctx context.Context) {
	var group []intent
	var entries []Entry
	for expected, patience := 1, time.NewTimer(0); ; {
		select {
		case <-ctx.Done():
			return
		case first := <-r.intents:
			group, entries = r.gather(append(group[:0], first), expected, patience.C), entries[:0]
		}
		for _, waiting := range group {
			entries = append(entries, waiting.entry)
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
		err := r.writeRows.Insert(ctx, entries)
		cancel()
		expected = len(group) + len(r.intents)
		patience.Reset(gatherTime)
		for _, waiting := range group {
			waiting.stored <- err
		}
	}
}

// gather adds the rows that wait, and more until there are as many as expected or the time is up.
func (r *Recorder) gather(group []intent, expected int, timeUp <-chan time.Time) []intent {
	for len(group) < maxGroup && (len(group) < expected || len(r.intents) > 0) {
		select {
		case next := <-r.intents:
			group = append(group, next)
		case <-timeUp:
			expected = 0
		}
	}
	return group
}

// Store adds stamped entries to the audit trail, within a transaction.
func Store(tx *gorm.DB, entries ...Entry) error {
	return tx.CreateInBatches(entries, store.BatchRows).Error
}

func (r *Recorder) flushOutcomes(ctx context.Context) error {
	return r.outcomes.flush(ctx, func(ctx context.Context, outcomes batch[string, string]) error {
		ids := map[string][]string{}
		for id, outcome := range outcomes.records {
			ids[outcome] = append(ids[outcome], id)
		}
		return r.db.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
			for outcome, ids := range ids {
				for ids := range slices.Chunk(ids, listLength) {
					if err := tx.Model(&Entry{}).Where("id IN ?", ids).Update("outcome", outcome).Error; err != nil {
						return err
					}
				}
			}
			return nil
		})
	})
}

type denialKey struct{ credentialID, operation, outcome string }

// Deny records a refused call, soon. Like denials of one credential share a
// row, and they wait apart from writes, so a flood of them delays no write.
func (r *Recorder) Deny(entry Entry) {
	if !r.denials.add(entry.TeamID, denialKey{entry.CredentialID, entry.Operation, entry.Outcome}, entry.Stamped()) {
		r.dropped("denial")
	}
}

func mergeDenials(older, newer Entry) Entry {
	older.Count += newer.Count
	return older
}

func (r *Recorder) flushDenials(ctx context.Context) error {
	return r.denials.flush(ctx, func(ctx context.Context, denials batch[denialKey, Entry]) error {
		return r.denialRows.Insert(ctx, slices.Collect(maps.Values(denials.records)))
	})
}
