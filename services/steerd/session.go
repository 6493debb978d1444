package steerd

import (
	"context"
	"strings"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

// session is one caller's use of the database.
type session struct {
	db       *gorm.DB
	postgres bool
	caller   *sdk.Caller
	team     string
}

func newSession(ctx context.Context, db *store.DB, caller *sdk.Caller) *session {
	return &session{db: db.WithContext(ctx), postgres: db.Postgres(), caller: caller, team: caller.Team.ID}
}

// from starts a query on the team's rows of a table.
func (s *session) from(table string) *gorm.DB {
	return s.db.Table(table).Where("team_id = ?", s.team)
}

// write runs change in a transaction that holds the lock on the team's row. A
// team's writes thus take turns in every process, so that whatever change reads
// (a count, a reference, the record that it edits) is still true when it commits.
func write[T any](s *session, change func(*session) (T, error)) (result T, _ error) {
	err := s.db.Transaction(func(db *gorm.DB) (err error) {
		tx := *s
		tx.db = db
		lock := tx.from("teams").Update("indexed", gorm.Expr("indexed"))
		if lock.Error == nil && lock.RowsAffected == 0 {
			lock = db.Exec("INSERT INTO teams (team_id) VALUES (?) ON CONFLICT (team_id) DO UPDATE SET indexed = teams.indexed", s.team)
		}
		if lock.Error != nil {
			return lock.Error
		}
		result, err = change(&tx)
		return err
	})
	return result, err
}

func exists(query *gorm.DB) (bool, error) {
	var found []int
	err := query.Select("1").Limit(1).Scan(&found).Error
	return len(found) > 0, err
}

// tableOf and readScope hold for the types that can be referred to, whose plurals are all regular.
func tableOf(typeName string) string   { return typeName + "s" }
func readScope(typeName string) string { return tableOf(typeName) + ":read" }

// mustExist checks that field refers to one of the team's records.
func (s *session) mustExist(field, name, id string) error {
	found, err := exists(s.from(tableOf(name)).Where("id = ?", id))
	if err == nil && !found {
		return notFound(field, name)
	}
	return err
}

// notFound reads the same whether the record is another team's or nobody's.
func notFound(field, name string) error {
	return chassis.NotFound.Errorf("No %s has this %s. Take ids from a list or from search.", words(name), field).With("field", field)
}

// words turns "time_entry" into "time entry".
func words(name string) string { return strings.ReplaceAll(name, "_", " ") }
