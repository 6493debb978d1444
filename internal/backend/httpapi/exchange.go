package httpapi

import (
	"context"
	"errors"
	"hash/maphash"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"
)

// keptAfter is the size past which a connection is not kept: the kernel has
// grown its buffer, and would fill that with a reply that waits for memory.
const keptAfter = 1 << 20

var (
	errOutOfStep = errors.New("the reply echoes the X-Request-Id of an earlier request")
	errNoReply   = errors.New("the backend closed the connection without a reply")
	errGaveUp    = errors.New("backend status 408")
)

// exchange is one request's use of a connection, up to the end of its reply.
type exchange struct {
	pool *pool
	// team is [backend.Envelope.Team].
	team string
	conn *conn
	// detach stops the caller's leaving from closing the connection. It reports false if that has happened.
	detach func() bool

	body                 io.Reader
	read                 int
	ended, reuse, echoed bool
}

// start sends the request and reads the head of its reply.
func (x *exchange) start(ctx context.Context, out *fasthttp.Request, in *fasthttp.Response, deadline time.Time) (err error) {
	id := maphash.Bytes(seed, out.Header.Peek(requestIDHeader))
	if x.conn, err = x.pool.take(ctx, x.team, id, deadline); err != nil {
		return err
	}
	c := x.conn
	c.sent = append(c.sent, id)
	if ctx.Done() != nil {
		x.detach = context.AfterFunc(ctx, func() { _ = c.Close() })
	}
	if !x.pool.trusts(time.Now()) {
		out.SetConnectionClose()
	}
	if err := c.SetDeadline(deadline); err != nil {
		return unsentError{err}
	}
	if err := out.Write(c.writer); err != nil {
		return err
	}
	if err := c.writer.Flush(); err != nil {
		return err
	}
	if _, err := c.reader.Peek(1); errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
		return errNoReply
	} else if err != nil {
		return err
	}
	in.StreamBody, in.SkipBody = true, out.Header.IsHead()
	if err := in.Read(c.reader); err != nil {
		return errUnreadable(err)
	}
	last, earlier := c.readEcho(in.Header.Peek(requestIDHeader))
	if earlier {
		return errOutOfStep
	}
	if in.StatusCode() == fasthttp.StatusRequestTimeout {
		return errGaveUp
	}
	x.body, x.echoed = in.BodyStream(), last
	x.ended = x.body == nil
	x.reuse = !in.ConnectionClose() && !out.ConnectionClose() && in.StatusCode() != fasthttp.StatusSwitchingProtocols
	return nil
}

// errUnreadable leaves out the parser's message, which may quote the reply.
func errUnreadable(err error) error {
	if isTimeout(err) {
		return os.ErrDeadlineExceeded
	}
	return errors.New("the head of the reply is not HTTP, or is too large")
}

func isTimeout(err error) bool {
	var timeout interface{ Timeout() bool }
	return errors.As(err, &timeout) && timeout.Timeout()
}

// Read reads the reply's body.
func (x *exchange) Read(p []byte) (int, error) {
	if x.ended {
		return 0, io.EOF
	}
	n, err := x.body.Read(p)
	x.read += n
	x.ended = err == io.EOF
	return n, err
}

// finish gives up the connection. It may be called again.
func (x *exchange) finish() {
	if x.conn == nil {
		return
	}
	attached := x.detach == nil || x.detach()
	if attached && x.ended && x.reuse && x.read <= keptAfter {
		x.pool.keep(x.conn, x.echoed)
	} else {
		_ = x.conn.Close()
	}
	*x = exchange{pool: x.pool, team: x.team}
}
