package steerd

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
)

// BenchmarkScale asks for answers of one size, over HTTP, from a team with 10,000
// rows in each large table and from one with 1,000,000. The build tag integration
// runs it on PostgreSQL.
func BenchmarkScale(b *testing.B) {
	var owners, members [2]client
	for i, rows := range chassistest.Sizes {
		owners[i] = start(b)
		load(b, owners[i], rows)
		caller := *owners[i].key("member", allScopes()...).Caller
		caller.Creator.ID = "u1"
		members[i] = owners[i].as(&caller)
	}
	const month = "from=2030-02-01&to=2030-02-28"
	for _, request := range []struct {
		name, path string
		by         [2]client
	}{
		{"tasks", "/tasks", owners},
		{"tasks-page-2", "/tasks?cursor=", owners},
		{"tasks-status", "/tasks?status=open", owners},
		{"tasks-rare-status", "/tasks?status=doing", owners},
		{"tasks-project", "/tasks?projectId=p1", owners},
		{"tasks-rare-project", "/tasks?projectId=p10", owners},
		{"tasks-employee-status", "/tasks?employeeId=e1&status=done", owners},
		{"tasks-rare-pair", "/tasks?projectId=p0&employeeId=e1", owners},
		{"assignments-rare-pair", "/assignments?projectId=p0&employeeId=e1", owners},
		{"contacts", "/contacts", owners},
		{"contacts-rare-organization", "/contacts?organizationId=o10", owners},
		{"activities-rare-type", "/activities?type=call", owners},
		{"activities-project-type", "/activities?projectId=p1&type=note", owners},
		{"attachments", "/attachments?parentType=project&parentId=p10", owners},
		{"time", "/time-entries", owners},
		{"time-own", "/time-entries", members},
		{"time-own-project", "/time-entries?projectId=p1", members},
		{"time-month", "/time-entries?" + month, owners},
		{"time-own-month", "/time-entries?" + month, members},
		{"search-every-row", "/search?query=task", owners},
		{"search-prefix", "/search?query=ta", owners},
		{"search-1-in-365", "/search?query=topic123", owners},
		{"search-two-words", "/search?query=task+topic123", owners},
		{"search-oldest-30", "/search?query=needle", owners},
		{"search-oldest-30-two-words", "/search?query=task+needle", owners},
		{"search-newest-25", "/search?query=fresh", owners},
		{"summary-project", "/time-summary?groupBy=project&" + month, owners},
		{"summary-user", "/time-summary?groupBy=user&" + month, owners},
		{"summary-day", "/time-summary?groupBy=day&" + month, owners},
		{"summary-own", "/time-summary?groupBy=project&" + month, members},
	} {
		b.Run(request.name, func(b *testing.B) {
			var calls [2]func()
			var lengths [2]int
			for i, c := range request.by {
				path := request.path
				if first, paged := strings.CutSuffix(path, "?cursor="); paged {
					path += *c.page(first).NextCursor
				}
				var answer struct{ Items, Groups []object }
				c.Get(path).Is(200).Into(&answer)
				lengths[i], calls[i] = len(answer.Items)+len(answer.Groups), func() { c.Get(path).Is(200) }
			}
			require.GreaterOrEqual(b, lengths[0], 7)
			require.InEpsilon(b, lengths[0], lengths[1], 0.1)
			chassistest.CompareSizes(b, calls)
		})
	}
}

