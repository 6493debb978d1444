package backend

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/convoy"
)

const (
	dialTimeout = 5 * time.Second
	// freshFor is how long after one request a connection is taken to be alive.
	freshFor = 10 * time.Millisecond
)

// errStale means that the backend had closed a kept connection. Nothing was sent.
var errStale = errors.New("the kept connection is closed")

// unsentError is a failure before any of the request left.
type unsentError struct{ error }

func dialer(secure bool, settings *tls.Config) func(string, time.Duration) (net.Conn, error) {
	return func(address string, timeout time.Duration) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(context.Background(), min(timeout, dialTimeout))
		defer cancel()
		raw, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return nil, unsentError{err}
		}
		plain := &conn{Conn: raw}
		if !secure {
			return plain, nil
		}
		encrypted := tls.Client(plain, settings)
		if err := encrypted.HandshakeContext(ctx); err != nil {
			return nil, unsentError{errors.Join(err, raw.Close())}
		}
		return encrypted, nil
	}
}

// conn makes up for the background read that fasthttp's client does not have.
type conn struct {
	net.Conn
	used time.Time
}

// SetWriteDeadline is fasthttp's first step in each request, and so the last
// moment at which a write can still move safely to another connection.
func (c *conn) SetWriteDeadline(deadline time.Time) error {
	last := c.used
	if c.used = time.Now(); !last.IsZero() && c.used.Sub(last) > freshFor && hungUp(c.Conn) {
		return errStale
	}
	return c.Conn.SetWriteDeadline(deadline)
}

// Write goes on past a broken pipe. A backend may refuse an upload and hang up
// without reading it, and then its answer is still there to be read.
func (c *conn) Write(p []byte) (int, error) {
	convoy.Join()
	n, err := c.Conn.Write(p)
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return len(p), nil
	}
	return n, err
}
