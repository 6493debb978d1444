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
	firstWindow = 256     // entries
	maxGrowth   = 64      // of a window, over all that were searched before it
	rareWithin  = 1 << 14 // entries; a query with no match in as many has all the rest searched at once
	wholeTeam   = 1 << teamShift
	maxRuns     = 32   // in a window, before longer runs are used
	crowd       = 1024 // matches, at which a window is given up for a smaller one
)

func runTerm(size int, run int64) string { return fmt.Sprintf("r%d_%x", size, run) }

// matchByWindows is [session.matchNewest] on PostgreSQL.
func (s *session) matchByWindows(query string, newest int64, limit int) (entries []entry, _ error) {
	top, span := newest, int64(firstWindow)
	halving := false // toward the newest of a crowd of matches
	for top > floorOf(newest) && len(entries) < limit {
		runs, bottom := window(top, span)
		found, crowded, err := s.matchWindow(query, runs, top, limit-len(entries))
		if err != nil {
			return nil, err
		}
		if crowded {
			span, halving = (top-bottom)/2, true
			continue
		}
		entries = append(entries, found...)
		top = bottom - 1
		halving = halving && len(found) == 0 && span > firstWindow
		switch searched := newest - top; {
		case halving:
			span /= 2
		case len(found) > 0:
			// Enough for twice the matches that are still wanted, if they are as dense as these.
			span = min(searched*maxGrowth, searched*2*int64(limit-len(entries))/int64(len(entries)))
		case searched < rareWithin:
			span = rareWithin
		default:
			span = wholeTeam
		}
	}
	return entries, nil
}

// window returns a query for the runs that cover span entries up to top, and where the first begins.
func window(top, span int64) (query string, bottom int64) {
	from := max(top-span, floorOf(top))
	size := teamShift
	if span < wholeTeam {
		size = runSizes[slices.IndexFunc(runSizes, func(size int) bool { return (top-from)>>size < maxRuns })]
	}
	var runs []string
	for run := from >> size; run <= top>>size; run++ {
		runs = append(runs, runTerm(size, run))
	}
	return strings.Join(runs, " | "), from >> size << size
}

// matchWindow returns the newest matches in some runs, unless they hold a crowd.
func (s *session) matchWindow(query, runs string, top int64, limit int) (entries []entry, crowded bool, _ error) {
	var found []struct {
		Entry entry `gorm:"embedded"`
		Total int
	}
	// The subqueries and MATERIALIZED leave the planner no way in but GIN. As a
	// condition of their own, the runs let it skip the words' other entries.
	err := s.db.Raw(`WITH matches AS MATERIALIZED (SELECT seq, team_id, type, record_id FROM search_entries
			WHERE terms @@ (SELECT CAST(? AS TEXT)::tsquery) AND terms @@ (SELECT CAST(? AS TEXT)::tsquery))
		SELECT seq, type, record_id, COUNT(*) OVER () AS total
		FROM (SELECT * FROM matches WHERE seq <= ? AND team_id = ? LIMIT ?) capped ORDER BY seq DESC LIMIT ?`,
		runs, query, top, s.team, crowd, limit).Scan(&found).Error
	for _, match := range found {
		entries = append(entries, match.Entry)
	}
	return entries, len(found) > 0 && found[0].Total == crowd, err
}