// load fills the team by SQL, with a year's work by 7 users on 10 projects. The
// rare rows are among the oldest, so that a scan in list order finds them last.
func load(b *testing.B, c client, rows int) {
	c.add("/organizations", object{"name": "Client"})
	_, err := write(newSession(b.Context(), c.server.DB, c.Caller), func(s *session) (struct{}, error) {
		last, err := s.lastSeq()
		require.NoError(b, err)
		expand := strings.NewReplacer(
			"$numbers", fmt.Sprintf("WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)", rows-1),
			"$record", "$team, CAST(1000000000 + n AS TEXT), CURRENT_TIMESTAMP, CURRENT_TIMESTAMP",
			"$place", "CASE WHEN n < 30 THEN 10 ELSE n % 10 END",
			"$employee", "'e' || CASE WHEN n % 10 <> 0 THEN n % 7 WHEN n < 330 THEN 1 ELSE 0 END",
			"$rows", fmt.Sprint(rows), "$seq", fmt.Sprintf("(CAST(%d AS BIGINT) + n)", last+1),
		)
		exec := func(statement string, args ...any) {
			require.NoError(b, s.db.Exec(strings.ReplaceAll(expand.Replace(statement), "$team", "'"+s.team+"'"), args...).Error, statement)
		}
		for i := range 11 {
			exec("INSERT INTO organizations (team_id, id, created_at, updated_at, name) VALUES ($team, ?, CURRENT_TIMESTAMP, CURRENT_TIMESTAMP, 'O')", fmt.Sprint("o", i))
			exec("INSERT INTO projects (team_id, id, created_at, updated_at, name, status, archived) VALUES ($team, ?, CURRENT_TIMESTAMP, CURRENT_TIMESTAMP, 'P', 'active', FALSE)", fmt.Sprint("p", i))
			exec("INSERT INTO employees (team_id, id, created_at, updated_at, name, skills, active) VALUES ($team, ?, CURRENT_TIMESTAMP, CURRENT_TIMESTAMP, 'E', '[]', TRUE)", fmt.Sprint("e", i))
		}
		exec("CREATE TEMPORARY TABLE samples (k INTEGER PRIMARY KEY, day TEXT, words TEXT)")
		for k := range 366 {
			text := fmt.Sprintf("task topic%03d", k)
			if k == 365 {
				text = "task needle"
			}
			day := time.Date(2030, 1, 1+k, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
			exec("INSERT INTO samples VALUES (?, ?, ?)", k, day, strings.Join(terms(s.team, "task", beginnings(text)), " "))
		}
		if s.postgres {
			exec("SET LOCAL session_replication_role = replica") // skips the foreign keys
		}
		exec(`$numbers INSERT INTO tasks (team_id, id, created_at, updated_at, title, project_id, employee_id, status)
			SELECT $record, 'Task', 'p' || $place, $employee,
				CASE WHEN n < 30 THEN 'doing' WHEN n % 3 = 0 THEN 'open' ELSE 'done' END FROM numbers`)
		exec("$numbers INSERT INTO assignments (team_id, id, created_at, updated_at, project_id, employee_id) SELECT $record, 'p' || $place, $employee FROM numbers")
		exec("$numbers INSERT INTO contacts (team_id, id, created_at, updated_at, name, organization_id) SELECT $record, 'C', 'o' || $place FROM numbers")
		exec(`$numbers INSERT INTO activities (team_id, id, created_at, updated_at, type, body, occurred_at, project_id)
			SELECT $record, CASE WHEN n < 30 THEN 'call' ELSE 'note' END, 'A', CURRENT_TIMESTAMP, 'p' || $place FROM numbers`)
		exec("$numbers INSERT INTO attachments SELECT $record, 'F', 'f.txt', 'text/plain', 1, '', '', 'project', 'p' || $place FROM numbers")
		exec(`$numbers INSERT INTO time_entries (team_id, id, created_at, updated_at, project_id, date, minutes, billable, user_id, user_email)
			SELECT $record, 'p' || (n % 10), (SELECT day FROM samples WHERE k = n * 365 / $rows), 60, TRUE, 'u' || (n % 7), 'u@example.com' FROM numbers`)
		exec("CREATE TEMPORARY TABLE daily AS SELECT user_id, project_id, date, COUNT(*) AS n FROM time_entries WHERE team_id = $team GROUP BY 1, 2, 3")
		for _, whose := range []string{"''", "user_id"} {
			for groupBy, key := range map[string]string{"project": "project_id", "user": "user_id", "day": "date"} {
				exec("INSERT INTO time_totals SELECT $team, " + whose + ", '" + groupBy + "', date, " + key + ", 60 * SUM(n), 60 * SUM(n), SUM(n) FROM daily GROUP BY 2, 4, 5")
			}
		}

		const entry = "$numbers INSERT INTO search_entries SELECT $seq, $team, 'task', CAST(1000000000 + n AS TEXT)"
		words := "(SELECT words FROM samples WHERE k = CASE WHEN n < 30 THEN 365 ELSE n % 365 END)"
		if s.postgres {
			parts := []string{words}
			for _, size := range runSizes {
				parts = append(parts, fmt.Sprintf("' r%d_' || to_hex($seq >> %[1]d)", size))
			}
			exec("DROP INDEX search_terms") // building it afterwards is much quicker
			exec(entry + ", (" + strings.Join(parts, " || ") + ")::tsvector FROM numbers")
			exec("CREATE INDEX search_terms ON search_entries USING GIN (terms) WITH (fastupdate = off)")
		} else {
			exec(entry + " FROM numbers")
			exec("$numbers INSERT INTO search_terms (rowid, terms) SELECT $seq, " + words + " FROM numbers")
		}
		exec("UPDATE teams SET indexed = indexed + $rows")
		return struct{}{}, nil
	})
	require.NoError(b, err)
	for range 25 {
		c.add("/tasks", object{"title": "fresh"})
	}
	if c.server.DB.Postgres() {
		require.NoError(b, c.server.DB.Exec("VACUUM ANALYZE").Error) // as autovacuum would have
	}
}
