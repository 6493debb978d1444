package audit

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// expire deletes old records at start and then each hour.
func (r *Recorder) expire(ctx context.Context, retention Retention) {
	for {
		if err := r.Expire(ctx, retention, time.Now()); err != nil && ctx.Err() == nil {
			r.log.Error("cannot delete old records", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Hour):
		}
	}
}

// Expire deletes the records that are past their retention at now.
func (r *Recorder) Expire(ctx context.Context, retention Retention, now time.Time) error {
	var audit, usage error
	if retention.Audit > 0 {
		audit = r.deleteAll(ctx, "DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE id < ? ORDER BY id LIMIT 2000)", firstID(now.Add(-retention.Audit)))
	}
	if retention.Usage > 0 {
		usage = r.deleteAll(ctx, "DELETE FROM usage WHERE hour = (SELECT MIN(hour) FROM usage WHERE hour < ?)", now.Add(-retention.Usage-time.Hour))
	}
	return errors.Join(audit, usage)
}

// deleteAll repeats a small deletion, and pauses so that writes get their turn.
func (r *Recorder) deleteAll(ctx context.Context, statement string, before any) error {
	for {
		start := time.Now()
		deleted := r.db.WithContext(ctx).Exec(statement, before)
		if deleted.Error != nil || deleted.RowsAffected == 0 {
			return deleted.Error
		}
		time.Sleep(time.Since(start))
	}
}

// firstID is the lowest version 7 UUID made at t, which lets the primary key
// answer questions about time.
func firstID(t time.Time) string {
	milliseconds := max(t.UnixMilli(), 0)
	return fmt.Sprintf("%08x-%04x-0000-0000-000000000000", milliseconds>>16, milliseconds&0xffff)
}
