package audit

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

const (
	// maxGroup is the most records that one transaction stores.
	maxGroup = 1000
	// gatherTime is the pause after a commit while writes overlap. A commit costs
	// as much as several calls, so larger groups are worth the wait.
	gatherTime = 3 * time.Millisecond
)

type intent struct {
	entry  Entry
	stored chan error
}

// Begin commits a write's row, with the outcome [Unknown], and returns its id.
// The write must not be sent if this fails.
func (r *Recorder) Begin(entry Entry) (id string, _ error) {
	entry.Outcome = Unknown
	waiting := intent{entry.Stamped(), make(chan error, 1)}
	select {
	case r.intents <- waiting:
		return waiting.entry.ID, <-waiting.stored
	default:
		return "", errors.New("too many writes wait for the audit table")
	}
}

// Finish adds the outcome to a write's row, soon.
func (r *Recorder) Finish(id, outcome string) {
	if !r.outcomes.add(id, outcome) {
		r.dropped("outcome")
	}
}

// commitIntents stores all the rows that wait in one transaction. Those that
// arrive meanwhile make the next, so groups grow with the load.
func (r *Recorder) commitIntents(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-r.intents:
			group, entries := []intent{first}, []Entry{first.entry}
			for len(r.intents) > 0 && len(group) < maxGroup {
				next := <-r.intents
				group, entries = append(group, next), append(entries, next.entry)
			}
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
			err := r.db.WithContext(ctx).Transaction(func(tx *gorm.DB) error { return Store(tx, entries...) })
			cancel()
			for _, waiting := range group {
				waiting.stored <- err
			}
			if len(group)+len(r.intents) > 1 {
				time.Sleep(gatherTime)
			}
		}
	}
}

// Store adds stamped entries to the audit trail, within a transaction.
func Store(tx *gorm.DB, entries ...Entry) error {
	return tx.CreateInBatches(entries, batchRows).Error
}

func (r *Recorder) flushOutcomes(ctx context.Context) error {
	return r.outcomes.flush(ctx, func(ctx context.Context, outcomes map[string]string) error {
		ids := map[string][]string{}
		for id, outcome := range outcomes {
			ids[outcome] = append(ids[outcome], id)
		}
		return r.db.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
			for outcome, ids := range ids {
				for ids := range slices.Chunk(ids, 4*batchRows) {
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
	if !r.denials.add(denialKey{entry.CredentialID, entry.Operation, entry.Outcome}, entry.Stamped()) {
		r.dropped("denial")
	}
}

func mergeDenials(older, newer Entry) Entry {
	older.Count += newer.Count
	return older
}

func (r *Recorder) flushDenials(ctx context.Context) error {
	return r.denials.flush(ctx, func(ctx context.Context, denials map[denialKey]Entry) error {
		return r.db.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
			// A commit may land though its answer is lost; the retry then meets its own rows.
			return Store(tx.Clauses(clause.OnConflict{DoNothing: true}), slices.Collect(maps.Values(denials))...)
		})
	})
}
