package steerd

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// loader fills a team by SQL, with a year's work by 7 users on 10 projects. The
// 30 rare rows of a table are its oldest, so that a scan in list order finds them last.
type loader struct {
	*session

	tb     testing.TB
	macros *strings.Replacer
}

func load(tb testing.TB, c client, rows int) {
	c.add("/organizations", object{"name": "Client"})
	_, err := write(newSession(tb.Context(), c.server.DB, c.Caller), func(s *session) (struct{}, error) {
		l := loader{session: s, tb: tb, macros: strings.NewReplacer(
			"$numbers", "WITH RECURSIVE numbers (n) AS "+
				fmt.Sprintf("(SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)", rows-1),
			"$columns", "team_id, id, created_at, updated_at",
			"$record", "$team, CAST(1000000000 + n AS TEXT), CURRENT_TIMESTAMP, CURRENT_TIMESTAMP",
			"$fixture", "$team, ?, CURRENT_TIMESTAMP, CURRENT_TIMESTAMP",
			"$place", "CASE WHEN n < 30 THEN 10 ELSE n % 10 END",
			"$employee", "'e' || CASE WHEN n % 10 <> 0 THEN n % 7 WHEN n < 330 THEN 1 ELSE 0 END",
			"$rows", fmt.Sprint(rows),
		)}
		if s.postgres {
			l.exec("SET LOCAL session_replication_role = replica") // skips the foreign keys
		}
		l.addFixtures()
		l.addRecords()
		l.addTime()
		l.addIndex()
		return struct{}{}, nil
	})
	require.NoError(tb, err)
	c = c.as(c.Caller) // loading may outlast a token
	for range 25 {
		c.add("/tasks", object{"title": "fresh"})
	}
	if c.server.DB.Postgres() {
		require.NoError(tb, c.server.DB.Exec("VACUUM ANALYZE").Error) // as autovacuum would have
	}
}

func (l loader) exec(statement string, args ...any) {
	expanded := strings.ReplaceAll(l.macros.Replace(statement), "$team", "'"+l.team+"'")
	require.NoError(l.tb, l.db.Exec(expanded, args...).Error, statement)
}

