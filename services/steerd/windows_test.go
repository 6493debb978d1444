//go:build integration

package steerd

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

// PostgreSQL counts the index entries that a transaction reads, so this needs no clock.
func TestSearchReadsFewOfManyOldMatches(t *testing.T) {
	const rows, entriesRead = 20_000, `SELECT SUM(pg_stat_get_xact_tuples_returned(indexrelid)) FROM pg_index
		WHERE indrelid = 'search_entries'::regclass`
	c := start(t)
	load(t, c, rows)
	// The older half of the tasks have the word, and so does one new task.
	newest := c.add("/tasks", object{"title": "Task", "notes": "imported"})
	_, err := write(newSession(t.Context(), c.server.DB, c.Caller), func(s *session) (*searchPage, error) {
		var before, after int
		require.NoError(t, s.db.Raw(entriesRead).Scan(&before).Error)
		found, err := search(s, &searchInput{Query: "imported"})
		require.NoError(t, err)
		require.NoError(t, s.db.Raw(entriesRead).Scan(&after).Error)
		require.Len(t, found.Items, defaultPage)
		require.Less(t, after-before, rows/20)
		return found, nil
	})
	require.NoError(t, err)

	want := []string{newest}
	for n := rows/2 - 1; n >= 0; n-- {
		want = append(want, fmt.Sprint(1_000_000_000+n))
	}
	require.Equal(t, want, c.all("/search?query=imported&limit=50", "id"))
}
