package inbound

import (
	"bytes"
	"errors"
)

const (
	// MaxHead is the size of the largest request line with its headers. The server's
	// read buffer must have this size.
	MaxHead = 32 << 10
	// MaxLines is the most headers, or trailers. Once parsed, each takes many times its text.
	MaxLines = 200
)

// ErrTooManyLines refuses a request with over [MaxLines] headers or trailers.
var ErrTooManyLines = errors.New("too many header lines")

// Lines counts those in some headers.
func Lines(headers []byte) int { return bytes.Count(headers, []byte("\n")) }

// Read fails rather than leave the server waiting with many headers parsed and
// more to come. The server asks for less than a whole buffer only then: when it
// has the start of some headers, or of a chunk, and must keep that.
func (c *Conn) Read(p []byte) (int, error) {
	switch kept := MaxHead - len(p); {
	case kept <= 0:
		c.lines = 0
	case kept > 2*MaxLines && c.lines > MaxLines:
		return 0, ErrTooManyLines
	}
	n, err := c.TCPConn.Read(p)
	c.lines += Lines(p[:min(n, MaxHead)])
	return n, err
}
