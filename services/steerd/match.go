package steerd

import "strings"

// place is where a match stands in the order of results.
type place struct {
	Rank  int    `json:"r"`
	Count uint32 `json:"n"`
}

func (e entry) place() place { return place{Rank: e.Rank, Count: uint32(e.Seq)} }

// syntax is the operators of a database's text queries.
type syntax struct{ and, or, not string }

func (s *session) syntax() syntax {
	if s.postgres {
		return syntax{and: " & ", or: " | ", not: " & !"}
	}
	return syntax{and: " AND ", or: " OR ", not: " NOT "}
}

// anyOf matches the entries that have all the terms of any one choice.
func (x syntax) anyOf(choices [][]string) string {
	groups := make([]string, len(choices))
	for i, terms := range choices {
		groups[i] = "(" + strings.Join(terms, x.and) + ")"
	}
	return strings.Join(groups, x.or)
}

func (x syntax) except(wanted, unwanted string) string {
	if unwanted == "" {
		return wanted
	}
	return "(" + wanted + ")" + x.not + "(" + unwanted + ")"
}

// match returns the first entries after a place, given [session.rankQueries].
func (s *session) match(queries []string, after *place, limit int) (matches []entry, _ error) {
	last, err := s.lastSeq()
	if err != nil {
		return nil, err
	}
	first, err := s.firstRank(queries, after, last)
	if err != nil {
		return nil, err
	}
	// closer is what a rank leaves out, by whether it is the primary types'. Each term
	// costs a lookup, so a rank that is known to be empty is not put here.
	closer := map[bool]string{}
	for rank := 0; rank < len(ranks) && len(matches) < limit; rank++ {
		principal, newest := ranks[rank].principal, last
		paged := after != nil && rank <= after.Rank
		if paged {
			newest = min(last, floorOf(last)+int64(after.Count)-1)
		}
		var entries []entry
		if rank >= first && queries[rank] != "" {
			query := s.syntax().except(queries[rank], closer[principal])
			if entries, err = s.matchNewest(query, newest, limit-len(matches)); err != nil {
				return nil, err
			}
		}
		if paged || len(entries) > 0 {
			closer[principal] = queries[rank]
		}
		for _, e := range entries {
			e.Rank = rank
			matches = append(matches, e)
		}
	}
	return matches, nil
}

// firstRank returns the rank that a page starts in, or an earlier one. The last of
// the leading ranks holds the others, so one look can show that all are empty.
func (s *session) firstRank(queries []string, after *place, last int64) (int, error) {
	if after != nil {
		return after.Rank, nil
	}
	if query := queries[leadingRanks-1]; query != "" {
		if found, err := s.matchNewest(query, last, 1); len(found) > 0 || err != nil {
			return 0, err
		}
	}
	return leadingRanks, nil
}

// matchNewest returns the entries that match a query, from newest down.
func (s *session) matchNewest(query string, newest int64, limit int) (entries []entry, _ error) {
	if s.postgres {
		return s.matchByWindows(query, newest, limit)
	}
	err := s.db.Raw(`SELECT seq, type, record_id FROM search_terms CROSS JOIN search_entries ON seq = search_terms.rowid
		WHERE search_terms MATCH ? AND search_terms.rowid <= ? AND team_id = ? ORDER BY search_terms.rowid DESC LIMIT ?`,
		query, newest, s.team, limit).Scan(&entries).Error
	return entries, err
}
