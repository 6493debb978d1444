package audit

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// Total is the usage of one group. Only the fields that were grouped by are set.
type Total struct {
	Hour   time.Time `json:"hour,omitzero"`
	Team   string    `json:"team,omitempty"`
	TeamID string    `json:"team_id,omitempty"`
	// TeamExternalID is absent for a team that has none, or is deleted.
	TeamExternalID string  `json:"team_external_id,omitempty"`
	Product        string  `json:"product,omitempty"`
	Tool           string  `json:"tool,omitempty"`
	CredentialID   string  `json:"credential_id,omitempty"`
	Outcome        string  `json:"outcome,omitempty"`
	Calls          int64   `json:"calls"`
	Errors         int64   `json:"errors"`
	MeanMillis     float64 `json:"mean_ms"`
	// Among is how many groups there are, those past the limit included. Only [Busiest] sets it.
	Among int `json:"-"`
}

// groups are what usage can be grouped by, with each one's column.
var groups = map[string]string{
	"hour": "hour", "team": "team_id", "product": "product", "tool": "tool", "credential": "credential_id", "outcome": "outcome",
}

// Totals sums the usage of the hours that the filter touches, busiest group first.
// It reads one group at a time, since there may be millions.
func Totals(ctx context.Context, db *store.DB, filter Filter, by []string) iter.Seq2[Total, error] {
	query, err := totalsQuery(db.WithContext(ctx), filter, by)
	if err != nil {
		return func(yield func(Total, error) bool) { yield(Total{}, err) }
	}
	return store.Each[Total](query)
}

// Busiest returns the first limit groups of [Totals].
func Busiest(ctx context.Context, db *store.DB, filter Filter, by []string, limit int) ([]Total, error) {
	query, err := totalsQuery(db.WithContext(ctx), filter, by, "COUNT(*) OVER () AS among")
	if err != nil {
		return nil, err
	}
	totals := []Total{}
	err = query.Limit(limit).Scan(&totals).Error
	return totals, err
}

func totalsQuery(db *gorm.DB, filter Filter, by []string, more ...string) (*gorm.DB, error) {
	var columns []string
	for _, name := range by {
		if groups[name] == "" {
			return nil, fault.New(fault.InvalidRequest, "usage cannot be grouped by %q, only by %s",
				name, strings.Join(slices.Sorted(maps.Keys(groups)), ", "))
		}
		columns = append(columns, groups[name])
	}
	query := filter.apply(db.Model(&usageRow{}), "tool")
	if !filter.Since.IsZero() {
		query = query.Where("hour >= ?", filter.Since.Truncate(time.Hour))
	}
	if !filter.Until.IsZero() {
		query = query.Where("hour < ?", filter.Until)
	}
	for _, column := range columns {
		query = query.Group(column)
	}
	selected := slices.Concat(columns, more)
	if slices.Contains(by, "team") { // slugs change, and pass to other teams
		selected = append(selected, "COALESCE((SELECT slug FROM teams WHERE id = team_id), MAX(team)) AS team",
			"(SELECT external_id FROM teams WHERE id = team_id) AS team_external_id")
	}
	return query.Select(strings.Join(append(selected,
		"CAST(SUM(calls) AS BIGINT) AS calls",
		fmt.Sprintf("CAST(SUM(CASE WHEN outcome = '%s' THEN 0 ELSE calls END) AS BIGINT) AS errors", OK),
		"CAST(ROUND(SUM(microseconds) / 1000.0 / SUM(calls), 2) AS DOUBLE PRECISION) AS mean_millis",
	), ", ")).Order(strings.Join(append([]string{"SUM(calls) DESC"}, columns...), ", ")), nil
}
