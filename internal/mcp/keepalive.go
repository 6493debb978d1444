package mcp

import (
	"bufio"
	"context"
	"time"

	"github.com/gofiber/fiber/v2"
)

const (
	heartbeat = 2 * time.Second
	// writeGrace is how long a client may take to accept each write.
	writeGrace = time.Minute
)

// keepAlive sends the headers at once, then a space at each heartbeat until
// the answer is ready. Space before JSON is still JSON, and it carries a call
// past the minute of silence after which clients and proxies give up. A space
// that cannot be sent is the only sign that the client has left. Done runs
// when the answer has been sent or dropped.
func keepAlive(c *fiber.Ctx, answer func(context.Context) []byte, done func()) {
	c.Set("X-Accel-Buffering", "no")
	c.Set(fiber.HeaderCacheControl, "no-store, no-transform")
	c.Response().ImmediateHeaderFlush = true
	conn := c.Context().Conn()
	c.Context().SetBodyStreamWriter(func(out *bufio.Writer) {
		ctx, leave := context.WithCancel(context.Background())
		defer leave()
		ready := make(chan []byte, 1)
		go func() {
			defer done()
			ready <- answer(ctx)
			<-ctx.Done()
		}()
		beats := time.NewTicker(heartbeat)
		defer beats.Stop()
		for next, last := []byte(" "), false; ; {
			_ = conn.SetWriteDeadline(time.Now().Add(writeGrace))
			if _, _ = out.Write(next); out.Flush() != nil || last {
				return
			}
			select {
			case next = <-ready:
				last = true
			case <-beats.C:
			}
		}
	})
}
