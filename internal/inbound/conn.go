package inbound

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/convoy"
)

// evicted is the state of a connection that has given up its place.
const evicted = 0

var started = time.Now()

// clock is positive, and never goes back.
func clock() int64 { return int64(time.Since(started)) + 1 }

// Conn is one caller's connection. A nil Conn, which is not TCP, has no such cares.
type Conn struct {
	*net.TCPConn
	raw      syscall.RawConn
	listener *Listener
	ctx      context.Context
	cancel   context.CancelFunc

	// state is the [clock] when it was last active, negated while it is pinned.
	state atomic.Int64
	// known says that it has been pinned.
	known    atomic.Bool
	lookedAt int64
	// lines are those in the server's read buffer.
	lines   int
	gently  atomic.Bool
	closing sync.Once
	closed  chan struct{}
}

func newConn(listener *Listener, tcp *net.TCPConn, raw syscall.RawConn) *Conn {
	c := &Conn{TCPConn: tcp, raw: raw, listener: listener, closed: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.state.Store(clock())
	return c
}

// Of returns the [Conn] that a [Listener] accepted.
func Of(conn net.Conn) *Conn {
	own, _ := conn.(*Conn)
	return own
}

// Context ends when the client has left.
func (c *Conn) Context() context.Context {
	if c == nil {
		return context.Background()
	}
	return c.ctx
}

// Pin keeps the connection in its place while it serves a known caller. It
// reports false if it is too late, and the connection is closed.
func (c *Conn) Pin() bool {
	if c != nil {
		c.known.Store(true)
	}
	return c.set(-clock())
}

// Pinned reports whether it is serving a known caller.
func (c *Conn) Pinned() bool { return c != nil && c.state.Load() < evicted }

// Unpin makes it the last spare connection to give way.
func (c *Conn) Unpin() { c.set(clock()) }

func (c *Conn) set(state int64) bool {
	if c == nil {
		return true
	}
	old := c.state.Load()
	return old != evicted && c.state.CompareAndSwap(old, state)
}

// evict closes the connection, unless it has been active again since.
func (c *Conn) evict(since int64) bool {
	if !c.state.CompareAndSwap(since, evicted) {
		return false
	}
	c.cancel()
	_ = c.TCPConn.Close()
	return true
}

// dueForLook has a call looked at less often as it ages, since thousands may be waiting.
func (c *Conn) dueForLook(now int64) bool {
	state := c.state.Load()
	age := now + state
	if state >= evicted || age < int64(lookInterval) || now-c.lookedAt < min(age/4, int64(time.Second)) {
		return false
	}
	c.lookedAt = now
	return true
}

// Linger marks a connection on which bytes may be left unread. Closing such a
// socket resets it, and a client that is still sending a refused body would lose
// the answer that says why.
func (c *Conn) Linger() {
	if c != nil {
		c.gently.Store(true)
	}
}

// Close implements [net.Conn].
func (c *Conn) Close() error {
	c.cancel()
	if !c.gently.Swap(false) {
		return c.closeNow()
	}
	go func() {
		defer c.closeNow() //nolint:errcheck // nobody is left to tell
		if c.CloseWrite() == nil && c.SetReadDeadline(time.Now().Add(2*time.Second)) == nil {
			_, _ = io.CopyN(io.Discard, c.TCPConn, 64<<20)
		}
	}()
	return nil
}

func (c *Conn) closeNow() error {
	defer c.closing.Do(func() {
		c.listener.forget(c)
		close(c.closed)
	})
	return c.TCPConn.Close()
}

func (c *Conn) Write(p []byte) (int, error) {
	convoy.Join()
	return c.TCPConn.Write(p)
}
