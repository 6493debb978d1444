package steerd

import (
	"fmt"
	"strings"

	"gorm.io/gorm"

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
}

const (
	teamShift = 32
	// maxTerms keeps a record under the 1 MiB of a tsvector. The fields' own
	// bounds allow more only to text that Unicode expands.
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

func (s *session) index(name, facet, id string, texts []string) error {
	found := terms(s.team, facet, beginnings(strings.Join(texts, " ")))
	if len(found) > maxTerms {
		return chassis.Invalidf("", "this %s has more distinct words than can be searched; shorten it", words(name))
	}
	seq, err := s.seqOf(id)
	if err == nil && seq == 0 {
		if err = s.from("teams").Update("indexed", gorm.Expr("indexed + 1")).Error; err == nil {
			seq, err = s.lastSeq()
		}
	}
	if err != nil {
		return err
	}
	if s.postgres {
		for _, size := range runSizes {
			found = append(found, runTerm(size, seq>>size))
		}
		return s.db.Exec(`INSERT INTO search_entries VALUES (?, ?, ?, ?, CAST(? AS TEXT)::tsvector)
			ON CONFLICT (seq) DO UPDATE SET terms = excluded.terms`, seq, s.team, name, id, strings.Join(found, " ")).Error
	}
	if err := s.db.Exec("INSERT INTO search_entries VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", seq, s.team, name, id).Error; err != nil {
		return err
	}
	return s.db.Exec("INSERT OR REPLACE INTO search_terms (rowid, terms) VALUES (?, ?)", seq, strings.Join(found, " ")).Error
}

// unindex removes a record's entry. On SQLite a trigger then removes its terms.
func (s *session) unindex(id string) error {
	return s.from("search_entries").Where("record_id = ?", id).Delete(&entry{}).Error
}
