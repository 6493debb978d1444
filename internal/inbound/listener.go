// Package inbound owns the callers' connections: how many there may be, which
// gives way when there are too many, and noticing that a client has left.
package inbound

import (
	"context"
	"io"
	"net"
	"sync"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/pause"
	"github.com/gatehouse-mcp/gatehouse/internal/socket"
)

const (
	// maxUnsent is what the kernel holds of a response that its client has not made room for.
	maxUnsent = 32 << 10
	// maxUnread is about what it holds of a body that waits for memory. Left alone, it would grow to megabytes.
	maxUnread = 64 << 10
	// evictionSample is how many spare connections are compared to find an old one.
	evictionSample = 64
	// lookInterval is how often calls in progress are checked for a client that has left.
	lookInterval = 100 * time.Millisecond
	full         = "HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
)

// Listener keeps a bounded number of connections. When it is full, a new one takes
// the place of an old one that serves no known caller, so that idle and
// half-sent requests cannot shut anyone out.
type Listener struct {
	net.Listener
	most int

	mu    sync.Mutex
	conns map[*Conn]struct{}
}

// Listen wraps a listener, and watches its connections until ctx ends.
func Listen(ctx context.Context, listener net.Listener, most int) *Listener {
	l := &Listener{Listener: listener, most: most, conns: map[*Conn]struct{}{}}
	go l.watch(ctx)
	return l
}

// Accept implements [net.Listener].
func (l *Listener) Accept() (net.Conn, error) {
	for {
		accepted, err := l.Listener.Accept()
		tcp, ok := accepted.(*net.TCPConn)
		if !ok {
			return accepted, err
		}
		raw, err := tcp.SyscallConn()
		if err != nil || !l.makeRoom() {
			_, _ = io.WriteString(tcp, full)
			_ = tcp.Close()
			continue
		}
		socket.LimitUnsent(raw, maxUnsent)
		_ = tcp.SetReadBuffer(maxUnread) // else the kernel's own size stays
		conn := newConn(l, tcp, raw)
		l.mu.Lock()
		l.conns[conn] = struct{}{}
		l.mu.Unlock()
		return conn, nil
	}
}

// makeRoom reports whether there is a place for one more connection.
func (l *Listener) makeRoom() bool {
	for range evictionSample {
		next, isFull := l.nextToGo()
		if !isFull || next.conn == nil {
			return !isFull
		}
		if next.conn.evict(next.since) {
			pause.For(10*time.Millisecond, next.conn.closed) // its memory is free only once its request has ended
		}
	}
	return false
}

// candidate is a spare connection, and when it was last active.
type candidate struct {
	conn  *Conn
	since int64
}

func (c *candidate) keepOlder(other candidate) {
	if c.conn == nil || other.since < c.since {
		*c = other
	}
}

// nextToGo picks the oldest spare connection in a sample. While most have never
// served a known caller, it picks among those.
func (l *Listener) nextToGo() (_ candidate, isFull bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.conns) < l.most {
		return candidate{}, false
	}
	var oldest, oldestStranger candidate
	seen, strangers := 0, 0
	for conn := range l.conns {
		spare := candidate{conn, conn.state.Load()}
		if spare.since <= evicted {
			continue
		}
		seen++
		oldest.keepOlder(spare)
		if !conn.known.Load() {
			strangers++
			oldestStranger.keepOlder(spare)
		}
		if seen == evictionSample {
			break
		}
	}
	if 2*strangers > seen {
		return oldestStranger, true
	}
	return oldest, true
}

func (l *Listener) forget(conn *Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.conns, conn)
}

// watch ends the context of each call whose client has left. A quick call is over before it is looked at.
func (l *Listener) watch(ctx context.Context) {
	var due []*Conn
	for pause.For(lookInterval, ctx.Done()) {
		now := clock()
		l.mu.Lock()
		for conn := range l.conns {
			if conn.dueForLook(now) {
				due = append(due, conn)
			}
		}
		l.mu.Unlock()
		for _, conn := range due {
			if socket.Peek(conn.raw) == socket.Closed {
				conn.cancel()
			}
		}
		clear(due)
		due = due[:0]
	}
}
