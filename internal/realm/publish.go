package realm

import (
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// changeRow is the last change to a subject: the id of a team or a credential,
// or an environment's name.
type changeRow struct {
	Subject  string `gorm:"primaryKey"`
	Position int64
	// A team's changes after NarrowAfter, up to NarrowUntil, each concerned only
	// a credential that has a row of its own.
	NarrowAfter, NarrowUntil int64
}

func (changeRow) TableName() string { return "changes" }

// narrowSince reports whether only single credentials have changed since a position.
func (row changeRow) narrowSince(position int64) bool {
	return row.NarrowUntil == row.Position && row.NarrowAfter <= position
}

// advanceFeed takes the lock on the feed, and returns the change's position.
// Positions follow the clock, so a copy of the database that has missed some
// changes does not give their positions to others.
func (c *Tx) advanceFeed() (position int64, _ error) {
	now := store.Now().UnixMicro()
	const advance = "UPDATE feed SET position = CASE WHEN position < ? THEN ? ELSE position + 1 END RETURNING position"
	err := c.db.WaitFor(c.Statement.Context, "feed", func() error { return c.Raw(advance, now, now).Scan(&position).Error })
	return position, err
}

// publish writes the rows from which other processes learn of the change.
func (c *Tx) publish(position int64) error {
	var whole, narrow []changeRow
	for subject := range c.touched {
		whole = append(whole, changeRow{Subject: subject, Position: position})
	}
	for team := range c.narrowed {
		if !c.touched[team] {
			narrow = append(narrow, changeRow{Subject: team, Position: position, NarrowUntil: position})
		}
	}
	extend := clause.OnConflict{
		Columns: []clause.Column{{Name: "subject"}},
		DoUpdates: clause.Assignments(map[string]any{
			"position": position, "narrow_until": position,
			"narrow_after": gorm.Expr(
				"CASE changes.narrow_until WHEN changes.position THEN changes.narrow_after ELSE changes.position END"),
		}),
	}
	if err := c.Clauses(extend).CreateInBatches(narrow, store.BatchRows).Error; err != nil {
		return err
	}
	return c.Clauses(clause.OnConflict{UpdateAll: true}).CreateInBatches(whole, store.BatchRows).Error
}
