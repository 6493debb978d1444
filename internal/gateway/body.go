package gateway

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
)

const (
	// MaxBody is the size of the largest request body that is not an upload.
	MaxBody = 1 << 20
	// SmallBody is the most that is read without asking for memory.
	SmallBody = 32 << 10
	// KeptBuffer is the size of the largest buffer that is kept for another request.
	KeptBuffer = 256 << 10
	// bodyWeight is about the memory that a byte of JSON takes once decoded,
	// validated and written out again.
	bodyWeight = 16
	// objectSize is how many bytes of text weigh as much as one decoded object, however small.
	objectSize = 20
	// bodyPatience leaves a body that has waited time to arrive within the read timeout.
	bodyPatience = 15 * time.Second
)

// Body is a request's body, in a pooled buffer.
type Body struct {
	buffer bytes.Buffer
	source io.LimitedReader
	large  bool
}

var bodies = sync.Pool{New: func() any { return new(Body) }}

// forms is the budget of bodies that come from anyone, which must all be small.
var forms = limit.NewBudget(nil, SmallBody, SmallBody, 0)

// ReadForm reads the body of a request whose sender is not known. The server
// leaves every body unread until a handler wants it.
func ReadForm(c *fiber.Ctx) (*Body, error) {
	return readBody(c, forms, "32 KiB", "", time.Time{})
}

// ReadBody reads an admitted request's body. A large one waits its turn for memory.
func (e *Endpoint) ReadBody(c *fiber.Ctx, request *Request) (*Body, error) {
	return readBody(c, e.bodies, "1 MiB", request.Caller.Team.ID, request.Start.Add(bodyPatience))
}

func readBody(c *fiber.Ctx, budget *limit.Budget, most, team string, deadline time.Time) (*Body, error) {
	header := &c.Request().Header
	if encoding := header.ContentEncoding(); len(encoding) > 0 && !bytes.EqualFold(encoding, []byte("identity")) {
		return nil, fault.New(fault.UnsupportedMediaType, "Send the body without Content-Encoding.")
	}
	body := bodies.Get().(*Body)
	if body.source.R = c.Request().BodyStream(); body.source.R == nil {
		return body, nil
	}
	memory, err := budget.Read(&body.buffer, &body.source, header.ContentLength(), team, deadline)
	size := body.buffer.Len() + objectSize*bytes.Count(body.buffer.Bytes(), []byte("{"))
	if body.large = size > SmallBody; body.large && err == nil {
		memory, err = budget.Grow(memory, size, team, deadline)
	}
	switch {
	case err == nil:
		CloseAfter(c, memory)
		return body, nil
	case errors.Is(err, limit.ErrTooLarge):
		return nil, fault.New(fault.PayloadTooLarge, "The request body is over the limit of %s.", most)
	case errors.Is(err, limit.ErrNoMemory):
		return nil, backend.Overloaded("requests")
	default:
		return nil, fault.New(fault.InvalidRequest, "The request body broke off or came too slowly.").Because(err)
	}
}

// CloseAfter gives memory back once the response has been sent.
func CloseAfter(c *fiber.Ctx, memory *limit.Hold) {
	if memory != nil {
		c.Context().SetUserValue(memory, memory) // fasthttp closes a request's values after it
	}
}

// Bytes returns the body without a byte-order mark or space around it. They
// are valid until Close.
func (b *Body) Bytes() []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(b.buffer.Bytes(), []byte("\ufeff")))
}

// Large reports whether the body holds memory until its request is answered.
func (b *Body) Large() bool { return b.large }

// Close gives the buffer back.
func (b *Body) Close() {
	if b.buffer.Cap() <= KeptBuffer {
		b.buffer.Reset()
		b.source.R, b.large = nil, false
		bodies.Put(b)
	}
}
