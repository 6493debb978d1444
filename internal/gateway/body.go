package gateway

import (
	"bytes"
	"cmp"
	"io"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
)

// MaxBody is the size of the largest request body that is not an upload.
const MaxBody = 1 << 20

// KeptBuffer is the size of the largest buffer that is kept for another request.
const KeptBuffer = 256 << 10

const (
	// smallBody is the most that is read without asking for memory.
	smallBody = 32 << 10
	// bodyWeight is about the memory that a byte of JSON takes once decoded,
	// validated and written out again.
	bodyWeight = 16
	// bodyPatience leaves a body that has waited time to arrive within the read timeout.
	bodyPatience = 15 * time.Second
)

var errBodyTooLarge = fault.New(fault.PayloadTooLarge, "The request body is over the limit of %d MiB.", MaxBody>>20)

// Body is a request's body, in a pooled buffer.
type Body struct {
	buffer bytes.Buffer
	source io.LimitedReader
}

var bodies = sync.Pool{New: func() any { return new(Body) }}

// ReadBody reads the body, which the server leaves unread until a handler wants
// it. Memory grows with the bytes that arrive, not with those announced.
func ReadBody(c *fiber.Ctx) (*Body, error) { return readBody(c, func(int) error { return nil }) }

// ReadBody reads an admitted request's body. A large one first waits its turn for memory.
func (e *Endpoint) ReadBody(c *fiber.Ctx, request *Request) (*Body, error) {
	var memory *limit.Hold
	body, err := readBody(c, func(size int) error {
		if memory = e.gateway.Bodies.Hold(request.Caller.Team.ID, bodyWeight*size, request.Start.Add(bodyPatience)); memory == nil {
			return backend.Overloaded("requests")
		}
		CloseAfter(c, memory)
		return nil
	})
	if err == nil {
		memory.Shrink(bodyWeight * body.buffer.Len())
	}
	return body, err
}

// CloseAfter gives memory back once the response has been sent.
func CloseAfter(c *fiber.Ctx, memory *limit.Hold) {
	if memory != nil {
		c.Context().SetUserValue(memory, memory) // fasthttp closes a request's values after it
	}
}

func readBody(c *fiber.Ctx, beforeLarge func(size int) error) (*Body, error) {
	header, stream := &c.Request().Header, c.Request().BodyStream()
	if encoding := header.ContentEncoding(); len(encoding) > 0 && !bytes.EqualFold(encoding, []byte("identity")) {
		return nil, fault.New(fault.UnsupportedMediaType, "Send the body without Content-Encoding.")
	}
	expected := header.ContentLength()
	if expected > MaxBody {
		return nil, errBodyTooLarge
	}
	body := bodies.Get().(*Body)
	if stream == nil {
		return body, nil
	}
	body.source = io.LimitedReader{R: stream, N: smallBody + 1}
	_, err := body.buffer.ReadFrom(&body.source)
	if err == nil && body.source.N == 0 {
		if err := beforeLarge(cmp.Or(max(expected, 0), MaxBody)); err != nil {
			return nil, err
		}
		body.buffer.Grow(max(expected-body.buffer.Len(), 0) + bytes.MinRead)
		body.source.N = MaxBody - smallBody
		if _, err = body.buffer.ReadFrom(&body.source); body.source.N == 0 {
			return nil, errBodyTooLarge
		}
	}
	if err != nil || body.buffer.Len() < expected {
		return nil, fault.New(fault.InvalidRequest, "The request body broke off or came too slowly.").Because(err)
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
