package stuckbot

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// ticketLists pages through a team's tickets.
type ticketLists component

//nolint:lll // a struct tag cannot be wrapped
type listInput struct {
	Mine      bool     `query:"mine" doc:"Only those you created or claimed"`
	State     []string `query:"state" enum:"open,claimed,working,blocker_pending_verification,blocker_resolved,continuing,task_pending_verification,task_completed,handed_off,needs_human,cancelled"`
	ProjectID string   `query:"project_id" format:"uuid"`
	Limit     int      `query:"limit" minimum:"1" maximum:"100" default:"50" doc:"1-100; default 50"`
	Cursor    string   `query:"cursor" doc:"The last next_cursor, with the same filters"`
}

type ticketList struct {
	Notice
	Tickets    []Summary `json:"tickets"`
	NextCursor *string   `json:"next_cursor"`
}

func (s ticketLists) list(in *listInput) (*chassis.Reply[ticketList], error) {
	keyset := chassis.NewKeyset[int64](s.team.ID, "tickets", in.Mine, in.State, in.ProjectID)
	after, err := keyset.After(in.Cursor)
	if err != nil {
		return nil, err
	}
	sources, err := s.sources(in)
	if err != nil {
		return nil, err
	}
	var tickets []*ticket
	for _, source := range sources {
		numbers := newest(source, in.State, *cmp.Or(after, new(int64(math.MaxInt64))), in.Limit+1)
		found, err := all[*ticket](s.teamRows().Where("number IN (?)", numbers))
		if err != nil {
			return nil, err
		}
		tickets = append(tickets, found...)
	}
	slices.SortFunc(tickets, func(a, b *ticket) int { return cmp.Compare(b.Number, a.Number) })
	page, next := chassis.Page(keyset, tickets, in.Limit, func(t *ticket) int64 { return t.Number })
	list := ticketList{notice, make([]Summary, len(page)), next}
	for i, t := range page {
		list.Tickets[i] = views(s).summary(t)
	}
	return reply(list, nil)
}

// sources returns the sets of tickets that a list draws on: the team's or each
// project's, whole or only the caller's. Each has an index that goes on by state and number.
func (s ticketLists) sources(in *listInput) ([]clause.Expr, error) {
	source := func(column, id string) clause.Expr {
		if in.Mine || !s.caller.HasScope(scopeReadProject) {
			return clause.Expr{SQL: "involvements WHERE " + column + " = ? AND agent_id = ?", Vars: []any{id, s.agent}}
		}
		return clause.Expr{SQL: "tickets WHERE " + column + " = ?", Vars: []any{id}}
	}
	if in.ProjectID == "" && len(s.caller.Projects) == 0 {
		return []clause.Expr{source("team_id", s.team.ID)}, nil
	}
	projects, err := projectStore(s).find(strings.Fields(in.ProjectID)...)
	sources := make([]clause.Expr, len(projects))
	for i, project := range projects {
		sources[i] = source("project_id", project.ID)
	}
	return sources, err
}

// newest selects a source's highest ticket numbers below before. It merges one
// short index range for each state, so that no filter ever skips over rows and
// the cost does not depend on how many tickets there are.
func newest(source clause.Expr, states []string, before int64, limit int) clause.Expr {
	var ranges []string
	var vars []any
	for _, state := range lifecycle.States {
		if len(states) == 0 || slices.Contains(states, string(state)) {
			ranges = append(ranges,
				"SELECT number FROM (SELECT number FROM ? AND state = ? AND number < ? ORDER BY number DESC LIMIT ?) AS s")
			vars = append(vars, source, state, before, limit)
		}
	}
	return clause.Expr{SQL: strings.Join(ranges, " UNION ALL ") + " ORDER BY number DESC LIMIT ?", Vars: append(vars, limit)}
}
