package steerd

import (
	"fmt"
	"slices"
	"strings"
)

// GIN cannot return matches in order, so a common word would have all of its
// matches read and sorted. Each entry therefore also has a term for the run of
// 2^n entries that it is in, and a search goes back a window of runs at a time.
var runSizes = []int{8, 12, 16, 20, teamShift}

const (
	firstWindow = 256 // entries
	maxGrowth   = 64  // of a window, over all that were searched before it
	maxRuns     = 32  // in a window, before longer runs are used
)

func runTerm(size int, run int64) string { return fmt.Sprintf("r%d_%x", size, run) }

// match returns, from newest down, the entries in any of the facets that have all the words.
func (s *session) match(facets, words []string, newest int64, limit int) (entries []entry, err error) {
	query := func(and, or string) string {
		groups := make([]string, len(facets))
		for i, facet := range facets {
			groups[i] = "(" + strings.Join(terms(s.team, facet, words), and) + ")"
		}
		return strings.Join(groups, or)
	}
	if s.postgres {
		return s.matchByWindows(query(" & ", " | "), newest, limit)
	}
	err = s.db.Raw(`SELECT seq, type, record_id FROM search_terms CROSS JOIN search_entries ON seq = search_terms.rowid
		WHERE search_terms MATCH ? AND search_terms.rowid <= ? AND team_id = ? ORDER BY search_terms.rowid DESC LIMIT ?`,
		query(" AND ", " OR "), newest, s.team, limit).Scan(&entries).Error
	return entries, err
}

// matchByWindows sizes each window to hold twice the matches that are still
// wanted, if they are as dense as those found so far. After an empty one it leaps.
func (s *session) matchByWindows(wanted string, newest int64, limit int) (entries []entry, _ error) {
	floor := newest >> teamShift << teamShift
	for top, span := newest, int64(firstWindow); top > floor && len(entries) < limit; {
		runs, bottom := window(max(top-span, floor), top)
		// The subqueries and MATERIALIZED leave the planner no way in but GIN. As a
		// condition of their own, the runs let it skip the words' other entries.
		var found []entry
		err := s.db.Raw(`WITH matches AS MATERIALIZED (SELECT seq, team_id, type, record_id FROM search_entries
				WHERE terms @@ (SELECT CAST(? AS TEXT)::tsquery) AND terms @@ (SELECT CAST(? AS TEXT)::tsquery))
			SELECT seq, type, record_id FROM matches WHERE seq <= ? AND team_id = ? ORDER BY seq DESC LIMIT ?`,
			runs, wanted, top, s.team, limit-len(entries)).Scan(&found).Error
		if err != nil {
			return nil, err
		}
		entries, top = append(entries, found...), bottom-1
		if span = (newest - top) * maxGrowth; len(found) > 0 {
			span = min(span, (newest-top)*2*int64(limit-len(entries))/int64(len(entries)))
		}
	}
	return entries, nil
}

// window returns a query for the runs that cover from..to, and where the first begins.
func window(from, to int64) (query string, bottom int64) {
	size := runSizes[slices.IndexFunc(runSizes, func(size int) bool { return (to-from)>>size < maxRuns })]
	var runs []string
	for run := from >> size; run <= to>>size; run++ {
		runs = append(runs, runTerm(size, run))
	}
	return strings.Join(runs, " | "), from >> size << size
}
