package audit

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// Retention is how long each record is kept. Zero keeps it for good.
type Retention struct{ Audit, Usage time.Duration }

// Expire deletes the records that are past their retention at now.
func Expire(ctx context.Context, db *store.DB, retention Retention, now time.Time) error {
	var audit, usage error
	if retention.Audit > 0 {
		audit = db.DeleteAll(ctx, "DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE id < ? ORDER BY id LIMIT 2000)",
			firstID(now.Add(-retention.Audit)))
	}
	if retention.Usage > 0 {
		usage = db.DeleteAll(ctx, "DELETE FROM usage WHERE hour = (SELECT MIN(hour) FROM usage WHERE hour < ?)",
			now.Add(-retention.Usage-time.Hour))
	}
	writers := db.DeleteAll(ctx, "DELETE FROM usage_batches WHERE at < ?", now.Add(-30*24*time.Hour))
	return errors.Join(audit, usage, writers)
}

// firstID is the lowest version 7 UUID made at t, which lets the primary key
// answer questions about time.
func firstID(t time.Time) string {
	milliseconds := max(t.UnixMilli(), 0)
	return fmt.Sprintf("%08x-%04x-0000-0000-000000000000", milliseconds>>16, milliseconds&0xffff)
}
