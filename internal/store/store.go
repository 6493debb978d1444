// Package store opens SQLite and PostgreSQL databases and keeps their schemas
// current. Each service brings its own [Schema]; the gateway's is [Gateway].
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/libtnb/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// DefaultPool is the number of connections that a process holds at most.
const DefaultPool = 10

// sqliteOptions are in the DSN so that every pooled connection has them.
// Times are written in UTC, which makes their text order their real order.
const sqliteOptions = "_pragma=busy_timeout(15000)&_pragma=foreign_keys(1)&_pragma=synchronous(FULL)" +
	"&_pragma=wal_autocheckpoint(4000)&_txlock=immediate&_time_format=sqlite&_timezone=UTC"

// DB is an open database. Constraint failures come back as
// [gorm.ErrDuplicatedKey] and [gorm.ErrForeignKeyViolated].
type DB struct {
	*gorm.DB

	conns       *sql.DB
	address     string
	file        string // the SQLite file; empty for PostgreSQL
	links       *links
	primaryOnly atomic.Bool
}

// Open connects to "sqlite:PATH" or "postgres://…" and applies the schema's
// pending migrations. A pool of 0 means [DefaultPool].
func Open(ctx context.Context, address string, pool int, schema Schema) (*DB, error) {
	db, err := Connect(ctx, address, pool)
	if err != nil {
		return nil, err
	}
	if _, err := db.Migrate(ctx, schema); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Connect is [Open] without the migrations.
func Connect(ctx context.Context, address string, pool int) (*DB, error) {
	if err := CheckAddress(address); err != nil {
		return nil, err
	}
	return connect(ctx, &DB{address: address, links: newLinks()}, cmp.Or(pool, DefaultPool))
}

// Aside opens one more connection to the same database, for work that must never
// queue behind the rest. [DB.Redial] on either holds for both.
func (db *DB) Aside(ctx context.Context) (*DB, error) {
	return connect(ctx, &DB{address: db.address, links: db.links}, 1)
}

func connect(ctx context.Context, db *DB, pool int) (*DB, error) {
	dialector, err := db.dialector()
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	db.DB, err = gorm.Open(dialector, &gorm.Config{
		Logger:                 logger.Discard, // statements hold users' data
		NowFunc:                Now,
		TranslateError:         true,
		SkipDefaultTransaction: true,
		DisableAutomaticPing:   true,
	})
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	if db.conns, err = db.DB.DB(); err != nil {
		return nil, err
	}
	db.conns.SetMaxOpenConns(pool)
	db.conns.SetMaxIdleConns(pool)
	if err := db.conns.PingContext(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("reach the database: %w", err), db.Close())
	}
	return db, nil
}

// CheckAddress reports whether address names a database. Its errors never
// repeat the address, which may hold a password.
func CheckAddress(address string) error {
	if file, ok := SQLiteFile(address); ok && file != "" {
		return nil
	}
	if !strings.HasPrefix(address, "postgres://") && !strings.HasPrefix(address, "postgresql://") {
		return errors.New(`a database is "sqlite:PATH" or "postgres://USER:PASSWORD@HOST/NAME"`)
	}
	if _, err := pgx.ParseConfig(address); err != nil {
		return errors.New("the PostgreSQL URL is not valid; check its options, and percent-encode the password")
	}
	return nil
}

// SQLiteFile returns the path in a "sqlite:PATH" address.
func SQLiteFile(address string) (path string, ok bool) {
	return strings.CutPrefix(address, "sqlite:")
}

func (db *DB) dialector() (gorm.Dialector, error) {
	path, ok := SQLiteFile(db.address)
	if !ok {
		return db.openPostgres()
	}
	db.file = filepath.Clean(path)
	if err := os.MkdirAll(filepath.Dir(db.file), 0o700); err != nil {
		return nil, err
	}
	// SQLite would make the file readable by everyone. O_EXCL leaves an existing
	// file unopened: closing it would drop this process's locks on it.
	switch file, err := os.OpenFile(db.file, os.O_CREATE|os.O_EXCL, 0o600); {
	case err == nil:
		_ = file.Close()
	case !errors.Is(err, os.ErrExist):
		return nil, err
	}
	uri := url.URL{Path: filepath.ToSlash(db.file)}
	return sqlite.Open("file:" + uri.EscapedPath() + "?" + sqliteOptions), nil
}

// Postgres reports whether the database is PostgreSQL rather than SQLite.
func (db *DB) Postgres() bool { return db.file == "" }

// Close releases every connection.
func (db *DB) Close() error { return db.conns.Close() }

// DeleteAll repeats a small deletion until it deletes nothing, and pauses so
// that writes get their turn.
func (db *DB) DeleteAll(ctx context.Context, statement string, args ...any) error {
	for {
		start := time.Now()
		deleted := db.WithContext(ctx).Exec(statement, args...)
		if deleted.Error != nil || deleted.RowsAffected == 0 {
			return deleted.Error
		}
		time.Sleep(time.Since(start))
	}
}

// Now is the current time at the precision that both databases keep.
func Now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
