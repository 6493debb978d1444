package steerd

import (
	"net/http"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

// timeTotal is one day's sum for one group. Totals are kept as entries change,
// for everyone and for each user, so that a summary reads one row a day and
// group however many entries there are.
type timeTotal struct {
	TeamID, Whose, GroupBy, Date, GroupKey string
	Sums
}

// Sums is an amount of logged time.
type Sums struct {
	Minutes         int `json:"minutes"`
	BillableMinutes int `json:"billableMinutes"`
	Entries         int `json:"entries"`
}

func (s *session) totals(whose, groupBy, from, to string) *gorm.DB {
	return s.from("time_totals").Where("whose = ? AND group_by = ? AND date BETWEEN ? AND ?", whose, groupBy, from, to)
}

func updateTotals(s *session, before, after *timeEntry) error {
	if err := s.addToTotals(after, +1); err != nil {
		return err
	}
	return s.addToTotals(before, -1)
}

func (s *session) addToTotals(e *timeEntry, sign int) error {
	if e == nil || e.Voided {
		return nil
	}
	sums := Sums{Minutes: sign * e.Minutes, Entries: sign}
	if e.Billable {
		sums.BillableMinutes = sums.Minutes
	}
	var rows []timeTotal
	for _, whose := range []string{everyone, e.User.ID} {
		for groupBy, key := range map[string]string{"project": e.ProjectID, "user": e.User.ID, "day": e.Date} {
			rows = append(rows, timeTotal{TeamID: s.team, Whose: whose, GroupBy: groupBy, Date: e.Date, GroupKey: key, Sums: sums})
		}
	}
	add := clause.OnConflict{Columns: []clause.Column{
		{Name: "team_id"}, {Name: "whose"}, {Name: "group_by"}, {Name: "date"}, {Name: "group_key"},
	}}
	for _, column := range []string{"minutes", "billable_minutes", "entries"} {
		add.DoUpdates = append(add.DoUpdates, clause.Assignment{
			Column: clause.Column{Name: column}, Value: gorm.Expr("time_totals." + column + " + excluded." + column),
		})
	}
	if err := s.db.Clauses(add).Create(rows).Error; err != nil || sign > 0 {
		return err
	}
	for _, row := range rows {
		emptied := s.totals(row.Whose, row.GroupBy, row.Date, row.Date).Where("group_key = ? AND entries = 0", row.GroupKey)
		if err := emptied.Delete(&timeTotal{}).Error; err != nil {
			return err
		}
	}
	return nil
}

// SummaryRequest is what a summary covers.
type SummaryRequest struct {
	From    string `query:"from" json:"from" required:"true" format:"date"`
	To      string `query:"to" json:"to" required:"true" format:"date" doc:"YYYY-MM-DD, inclusive."`
	GroupBy string `query:"groupBy" json:"groupBy" enum:"project,organization,user,day" default:"project"`
}

type timeSummary struct {
	SummaryRequest
	Total  Sums        `json:"total"`
	Groups []timeGroup `json:"groups" doc:"Days in order; other groups with the most minutes first."`
}

type timeGroup struct {
	Key   *string `json:"key" gorm:"column:group_key" doc:"An id or a day. Null for the projects that have no organization."`
	Label *string `json:"label,omitempty" doc:"A user's email, or the name of a project or organization that the key may read."`
	Sums
}

func registerSummary(a *api) {
	op := timeEntries.operation("get", http.MethodGet, "")
	// Not under /time-entries, where it could be reached as an entry's id.
	op.OperationID, op.Summary, op.Path = "get_time_summary", "Get time summary", "/time-summary"
	routeJSON(a, op, summarize)
}

func summarize(s *session, in *SummaryRequest) (*timeSummary, error) {
	if err := checkPeriod("to", &in.From, &in.To); err != nil {
		return nil, err
	}
	sums, err := s.sumsBy(in)
	if err != nil {
		return nil, err
	}
	order := "minutes DESC, group_key NULLS LAST"
	if in.GroupBy == "day" {
		order = "group_key"
	}
	summary := &timeSummary{SummaryRequest: *in, Groups: []timeGroup{}}
	err = s.db.Raw("SELECT sums.*, (?) AS label FROM (?) sums ORDER BY "+order, s.groupLabel(in.GroupBy), sums).
		Scan(&summary.Groups).Error
	for _, group := range summary.Groups {
		summary.Total.Minutes += group.Minutes
		summary.Total.BillableMinutes += group.BillableMinutes
		summary.Total.Entries += group.Entries
	}
	return summary, err
}

// sumsBy selects the key and the sums of each group.
func (s *session) sumsBy(in *SummaryRequest) (*gorm.DB, error) {
	const added = "SUM(minutes) AS minutes, SUM(billable_minutes) AS billable_minutes, SUM(entries) AS entries"
	sums := func(groupBy string) *gorm.DB {
		return s.totals(s.onlyTimeOf(), groupBy, in.From, in.To).Select("group_key, " + added).Group("group_key")
	}
	if in.GroupBy != "organization" {
		return sums(in.GroupBy), nil
	}
	// A project may change its client, so clients have no totals of their own.
	if err := chassis.CheckScope(s.caller, readScope("project")); err != nil {
		return nil, err
	}
	client := s.from("projects").Select("organization_id").Where("id = by_project.group_key")
	return s.db.Raw("SELECT (?) AS group_key, "+added+" FROM (?) by_project GROUP BY 1", client, sums("project")), nil
}

// groupLabel selects the label of the group sums.group_key.
func (s *session) groupLabel(groupBy string) *gorm.DB {
	switch {
	case groupBy == "user":
		return s.from("time_entries").Select("user_email").Where("user_id = sums.group_key").Order("id DESC").Limit(1)
	case groupBy != "day" && s.caller.HasScope(readScope(groupBy)):
		return s.from(tableOf(groupBy)).Select("name").Where("id = sums.group_key")
	}
	return s.db.Raw("SELECT NULL")
}