// addFixtures gives the client o10 the 30 rare contacts and a busy project, and o11 the rare project.
func (l loader) addFixtures() {
	for i := range 12 {
		l.exec("INSERT INTO organizations ($columns, name) VALUES ($fixture, 'O')", fmt.Sprint("o", i))
		l.exec("INSERT INTO employees ($columns, name, skills, active) VALUES ($fixture, 'E', '[]', TRUE)",
			fmt.Sprint("e", i))
	}
	for i, client := range []int{0, 10, 2, 3, 4, 5, 6, 7, 8, 9, 11} {
		l.exec(`INSERT INTO projects ($columns, name, status, archived, organization_id)
			VALUES ($fixture, 'P', 'active', FALSE, ?)`, fmt.Sprint("p", i), fmt.Sprint("o", client))
	}
	l.exec("CREATE TEMPORARY TABLE calendar (k INTEGER PRIMARY KEY, day TEXT)")
	for k := range 365 {
		l.exec("INSERT INTO calendar VALUES (?, ?)", k, time.Date(2030, 1, 1+k, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
}

func (l loader) addRecords() {
	l.exec(`$numbers INSERT INTO tasks ($columns, title, project_id, employee_id, status, due_date)
		SELECT $record, 'Task', 'p' || $place, $employee,
			CASE WHEN n < 30 THEN 'doing' WHEN n % 3 = 0 THEN 'open' ELSE 'done' END,
			CASE WHEN n < 30 THEN '2019-01-01' ELSE (SELECT '2020' || substr(day, 5) FROM calendar WHERE k = n % 365) END
		FROM numbers`)
	l.exec(`$numbers INSERT INTO assignments ($columns, project_id, employee_id)
		SELECT $record, 'p' || $place, $employee FROM numbers`)
	l.exec(`$numbers INSERT INTO contacts ($columns, name, organization_id)
		SELECT $team, CAST(2000000000 + n AS TEXT), CURRENT_TIMESTAMP, CURRENT_TIMESTAMP, 'C', 'o' || $place FROM numbers`)
	l.exec(`$numbers INSERT INTO activities ($columns, type, body, occurred_at, project_id, contact_id)
		SELECT $record, CASE WHEN n < 30 THEN 'call' ELSE 'note' END, 'A', CURRENT_TIMESTAMP, 'p' || $place,
			CAST(2000000000 + n % 1000 AS TEXT) FROM numbers`)
	l.exec(`$numbers INSERT INTO attachments
		SELECT $record, 'F', 'f.txt', 'text/plain', 1, '', '', 'project', 'p' || $place FROM numbers`)
}

func (l loader) addTime() {
	const columns = "($columns, project_id, date, minutes, billable, user_id, user_email)"
	l.exec(`$numbers INSERT INTO time_entries ` + columns + `
		SELECT $record, 'p' || (n % 10), (SELECT day FROM calendar WHERE k = n * 365 / $rows), 60, TRUE,
			'u' || (n % 7), 'u@example.com' FROM numbers`)
	for i := range 30 {
		l.exec("INSERT INTO voided_time_entries "+columns+" VALUES ($fixture, 'p1', '2030-01-01', 60, TRUE, 'u1', '')",
			fmt.Sprint("0", i))
	}
	l.exec(`CREATE TEMPORARY TABLE daily AS
		SELECT user_id, project_id, date, COUNT(*) AS n FROM time_entries WHERE team_id = $team GROUP BY 1, 2, 3`)
	for _, whose := range []string{"''", "user_id"} {
		for groupBy, key := range map[string]string{"project": "project_id", "user": "user_id", "day": "date"} {
			l.exec("INSERT INTO time_totals SELECT $team, " + whose + ", '" + groupBy + "', date, " + key +
				", 60 * SUM(n), 60 * SUM(n), SUM(n) FROM daily GROUP BY 2, 4, 5")
		}
	}
}

// addSamples stores the terms of the records that the index repeats. Samples 0 to
// 364 take turns, 365 is the rare one, and 366 is the very oldest.
func (l loader) addSamples() {
	l.exec("CREATE TEMPORARY TABLE samples (k INTEGER, kind INTEGER, words TEXT, PRIMARY KEY (k, kind))")
	for k := range 367 {
		todo := task{Title: fmt.Sprintf("task topic%03d", k)}
		person := contact{Name: fmt.Sprintf("Person name%03d", k), Notes: new("Knows Maria Berg")}
		if k >= 365 {
			todo.Title, person.Name, person.Phone = "task needle", "Ann McDonald", new("+49 30 1234-567")
		}
		if k == 366 {
			person.Name = "Maria Berg"
		}
		for kind, words := range [][]string{tasks.termsOf(l.team, &todo), contacts.termsOf(l.team, &person)} {
			l.exec("INSERT INTO samples VALUES (?, ?, ?)", k, kind, strings.Join(words, " "))
		}
	}
}

// addIndex indexes every task (kind 0) and contact (kind 1) in turn. The older half
// of the tasks also have the word "imported", and the oldest fiftieth "legacy".
func (l loader) addIndex() {
	l.addSamples()
	last, err := l.lastSeq()
	require.NoError(l.tb, err)
	seq := fmt.Sprintf("(CAST(%d AS BIGINT) + 2 * n + kind)", last+1)
	entry := "$numbers INSERT INTO search_entries SELECT " + seq +
		", $team, CASE kind WHEN 0 THEN 'task' ELSE 'contact' END, CAST(1000000000 * (kind + 1) + n AS TEXT)"
	const from = " FROM numbers CROSS JOIN samples WHERE k = CASE WHEN n = 0 THEN 366 WHEN n < 30 THEN 365 ELSE n % 365 END"
	words := "words"
	for word, share := range map[string]int{"imported": 2, "legacy": 50} {
		terms := strings.Join(tasks.termsOf(l.team, &task{Notes: &word}), " ")
		words += fmt.Sprintf(" || CASE WHEN kind = 0 AND n < $rows / %d THEN ' %s' ELSE '' END", share, terms)
	}
	if l.postgres {
		for _, size := range runSizes {
			words += fmt.Sprintf(" || ' r%d_' || to_hex(%s >> %[1]d)", size, seq)
		}
		l.exec("DROP INDEX search_terms") // building it afterwards is much quicker
		l.exec(entry + ", (" + words + ")::tsvector" + from + " ORDER BY 1")
		l.exec("CREATE INDEX search_terms ON search_entries USING GIN (terms) WITH (fastupdate = off)")
	} else {
		l.exec(entry + from)
		l.exec("$numbers INSERT INTO search_terms (rowid, terms) SELECT " + seq + ", " + words + from)
	}
	l.exec("UPDATE teams SET indexed = indexed + 2 * $rows, refreshed = refreshed + 2 * $rows")
}
