package server

import (
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/convoy"
)

// lingering is a listener whose connections can close gently. Closing a socket
// with unread bytes resets it, and a client that is still sending a refused
// body would lose the answer that says why.
type lingering struct{ net.Listener }

type lingeringConn struct {
	*net.TCPConn
	gently atomic.Bool
}

func (l lingering) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &lingeringConn{TCPConn: tcp}, nil
	}
	return conn, err
}

// linger marks a request whose bytes may be left unread.
func linger(c *fiber.Ctx) {
	if conn, ok := c.Context().Conn().(*lingeringConn); ok {
		conn.gently.Store(true)
	}
}

func (c *lingeringConn) Close() error {
	if !c.gently.Swap(false) {
		return c.TCPConn.Close()
	}
	go func() {
		defer c.TCPConn.Close()
		if c.CloseWrite() == nil && c.SetReadDeadline(time.Now().Add(2*time.Second)) == nil {
			_, _ = io.CopyN(io.Discard, c.TCPConn, 64<<20)
		}
	}()
	return nil
}

func (c *lingeringConn) Write(p []byte) (int, error) {
	convoy.Join()
	return c.TCPConn.Write(p)
}
