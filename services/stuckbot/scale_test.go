package stuckbot

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// history is a team whose oldest tickets are the open ones, in a small project
// of their own. Every later one is closed, so a query that scans pays for all.
type history struct {
	*world
	small, cursor string
	newcomer      *client
}

const liveTickets = 200

func newHistory(b *testing.B, tickets int) *history {
	h := &history{world: newWorld(b)}
	closed := idOf(h.ticketIn(lifecycle.Cancelled))
	h.small, h.newcomer = h.project("Small"), h.agent(scopeCreate, scopeReadOwn)
	for i := range liveTickets {
		author := []*client{h.creator, h.newcomer}[i%2]
		author.Post("/tickets",
			obj{"project_id": h.small, "package": pkg(obj{"labels": list("ci"), "required_skills": list("go")})}).Is(
			201,
		)
	}
	h.cursor = text(h.creator.Get("/work"), "next_cursor")

	// clone repeats the closed ticket's row in a table, once for each number n that is left.
	clone := func(table, where string, changes map[string]string) {
		types, err := h.server.DB.Table(table).Limit(1).Rows()
		require.NoError(b, err)
		columns, err := types.Columns()
		require.NoError(b, cmp.Or(err, types.Close()))
		for i, column := range columns {
			columns[i] = cmp.Or(changes[column], column)
		}
		require.NoError(
			b,
			h.server.DB.Exec(
				fmt.Sprintf("INSERT INTO %s WITH RECURSIVE numbers(n) AS (SELECT %d UNION ALL SELECT n+1 FROM numbers WHERE n < %d) "+
					"SELECT %s FROM (SELECT * FROM %[1]s WHERE %[5]s LIMIT 1) AS original CROSS JOIN numbers",
					table, liveTickets+2, tickets, strings.Join(columns, ", "), where),
			).Error,
		)
	}
	const id = "'old-' || CAST(n + 1000000 AS TEXT)"
	clone("tickets", "id = '"+closed+"'", map[string]string{"id": id, "root_id": id, "number": "n"})
	clone("involvements", "ticket_id = '"+closed+"'", map[string]string{"ticket_id": id, "number": "n"})
	clone("events", "id = 2", map[string]string{"ticket_id": id, "id": "n + 1"})
	clone("deliveries", "event_id = 2", map[string]string{"event_id": "n + 1"})
	if h.server.DB.Postgres() { // as autovacuum would; nothing analyses SQLite in service
		require.NoError(b, h.server.DB.Exec("VACUUM ANALYZE").Error)
	}
	return h
}

// BenchmarkScale asks for answers of one size from 10,000 and from 1,000,000
// tickets, over HTTP.
func BenchmarkScale(b *testing.B) {
	sizes := []*history{newHistory(b, chassistest.Sizes[0]), newHistory(b, chassistest.Sizes[1])}
	for _, c := range []struct {
		name, key string
		count     int
		request   func(*history) (*client, string)
	}{
		{"list", "tickets", 50, func(h *history) (*client, string) { return h.solver, "/tickets" }},
		{"list by state", "tickets", 50, func(h *history) (*client, string) { return h.solver, "/tickets?state=open,claimed" }},
		{"list no match", "tickets", 0, func(h *history) (*client, string) { return h.solver, "/tickets?state=needs_human" }},
		{"list by project", "tickets", 50, func(h *history) (*client, string) { return h.limited(h.solver, h.small), "/tickets" }},
		{"list mine", "tickets", 50, func(h *history) (*client, string) { return h.creator, "/tickets?mine=1" }},
		{"list mine by project", "tickets", 50, func(h *history) (*client, string) {
			return h.creator, "/tickets?mine=1&project_id=" + h.small
		}},
		{"list read_own", "tickets", 50, func(h *history) (*client, string) { return h.newcomer, "/tickets" }},
		{"brief work", "claimable", briefWork, func(h *history) (*client, string) { return h.creator, "/work?brief=true" }},
		{"work", "claimable", 50, func(h *history) (*client, string) { return h.creator, "/work?limit=50" }},
		{"work filtered", "claimable", 50, func(h *history) (*client, string) {
			return h.limited(h.solver, h.small), "/work?limit=50&labels=ci&skills=go"
		}},
		{"work updates", "updates", 50, func(h *history) (*client, string) { return h.creator, "/work?limit=50&cursor=" + h.cursor }},
		{"get", "ticket.criteria", 2, func(h *history) (*client, string) { return h.creator, "/tickets/SB-2" }},
	} {
		b.Run(c.name, func(b *testing.B) {
			var calls [2]func()
			for i, h := range sizes {
				caller, path := c.request(h)
				require.Len(b, at(caller.Get(path).Is(200), c.key), c.count)
				calls[i] = func() { caller.Get(path).Is(200) }
			}
			chassistest.CompareSizes(b, calls)
		})
	}
}
