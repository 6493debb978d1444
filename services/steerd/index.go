package steerd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

// entry is a record's place in the text index: FTS5 on SQLite, a tsvector under
// GIN on PostgreSQL.
type entry struct {
	// Seq is the team's number, then 32 bits that count the team's own records.
	// It never changes, and its low half, which cursors carry, says nothing of
	// other teams.
	Seq      int64
	Type     string
	RecordID string
	// Rank is set on a match, to its index in [ranks].
	Rank int
}

const (
	teamShift = 32
	// maxTerms keeps a record under the 1 MiB of a tsvector. The fields' own
	// bounds allow more plain words only to text that Unicode expands.
	maxTerms = 80_000
)

// lastSeq is that of the team's newest entry, or 0 if it has never written.
func (s *session) lastSeq() (seq int64, _ error) {
	err := s.from("teams").Select(fmt.Sprintf("(number << %d) + indexed", teamShift)).Scan(&seq).Error
	return seq, err
}

// seqOf is that of a record's entry, or 0 if it has none.
func (s *session) seqOf(id string) (seq int64, _ error) {
	err := s.from("search_entries").Select("seq").Where("record_id = ?", id).Scan(&seq).Error
	return seq, err
}

// floorOf is the Seq below all of those of the team that seq belongs to.
func floorOf(seq int64) int64 { return seq >> teamShift << teamShift }

// nextSeq counts one more entry, which needs no refresh unless an earlier one does.
func (s *session) nextSeq() (int64, error) {
	err := s.db.Exec(`UPDATE teams SET indexed = indexed + 1,
		refreshed = CASE WHEN refreshed = indexed THEN indexed + 1 ELSE refreshed END WHERE team_id = ?`, s.team).Error
	if err != nil {
		return 0, err
	}
	return s.lastSeq()
}

// plainWords returns the query words that find texts as they are spelled.
func plainWords(texts []text) []string {
	var words []string
	for _, t := range texts {
		words = append(words, splitWords(t.value)...)
	}
	return wordPrefixes(words)
}

// termsOf returns a record's terms. Of too many, it leaves out first the other
// spellings of long texts, then the closest levels.
func (r *resource[T, F]) termsOf(team string, row *T) []string {
	facet, texts := r.name, searchText(row)
	if r.facet != nil {
		facet = r.facet(row)
	}
	plain, levels := plainWords(texts), wordsByLevel(texts)
	found := terms(team, facet, anywhere, plain)
	for at := inShortFields; at >= isName && at.ranked(r.name); at-- {
		found = append(found, terms(team, facet, at, levels[at])...)
	}
	others := slices.DeleteFunc(levels[anywhere], func(word string) bool {
		_, isPlain := slices.BinarySearch(plain, word)
		return isPlain
	})
	found = append(found, terms(team, facet, anywhere, others)...)
	return found[:min(len(found), maxTerms)]
}

// keepIndexed carries a change to the index. before is nil for a new record, and after for a deleted one.
func (r *resource[T, F]) keepIndexed(s *session, before, after *T) error {
	switch {
	case !r.searchable():
		return nil
	case after == nil:
		return s.unindex(recordOf(before).ID)
	case before != nil && slices.Equal(searchText(before), searchText(after)):
		return nil
	case len(plainWords(searchText(after))) > maxTerms:
		return chassis.Invalidf("", "this %s has more distinct words than can be searched; shorten it", words(r.name))
	}
	return r.index(s, after)
}

func (r *resource[T, F]) index(s *session, row *T) error {
	id := recordOf(row).ID
	seq, err := s.seqOf(id)
	if err == nil && seq == 0 {
		seq, err = s.nextSeq()
	}
	if err != nil {
		return err
	}
	return s.putTerms(entry{Seq: seq, Type: r.name, RecordID: id}, r.termsOf(s.team, row))
}

func (s *session) putTerms(e entry, terms []string) error {
	if s.postgres {
		for _, size := range runSizes {
			terms = append(terms, runTerm(size, e.Seq>>size))
		}
		const upsert = `INSERT INTO search_entries VALUES (?, ?, ?, ?, CAST(? AS TEXT)::tsvector)
			ON CONFLICT (seq) DO UPDATE SET terms = excluded.terms`
		return s.db.Exec(upsert, e.Seq, s.team, e.Type, e.RecordID, strings.Join(terms, " ")).Error
	}
	const insert = "INSERT INTO search_entries VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
	if err := s.db.Exec(insert, e.Seq, s.team, e.Type, e.RecordID).Error; err != nil {
		return err
	}
	const replace = "INSERT OR REPLACE INTO search_terms (rowid, terms) VALUES (?, ?)"
	return s.db.Exec(replace, e.Seq, strings.Join(terms, " ")).Error
}

// unindex removes a record's entry. On SQLite a trigger then removes its terms.
func (s *session) unindex(id string) error {
	return s.from("search_entries").Where("record_id = ?", id).Delete(&entry{}).Error
}

// eachType visits each resource that has any of the entries, with their records' ids.
func eachType(entries []entry, visit func(resource collection, ids []string) error) error {
	idsByType := map[string][]string{}
	for _, e := range entries {
		idsByType[e.Type] = append(idsByType[e.Type], e.RecordID)
	}
	for _, resource := range catalog {
		if ids := idsByType[resource.describe().name]; len(ids) > 0 {
			if err := visit(resource, ids); err != nil {
				return err
			}
		}
	}
	return nil
}
