package steerd

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkScale makes the same requests, for answers of the same size, of a team
// with 10,000 tasks and as many time entries, and of one with 1,000,000 of each.
// The build tag integration runs it on PostgreSQL.
func BenchmarkScale(b *testing.B) {
	for _, rows := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			owner := start(b)
			load(b, owner, rows)
			caller := *owner.key("member", allScopes()...).Caller
			caller.Creator.ID = "u1"
			member := owner.as(&caller)

			const month = "from=2030-02-01&to=2030-02-28"
			for _, request := range []struct {
				name, path string
				client
			}{
				{"list", "/tasks", owner},
				{"list-page-2", "/tasks?cursor=" + *owner.page("/tasks").NextCursor, owner},
				{"list-status", "/tasks?status=open", owner},
				{"list-rare-status", "/tasks?status=doing", owner},
				{"list-project", "/tasks?projectId=p1", owner},
				{"list-rare-project", "/tasks?projectId=p10", owner},
				{"list-employee-status", "/tasks?employeeId=e1&status=done", owner},
				{"time", "/time-entries", owner},
				{"time-own", "/time-entries", member},
				{"time-own-project", "/time-entries?projectId=p1", member},
				{"time-month", "/time-entries?" + month, owner},
				{"time-own-month", "/time-entries?" + month, member},
				{"search-every-row", "/search?query=task", owner},
				{"search-prefix", "/search?query=ta", owner},
				{"search-1-in-365", "/search?query=topic123", owner},
				{"search-two-words", "/search?query=task+topic123", owner},
				{"search-oldest-30", "/search?query=needle", owner},
				{"summary-project", "/time-summary?groupBy=project&" + month, owner},
				{"summary-user", "/time-summary?groupBy=user&" + month, owner},
				{"summary-day", "/time-summary?groupBy=day&" + month, owner},
				{"summary-own", "/time-summary?groupBy=project&" + month, member},
			} {
				b.Run(request.name, func(b *testing.B) {
					var answer struct{ Items, Groups []object }
					request.Get(request.path).Is(200).Into(&answer)
					require.GreaterOrEqual(b, len(answer.Items)+len(answer.Groups), 7)
					for b.Loop() {
						request.Get(request.path).Is(200)
					}
					b.ReportMetric(float64(len(answer.Items)+len(answer.Groups)), "items")
				})
			}
		})
	}
}

// load fills the team by SQL, with a year's work by 7 users on 10 projects. The
// oldest 30 tasks are the rare ones, so that a scan in list order finds them last.
func load(b *testing.B, c client, rows int) {
	c.add("/organizations", object{"name": "Client"})
	_, err := write(newSession(b.Context(), c.server.DB, c.Caller), func(s *session) (struct{}, error) {
		last, err := s.lastSeq()
		require.NoError(b, err)
		expand := strings.NewReplacer(
			"$numbers", fmt.Sprintf("WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)", rows-1),
			"$record", "$team, CAST(1000000000 + n AS TEXT), CURRENT_TIMESTAMP, CURRENT_TIMESTAMP",
			"$rows", fmt.Sprint(rows), "$seq", fmt.Sprintf("(CAST(%d AS BIGINT) + n)", last+1),
		)
		exec := func(statement string, args ...any) {
			require.NoError(b, s.db.Exec(strings.ReplaceAll(expand.Replace(statement), "$team", "'"+s.team+"'"), args...).Error, statement)
		}
		for i := range 11 {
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
			SELECT $record, 'Task', 'p' || CASE WHEN n < 30 THEN 10 ELSE n % 10 END, 'e' || (n % 7),
				CASE WHEN n < 30 THEN 'doing' WHEN n % 3 = 0 THEN 'open' ELSE 'done' END FROM numbers`)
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
	if c.server.DB.Postgres() {
		require.NoError(b, c.server.DB.Exec("VACUUM ANALYZE").Error) // as autovacuum would have
	}
}
