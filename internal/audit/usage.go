package audit

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// usageKey is a row's key and no more: PostgreSQL refuses a statement that adds
// to one row twice, as it would for a team under its old and its new slug.
type usageKey struct {
	credentialID, tool, outcome string
	hour                        int64
}

type usageCount struct {
	Use
	calls int64
	time  time.Duration
}

func mergeUsage(a, b usageCount) usageCount {
	return usageCount{b.Use, a.calls + b.calls, a.time + b.time}
}

// Count adds a call to its hour's usage, soon.
func (r *Recorder) Count(use Use, at time.Time, took time.Duration) {
	if !r.usage.add(use.TeamID, usageKey{use.CredentialID, use.Tool, use.Outcome, at.Unix() / 3600}, usageCount{use, 1, took}) {
		r.dropped("usage")
	}
}

// addToRow adds to a row that another replica, or an earlier flush, has made.
var addToRow = clause.OnConflict{
	Columns: []clause.Column{{Name: "team_id"}, {Name: "hour"}, {Name: "credential_id"}, {Name: "tool"}, {Name: "outcome"}},
	DoUpdates: clause.Assignments(map[string]any{
		"calls":        gorm.Expr("usage.calls + excluded.calls"),
		"microseconds": gorm.Expr("usage.microseconds + excluded.microseconds"),
	}),
}

// claimBatch changes a row only for a batch that has not been added yet.
const claimBatch = `INSERT INTO usage_batches (writer, batch, at) VALUES (?, ?, ?)
	ON CONFLICT (writer) DO UPDATE SET batch = excluded.batch, at = excluded.at WHERE usage_batches.batch < excluded.batch`

func (r *Recorder) flushUsage(ctx context.Context) error {
	used := map[string]bool{}
	err := r.usage.flush(ctx, func(ctx context.Context, counts batch[usageKey, usageCount]) error {
		rows := make([]usageRow, 0, len(counts.records))
		for key, count := range counts.records {
			rows = append(rows, usageRow{count.Use, time.Unix(key.hour*3600, 0).UTC(), count.calls, count.time.Microseconds()})
			used[key.credentialID] = true
		}
		// Replicas lock rows in one order, so that they cannot deadlock.
		slices.SortFunc(rows, func(a, b usageRow) int {
			return cmp.Or(cmp.Compare(a.CredentialID, b.CredentialID), cmp.Compare(a.Tool, b.Tool),
				cmp.Compare(a.Outcome, b.Outcome), a.Hour.Compare(b.Hour))
		})
		return r.usageRows.InsertIf(ctx, rows, claimBatch, r.id, counts.number, store.Now())
	})
	if err != nil {
		return err
	}
	return r.markUsed(ctx, slices.Sorted(maps.Keys(used)))
}

// markUsed notes, to the minute, when credentials were last used.
func (r *Recorder) markUsed(ctx context.Context, credentialIDs []string) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	now := store.Now()
	for ids := range slices.Chunk(credentialIDs, listLength) {
		stale := r.db.Table("credentials").Select("id").Clauses(clause.Locking{Strength: "UPDATE", Options: "SKIP LOCKED"}).
			Where("id IN ? AND (last_used_at IS NULL OR last_used_at < ?)", ids, now.Add(-time.Minute))
		if err := r.db.WithContext(ctx).Table("credentials").Where("id IN (?)", stale).Update("last_used_at", now).Error; err != nil {
			return err
		}
	}
	return nil
}
