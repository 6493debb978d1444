package steerd

import (
	"fmt"
	"slices"
	"strings"
)

// GIN finds all of a query's matches before it returns one, and in no order. So
// that a common word does not have them all read and sorted, a search goes back
// one window of entries at a time. Two things make that possible:
//
//   - Each entry also has a term for the run of 2^n entries that it is in, so a
//     query can name a window by its runs.
//   - Two small indexes each hold a sample of the entries. Between two matches in
//     a sample there are few in the next larger one, so they say where to cut the
//     windows, as the levels of a skip list do.
var (
	runSizes = []int{8, 12, 16, 20, teamShift}
	// tiers go from the smallest sample to all entries. Each is written as its index is
	// defined, which leaves the planner no other.
	tiers = []tier{
		{terms: "strip(terms)", holds: "seq % 4093 = 0"},
		{terms: "strip(terms)", holds: "seq % 61 = 0"},
		{terms: "terms", holds: "TRUE"},
	}
)

// tier is the SQL for what one GIN index stores, and for which entries it holds.
type tier struct{ terms, holds string }

// recentEntries is the first window. It fills a page for a word that is common now.
const recentEntries = 256

func runTerm(size int, run int64) string { return fmt.Sprintf("r%d_%x", size, run) }

// startOfRun returns where the shortest run that holds an entry starts.
func startOfRun(seq int64) int64 { return seq >> runSizes[0] << runSizes[0] }

// windowSearch gathers a query's matches from the newest down.
type windowSearch struct {
	*session

	query string
	limit int
	top   int64 // the newest entry that is still to be searched
	found []entry
}

// matchByWindows is [session.matchNewest] on PostgreSQL.
func (s *session) matchByWindows(query string, newest int64, limit int) ([]entry, error) {
	w := &windowSearch{session: s, query: query, limit: limit, top: newest}
	floor := floorOf(newest)
	if err := w.searchDownTo(max(newest-recentEntries, floor), tiers[len(tiers)-1:]); err != nil {
		return nil, err
	}
	err := w.searchDownTo(floor, tiers)
	return w.found, err
}

// searchDownTo searches from the top to an entry, or until the page is full. The
// matches in the first tier cut that stretch into windows for the other tiers.
func (w *windowSearch) searchDownTo(bottom int64, tiers []tier) error {
	bottom = startOfRun(bottom)
	if bottom > w.top || len(w.found) == w.limit {
		return nil
	}
	matches, err := w.matchesIn(tiers[0], bottom)
	if err != nil {
		return err
	}
	if len(tiers) == 1 {
		w.found, w.top = append(w.found, matches...), bottom-1
		return nil
	}
	for _, cut := range matches {
		if err := w.searchDownTo(cut.Seq, tiers[1:]); err != nil {
			return err
		}
	}
	return w.searchDownTo(bottom, tiers[1:])
}

// matchesIn returns a tier's newest matches from bottom to the top.
func (w *windowSearch) matchesIn(t tier, bottom int64) (entries []entry, _ error) {
	// The subqueries and MATERIALIZED leave the planner no way in but GIN. As a
	// condition of their own, the runs let it skip the words' other entries.
	const statement = `WITH matches AS MATERIALIZED (
			SELECT seq, team_id, type, record_id FROM search_entries WHERE %[1]s
			AND %[2]s @@ (SELECT CAST(? AS TEXT)::tsquery) AND %[2]s @@ (SELECT CAST(? AS TEXT)::tsquery))
		SELECT seq, type, record_id FROM matches WHERE seq <= ? AND team_id = ? ORDER BY seq DESC LIMIT ?`
	err := w.db.Raw(fmt.Sprintf(statement, t.holds, t.terms),
		runsBetween(bottom, w.top), w.query, w.top, w.team, w.limit-len(w.found)).Scan(&entries).Error
	return entries, err
}

// runsBetween returns a query for a few runs that start at bottom and reach top.
// The last may go past it, where any matches are ones that the caller has had.
func runsBetween(bottom, top int64) string {
	longest := max(16*(top-bottom), 1<<runSizes[0])
	var runs []string
	for bottom <= top {
		for _, size := range slices.Backward(runSizes) {
			if length := int64(1) << size; length <= longest && bottom%length == 0 {
				runs = append(runs, runTerm(size, bottom>>size))
				bottom += length
				break
			}
		}
	}
	return strings.Join(runs, " | ")
}
