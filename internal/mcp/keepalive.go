package mcp

import (
	"context"
	"io"
	"net"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"
)

const (
	heartbeat = 2 * time.Second
	// writeGrace is how long a client may take to accept each write.
	writeGrace = time.Minute
)

// keepAlive sends the headers at once, then a space at each heartbeat until
// the answer is ready. Space before JSON is still JSON, and it carries a call past
// the minute of silence after which proxies give up. It does not extend a client's
// own deadline. A space that cannot be sent ends the answer's context.
func keepAlive(ctx context.Context, c *fiber.Ctx, answer func(context.Context) []byte) {
	c.Set("X-Accel-Buffering", "no")
	c.Set(fiber.HeaderCacheControl, "no-store, no-transform")
	c.Response().ImmediateHeaderFlush = true
	c.Response().SetBodyStream(&longBody{conn: c.Context().Conn(), ctx: ctx, answer: answer}, -1)
}

// longBody makes its answer while the server sends it. That happens on the
// connection's own goroutine, since another stack for each wait would add up.
type longBody struct {
	io.Reader // never called: fasthttp uses WriteTo
	conn      net.Conn
	answer    func(context.Context) []byte
	ctx       context.Context
}

// SupportsBodyWriteTo implements [fasthttp.BodyWriterTo].
func (*longBody) SupportsBodyWriteTo() bool { return true }

func (b *longBody) WriteTo(out io.Writer) (int64, error) {
	ctx, end := context.WithCancel(b.ctx)
	defer end()
	var writing sync.Mutex
	write := func(data []byte) (int, error) {
		_ = b.conn.SetWriteDeadline(time.Now().Add(writeGrace)) // a dead connection fails the write too
		return out.Write(data)
	}
	var beat func()
	beat = func() {
		writing.Lock()
		defer writing.Unlock()
		if ctx.Err() != nil {
			return
		}
		if _, err := write([]byte(" ")); err != nil {
			end()
		}
		time.AfterFunc(heartbeat, beat)
	}
	beat()
	answer := b.answer(ctx)
	writing.Lock()
	defer writing.Unlock()
	end()
	n, err := write(answer)
	return int64(n), err
}
