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
	db *gorm.DB

	mu        sync.Mutex
	statement *sql.Stmt
	model     *schema.Schema
}

// NewInserter returns an inserter of whole rows: no column takes a default. The
// clauses must have no values of their own.
func NewInserter[Row any](db *DB, clauses ...clause.Expression) *Inserter[Row] {
	return &Inserter[Row]{db: db.Clauses(clauses...).Session(&gorm.Session{})}
}

// Insert stores all the rows or none.
func (i *Inserter[Row]) Insert(ctx context.Context, rows []Row) error {
	if i.db.Name() != "sqlite" {
		return i.db.WithContext(ctx).Transaction(func(tx *gorm.DB) error { return tx.CreateInBatches(rows, BatchRows).Error })
	}
	conns, err := i.db.DB()
	if err != nil {
		return err
	}
	if err := i.prepare(ctx, conns); err != nil {
		return err
	}
	tx, err := conns.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after a commit, or beside another error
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
func (i *Inserter[Row]) prepare(ctx context.Context, conns *sql.DB) (err error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.statement != nil {
		return nil
	}
	plan := i.db.Session(&gorm.Session{DryRun: true}).Create(new(Row))
	if plan.Error != nil {
		return plan.Error
	}
	i.model = plan.Statement.Schema
	i.statement, err = conns.PrepareContext(ctx, plan.Statement.SQL.String())
	return err
}
