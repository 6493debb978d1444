package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// headStart is how long one of several hosts has to answer before the next is tried too.
	headStart = 200 * time.Millisecond
	// abandonAfter lets work finish on a connection that does lead to the new server.
	abandonAfter = 2 * time.Second
)

// links is what the pools of one database know of their connections to PostgreSQL.
type links struct {
	// epoch is that of the connections that may be used.
	epoch atomic.Int64
	// host is the index of the one that answered last.
	host atomic.Int64
	// abandoned is closed when the present connections are to be.
	abandoned atomic.Pointer[chan struct{}]
}

func newLinks() *links {
	l := new(links)
	l.abandoned.Store(new(make(chan struct{})))
	return l
}

// Redial has every later statement use a new connection, and so reach whichever
// server now has the address.
func (db *DB) Redial() { db.links.epoch.Add(1) }

// Abandon is [DB.Redial], and also breaks off the work that still waits for the old server.
func (db *DB) Abandon() {
	old := db.links.abandoned.Swap(new(make(chan struct{})))
	db.Redial()
	time.AfterFunc(abandonAfter, func() { close(*old) })
}

func closeIfAbandoned(conn *pgconn.PgConn, abandoned <-chan struct{}) {
	select {
	case <-conn.CleanupDone():
	case <-abandoned:
		_ = conn.Conn().Close()
	}
}

// byHost splits a configuration into one for each of its hosts.
func byHost(config *pgx.ConnConfig) (split []*pgx.ConnConfig) {
	first := &pgconn.FallbackConfig{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}
	for _, way := range append([]*pgconn.FallbackConfig{first}, config.Fallbacks...) {
		known := slices.IndexFunc(split, func(c *pgx.ConnConfig) bool { return c.Host == way.Host && c.Port == way.Port })
		if known >= 0 { // the same host, with TLS or without
			split[known].Fallbacks = append(split[known].Fallbacks, way)
			continue
		}
		host := config.Copy()
		host.Host, host.Port, host.TLSConfig, host.Fallbacks = way.Host, way.Port, way.TLSConfig, nil
		split = append(split, host)
	}
	return split
}

// hosts connects to whichever of several hosts answers, starting with the last
// that did. The driver would try them in order, and wait each time for a silent one.
type hosts struct {
	connectors []driver.Connector
	last       *atomic.Int64
}

// Driver implements [driver.Connector].
func (h *hosts) Driver() driver.Driver { return h.connectors[0].Driver() }

// Connect implements [driver.Connector].
func (h *hosts) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	connected, failed := make(chan driver.Conn), make(chan error, len(h.connectors))
	var failures []error
	for first, started := int(h.last.Load()), 0; len(failures) < len(h.connectors); {
		if started < len(h.connectors) {
			go h.try(ctx, (first+started)%len(h.connectors), connected, failed)
			started++
		}
		select {
		case conn := <-connected:
			return conn, nil
		case err := <-failed:
			failures = append(failures, err)
		case <-time.After(headStart):
		}
	}
	return nil, errors.Join(failures...)
}

func (h *hosts) try(ctx context.Context, host int, connected chan<- driver.Conn, failed chan<- error) {
	conn, err := h.connectors[host].Connect(ctx)
	if err != nil {
		failed <- err
		return
	}
	select {
	case connected <- conn:
		h.last.Store(int64(host))
	case <-ctx.Done():
		_ = conn.Close()
		failed <- ctx.Err()
	}
}
