package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3/lock"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/pause"
)

const (
	// connectionLife bounds how long a connection outlives a move of the server's address.
	connectionLife = 10 * time.Second
	// readOnlyState is PostgreSQL's code for a write to a server that takes none.
	readOnlyState = "25006"
	epochKey      = "epoch"
)

// stallLimits end a transaction whose client has stopped, whether between
// statements or while it is sent rows, and one that waits too long for a lock.
// They are local, since a pooler passes on no setting of a session.
const stallLimits = `SELECT set_config('idle_in_transaction_session_timeout', '2s', true),
	set_config('tcp_user_timeout', '2s', true), set_config('lock_timeout', '20s', true)`

// postgresConfig reads an address, and adds the defaults that survive a pooler and a failover.
func postgresConfig(address string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(address, "default_query_exec_mode") {
		// A named statement lives in one server session, which a pooler does not keep.
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	if len(byHost(config)) > 1 && config.ValidateConnect == nil {
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)
	return config, nil
}

// openPostgres returns a pool that uses no connection from before the last [DB.Redial].
func (db *DB) openPostgres() (gorm.Dialector, error) {
	config, err := postgresConfig(db.address)
	if err != nil {
		return nil, err
	}
	keepsConnection := config.OnPgError
	config.OnPgError = func(conn *pgconn.PgConn, failure *pgconn.PgError) bool {
		if failure.Code == readOnlyState {
			db.Redial()
		}
		return keepsConnection(conn, failure)
	}
	current := func(conn *pgx.Conn) bool { return conn.PgConn().CustomData()[epochKey] == db.links.epoch.Load() }
	options := []stdlib.OptionOpenDB{
		stdlib.OptionBeforeConnect(func(_ context.Context, next *pgx.ConnConfig) error {
			epoch := db.links.epoch.Load()
			next.AfterConnect = func(_ context.Context, conn *pgconn.PgConn) error {
				conn.CustomData()[epochKey] = epoch
				go closeIfAbandoned(conn, *db.links.abandoned.Load())
				return nil
			}
			if db.primaryOnly.Load() {
				next.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
			}
			return nil
		}),
		stdlib.OptionShouldPing(func(_ context.Context, idle stdlib.ShouldPingParams) bool {
			return idle.IdleDuration > time.Second && current(idle.Conn)
		}),
		stdlib.OptionResetSession(func(_ context.Context, conn *pgx.Conn) error {
			if !current(conn) {
				return driver.ErrBadConn
			}
			return nil
		}),
	}
	hosts := &hosts{last: &db.links.host}
	for _, host := range byHost(config) {
		hosts.connectors = append(hosts.connectors, stdlib.GetConnector(*host, options...))
	}
	conns := sql.OpenDB(hosts)
	conns.SetConnMaxLifetime(connectionLife)
	return postgres.New(postgres.Config{Conn: conns}), nil
}

// RequirePrimary has new connections refuse a read-only server, whose rows may be out of date.
func (db *DB) RequirePrimary() { db.primaryOnly.Store(true) }

// ServerColumns is SQL for two columns of a query on a table. "server" changes
// when another PostgreSQL answers or the table is restored, and "read_only" says
// that the server takes no writes, as a primary that has been replaced.
func (db *DB) ServerColumns(table string) string {
	if !db.Postgres() {
		return "'' AS server, FALSE AS read_only"
	}
	return "concat(pg_postmaster_start_time(), ' ', " + table + ".tableoid) AS server, " +
		"current_setting('transaction_read_only') = 'on' AS read_only"
}

// Atomically runs a transaction that others may have to wait for. PostgreSQL
// rolls it back if this process leaves it idle for two seconds.
func (db *DB) Atomically(ctx context.Context, work func(tx *gorm.DB) error) error {
	return db.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
		if db.Postgres() {
			if err := tx.Exec(stallLimits).Error; err != nil {
				return err
			}
		}
		return work(tx)
	})
}

// endStalled ends the sessions that have written to a table, and have since been stuck sending rows.
const endStalled = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity JOIN pg_locks USING (pid)
	WHERE datname = current_database() AND relation = ?::regclass AND mode = 'RowExclusiveLock'
	AND wait_event = 'ClientWrite' AND query_start < now() - interval '5 seconds'`

// WaitFor runs a statement that waits for a lock in a table. Over a Unix socket, no
// setting ends a holder whose client has stopped reading, so those who wait end it.
func (db *DB) WaitFor(ctx context.Context, table string, statement func() error) error {
	if !db.Postgres() {
		return statement()
	}
	ctx, done := context.WithCancel(ctx)
	defer done()
	go func() {
		for pause.For(time.Second, ctx.Done()) {
			db.WithContext(ctx).Exec(endStalled, table) // if it may not, the wait times out
		}
	}()
	return statement()
}

// lockPostgres takes the lock on migrations. It belongs to a transaction on a
// connection of its own, since a pooler would hand a session's lock to others.
func (db *DB) lockPostgres(ctx context.Context) (unlock func(), _ error) {
	config, err := postgresConfig(db.address)
	if err != nil {
		return nil, err
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	unlock = func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_, _ = conn.Exec(ctx, "ROLLBACK") // closing ends the transaction too
		_ = conn.Close(ctx)
	}
	for {
		var locked bool
		if _, err = conn.Exec(ctx, "BEGIN"); err == nil {
			err = conn.QueryRow(ctx, "SELECT pg_try_advisory_xact_lock($1)", lock.DefaultLockID).Scan(&locked)
		}
		if locked {
			return unlock, nil
		}
		// Those who wait hold none of a pooler's connections, which the one who migrates needs.
		if err == nil {
			_, err = conn.Exec(ctx, "ROLLBACK")
		}
		if err != nil {
			unlock()
			return nil, err
		}
		time.Sleep(50 * time.Millisecond)
	}
}
