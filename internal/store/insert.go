package store

import (
	"context"
	"database/sql"
	"reflect"
	"sync"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

// BatchRows is where GORM's cost for each row of one statement is lowest.
const BatchRows = 50

// Inserter adds rows to a table that gets many, all the time.
//
// PostgreSQL's cost is in round trips, so it gets many rows in a statement.
// SQLite's is in compiling statements, so it gets one, kept and run for each row.
type Inserter[Row any] struct {
	db      *DB
	clauses []clause.Expression

	mu        sync.Mutex
	statement *sql.Stmt
	model     *schema.Schema
}

// NewInserter returns an inserter of whole rows: no column takes a default. The
// clauses must have no values of their own.
func NewInserter[Row any](db *DB, clauses ...clause.Expression) *Inserter[Row] {
	return &Inserter[Row]{db: db, clauses: clauses}
}

// Insert stores all the rows or none.
func (i *Inserter[Row]) Insert(ctx context.Context, rows []Row) error {
	return i.InsertIf(ctx, rows, "")
}

// InsertIf is Insert after a statement in the same transaction. If that changes
// no row, it inserts none.
func (i *Inserter[Row]) InsertIf(ctx context.Context, rows []Row, condition string, args ...any) error {
	if !i.db.Postgres() {
		return i.insertEach(ctx, rows, condition, args)
	}
	insert := func(tx *gorm.DB) error { return tx.Clauses(i.clauses...).CreateInBatches(rows, BatchRows).Error }
	if condition == "" { // new rows keep nobody waiting, so this spares a round trip
		return i.db.WithContext(ctx).Transaction(insert)
	}
	return i.db.Atomically(ctx, func(tx *gorm.DB) error {
		if met := tx.Exec(condition, args...); met.Error != nil || met.RowsAffected == 0 {
			return met.Error
		}
		return insert(tx)
	})
}

func (i *Inserter[Row]) insertEach(ctx context.Context, rows []Row, condition string, args []any) error {
	if err := i.prepare(ctx); err != nil {
		return err
	}
	tx, err := i.db.conns.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after a commit, or beside another error
	if condition != "" {
		met, err := tx.ExecContext(ctx, condition, args...)
		if err != nil {
			return err
		}
		if changed, err := met.RowsAffected(); err != nil || changed == 0 {
			return err
		}
	}
	// The transaction watches the context. The driver would start a goroutine to, for each row.
	ctx = context.WithoutCancel(ctx)
	statement, values := tx.StmtContext(ctx, i.statement), make([]any, len(i.model.DBNames))
	for row := range rows {
		for column, name := range i.model.DBNames {
			values[column], _ = i.model.FieldsByDBName[name].ValueOf(ctx, reflect.ValueOf(&rows[row]))
		}
		if _, err := statement.ExecContext(ctx, values...); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// prepare has GORM write the statement for one row.
func (i *Inserter[Row]) prepare(ctx context.Context) (err error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.statement != nil {
		return nil
	}
	plan := i.db.Session(&gorm.Session{DryRun: true}).Clauses(i.clauses...).Create(new(Row))
	if plan.Error != nil {
		return plan.Error
	}
	i.model = plan.Statement.Schema
	i.statement, err = i.db.conns.PrepareContext(ctx, plan.Statement.SQL.String())
	return err
}
