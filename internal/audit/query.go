package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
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
// one index serves one filter, and the others sift a window of its rows. A page
// can therefore be short, even empty, while next still says where to go on.
// Rows that concern no product, such as changes of members, match any product.
func Page(ctx context.Context, db *store.DB, filter Filter, before string, limit int) (entries []Entry, next string, err error) {
	indexed := filter.newest(db.WithContext(ctx).Model(&Entry{}).Where("team_id = ?", filter.TeamID), before)
	switch {
	case filter.Outcome != "" && filter.Outcome != OK:
		indexed = indexed.Where("outcome = ?", filter.Outcome)
	case filter.Operation != "":
		indexed = indexed.Where("operation = ?", filter.Operation)
	case filter.Actor != "":
		indexed = indexed.Where("actor = ?", filter.Actor)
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

// Total is the usage of one group. Only the fields that were grouped by are set.
type Total struct {
	Hour         time.Time `json:"hour,omitzero"`
	Team         string    `json:"team,omitempty"`
	Product      string    `json:"product,omitempty"`
	Tool         string    `json:"tool,omitempty"`
	CredentialID string    `json:"credential_id,omitempty"`
	Outcome      string    `json:"outcome,omitempty"`
	Calls        int64     `json:"calls"`
	Errors       int64     `json:"errors"`
	MeanMillis   float64   `json:"mean_ms"`
	// Among is how many groups there are, those past a limit included.
	Among int `json:"-"`
}

// groups are what usage can be grouped by, with each one's column.
var groups = map[string]string{
	"hour": "hour", "team": "team", "product": "product", "tool": "tool", "credential": "credential_id", "outcome": "outcome",
}

// Totals sums the usage of the hours that the filter touches, busiest group first.
func Totals(ctx context.Context, db *store.DB, filter Filter, by []string) ([]Total, error) {
	return Busiest(ctx, db, filter, by, -1)
}

// Busiest returns the first limit groups of [Totals].
func Busiest(ctx context.Context, db *store.DB, filter Filter, by []string, limit int) ([]Total, error) {
	var columns []string
	for _, name := range by {
		if groups[name] == "" {
			return nil, fault.New(fault.InvalidRequest, "usage cannot be grouped by %q, only by %s", name, strings.Join(slices.Sorted(maps.Keys(groups)), ", "))
		}
		columns = append(columns, groups[name])
	}
	query := filter.apply(db.WithContext(ctx).Model(&usageRow{}), "tool")
	if !filter.Since.IsZero() {
		query = query.Where("hour >= ?", filter.Since.Truncate(time.Hour))
	}
	if !filter.Until.IsZero() {
		query = query.Where("hour < ?", filter.Until)
	}
	for _, column := range columns {
		query = query.Group(column)
	}
	totals := []Total{}
	err := query.Select(strings.Join(append(slices.Clone(columns),
		"COUNT(*) OVER () AS among",
		"CAST(SUM(calls) AS BIGINT) AS calls",
		fmt.Sprintf("CAST(SUM(CASE WHEN outcome = '%s' THEN 0 ELSE calls END) AS BIGINT) AS errors", OK),
		"CAST(ROUND(SUM(microseconds) / 1000.0 / SUM(calls), 2) AS DOUBLE PRECISION) AS mean_millis",
	), ", ")).Order(strings.Join(append([]string{"SUM(calls) DESC"}, columns...), ", ")).Limit(limit).Scan(&totals).Error
	return totals, err
}
