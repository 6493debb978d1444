package httpapi

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"hash/maphash"
	"net"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/convoy"
	"github.com/gatehouse-mcp/gatehouse/internal/socket"
)

const (
	dialTimeout = 5 * time.Second
	// A connection is retired after connectionLife, so that a backend whose address
	// moves is dialled again, and after maxRequests, since it remembers them all.
	connectionLife = 10 * time.Second
	maxRequests    = 1000
	// maxHeaders is the size of the largest head of a reply.
	maxHeaders = 16 << 10
)

var seed = maphash.MakeSeed()

// unsentError is a failure before any of the request left.
type unsentError struct{ error }

// conn is one connection to a backend. HTTP ties a reply to its request only by
// their order, so a connection must prove that it is in step before each use.
type conn struct {
	net.Conn
	tcp    *net.TCPConn
	raw    syscall.RawConn
	reader *bufio.Reader
	writer *bufio.Writer
	born   time.Time
	// sent are the hashes of its requests' ids.
	sent []uint64

	// These are the [pool]'s. A pinned connection keeps its owner.
	owner     string
	pinned    bool
	idleSince time.Time
}

// dial connects, with TLS unless settings is nil.
func dial(ctx context.Context, address string, settings *tls.Config, deadline time.Time) (*conn, error) {
	ctx, cancel := context.WithTimeout(ctx, min(time.Until(deadline), dialTimeout))
	defer cancel()
	plain, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, unsentError{err}
	}
	c := &conn{Conn: tolerant{plain}, tcp: plain.(*net.TCPConn), born: time.Now()}
	c.raw, err = c.tcp.SyscallConn()
	if err == nil && settings != nil {
		encrypted := tls.Client(c.Conn, settings)
		c.Conn, err = encrypted, encrypted.HandshakeContext(ctx)
	}
	if err != nil {
		return nil, unsentError{errors.Join(err, plain.Close())}
	}
	socket.LimitUnsent(c.raw, 128<<10)
	c.reader, c.writer = bufio.NewReaderSize(c.Conn, maxHeaders), bufio.NewWriter(c.Conn)
	return c, nil
}

// inspect reports whether an idle connection has nothing to read. If it has,
// stray says that it is a reply to no request, other than a timeout's goodbye.
func (c *conn) inspect() (clean, stray bool) {
	_, encrypted := c.Conn.(*tls.Conn)
	state := socket.Peek(c.raw)
	quiet := state == socket.Quiet && c.reader.Buffered() == 0 && socket.CanPeek
	if quiet && !encrypted {
		return true, false
	}
	// TLS may hold bytes that have left the socket. A deadline in the past finds just those.
	patience := time.Millisecond
	if quiet {
		patience = -time.Second
	}
	_ = c.SetReadDeadline(time.Now().Add(patience)) // on a closed connection the read fails too
	start, err := c.reader.Peek(len("HTTP/1.1 408"))
	clean = len(start) == 0 && state == socket.Quiet && errors.Is(err, os.ErrDeadlineExceeded)
	return clean, bytes.HasPrefix(start, []byte("HTTP/1.")) && !bytes.HasSuffix(start, []byte(" 408"))
}

// readEcho reports whether a reply's request id is that of the last request, or of an earlier one.
func (c *conn) readEcho(echoed []byte) (last, earlier bool) {
	if len(echoed) == 0 {
		return false, false
	}
	id := maphash.Bytes(seed, echoed)
	if id == c.sent[len(c.sent)-1] {
		return true, false
	}
	return false, slices.Contains(c.sent, id)
}

// abort closes an idle connection and frees its port at once. Where teams outnumber
// the idle connections, ports that linger would run out.
func (c *conn) abort() {
	_ = c.tcp.SetLinger(0)
	_ = c.Close()
}

// tolerant goes on writing past a broken pipe. A backend may refuse an upload and
// hang up without reading it, and then its answer is still there to be read.
type tolerant struct{ net.Conn }

func (c tolerant) Write(p []byte) (int, error) {
	convoy.Join()
	n, err := c.Conn.Write(p)
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) && !errors.Is(err, net.ErrClosed) {
		return len(p), nil
	}
	return n, err
}
