package gateway

import (
	"bytes"
	"io"
	"strings"
	"sync"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

// MaxBody is the size of the largest request body that is not an upload.
const MaxBody = 1 << 20

// KeptBuffer is the size of the largest buffer that is kept for another request.
const KeptBuffer = 256 << 10

var errBodyTooLarge = fault.New(fault.PayloadTooLarge, "The request body is over the limit of %d MiB.", MaxBody>>20)

// Body is a request's body, in a pooled buffer.
type Body struct {
	buffer bytes.Buffer
	source io.LimitedReader
}

var bodies = sync.Pool{New: func() any { return new(Body) }}

// ReadBody reads the body, which the server leaves unread until the caller is
// known. Memory grows with the bytes that arrive, not with those announced.
func ReadBody(c *fiber.Ctx) (*Body, error) {
	if encoding := c.Get(fiber.HeaderContentEncoding); encoding != "" && !strings.EqualFold(encoding, "identity") {
		return nil, fault.New(fault.UnsupportedMediaType, "Send the body without Content-Encoding.")
	}
	if c.Request().Header.ContentLength() > MaxBody {
		return nil, errBodyTooLarge
	}
	body := bodies.Get().(*Body)
	if stream := c.Request().BodyStream(); stream != nil {
		body.source = io.LimitedReader{R: stream, N: MaxBody + 1}
		if _, err := body.buffer.ReadFrom(&body.source); err != nil {
			return nil, fault.New(fault.InvalidRequest, "The request body broke off or came too slowly.").Because(err)
		}
	}
	if body.buffer.Len() > MaxBody {
		return nil, errBodyTooLarge
	}
	return body, nil
}

// Bytes returns the body without a byte-order mark or space around it. They
// are valid until Close.
func (b *Body) Bytes() []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(b.buffer.Bytes(), []byte("\ufeff")))
}

// Close gives the buffer back.
func (b *Body) Close() {
	if b.buffer.Cap() <= KeptBuffer {
		b.buffer.Reset()
		b.source.R = nil
		bodies.Put(b)
	}
}
