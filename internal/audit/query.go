package audit

import (
	"context"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// Filter selects records. Environment is required; other empty fields match anything.
type Filter struct {
	Environment, TeamID, Product, CredentialID, Outcome string
	// Team is a slug, which also finds the records of deleted teams.
	Team         string
	Operation    string
	Since, Until time.Time
	// Actor narrows the audit trail to one person, and CreatorID usage to one member's credentials.
	Actor, CreatorID string
}

func (f Filter) apply(query *gorm.DB, operationColumn string) *gorm.DB {
	query = query.Where("environment = ?", f.Environment)
	for _, equal := range [][2]string{
		{"team_id", f.TeamID},
		{"team", f.Team},
		{"product", f.Product},
		{"credential_id", f.CredentialID},
		{"outcome", f.Outcome},
		{"actor", f.Actor},
		{operationColumn, f.Operation},
	} {
		if column, value := equal[0], equal[1]; value != "" {
			query = query.Where(column+" = ?", value)
		}
	}
	if f.CreatorID != "" {
		query = query.Where("credential_id IN (SELECT id FROM credentials WHERE creator_id = ?)", f.CreatorID)
	}
	return query
}

// Entries returns up to limit rows of the audit trail, newest first. To page,
// pass the last one's id as before.
func Entries(ctx context.Context, db *store.DB, filter Filter, before string, limit int) ([]Entry, error) {
	entries := []Entry{}
	err := filter.newest(filter.apply(db.WithContext(ctx), "operation"), before).Limit(limit).Find(&entries).Error
	return entries, err
}

// newest orders the audit trail, within the filter's times and before an id.
func (f Filter) newest(query *gorm.DB, before string) *gorm.DB {
	if before != "" {
		query = query.Where("id < ?", before)
	}
	if !f.Since.IsZero() {
		query = query.Where("id >= ?", firstID(f.Since))
	}
	if !f.Until.IsZero() {
		query = query.Where("id < ?", firstID(f.Until))
	}
	return query.Order("id DESC")
}

// pageWindow is how many rows one [Page] examines at most.
const pageWindow = 10_000

// Page is [Entries] for one team, at a cost that does not grow with its trail:
// failures and changes have an index, and other filters sift a window of rows. A page
// can therefore be short, even empty, while next still says where to go on.
// Rows that concern no product, such as changes of members, match any product.
func Page(ctx context.Context, db *store.DB, filter Filter, before string, limit int) (entries []Entry, next string, err error) {
	indexed := filter.newest(db.WithContext(ctx).Model(&Entry{}).Where("team_id = ?", filter.TeamID), before)
	switch {
	case filter.Outcome != "" && filter.Outcome != OK && filter.Outcome != Unknown:
		indexed = indexed.Where("outcome = ? AND outcome <> 'ok' AND outcome <> 'unknown'", filter.Outcome)
	case strings.Contains(filter.Operation, "."): // an administrative change
		indexed = indexed.Where("operation = ? AND operation LIKE '%.%'", filter.Operation)
	}
	indexed = indexed.Session(&gorm.Session{})
	sifted := db.WithContext(ctx).Table("(?) AS audit", indexed.Limit(pageWindow)).Where("product IN ?", []string{"", filter.Product})
	filter.Product = ""
	if err := filter.apply(sifted, "operation").Order("id DESC").Limit(limit + 1).Find(&entries).Error; err != nil {
		return nil, "", err
	}
	if len(entries) > limit {
		return entries[:limit], entries[limit-1].ID, nil
	}
	err = indexed.Select("id").Offset(pageWindow - 1).Limit(1).Scan(&next).Error
	return entries, next, err
}
