package edge

import (
	"bytes"
	"errors"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/inbound"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
)

const (
	// MaxBody is the size of the largest request body that is not an upload.
	MaxBody = 1 << 20
	// SmallBody is the size of the largest body that is not [gateway.Request.Large].
	SmallBody = 32 << 10
	// freeBody is the most that is read without asking for memory.
	freeBody = 1 << 10
	// bodyWeight is about the memory that a byte of JSON takes once decoded,
	// validated and written out again.
	bodyWeight = 16
	// objectSize is how many bytes of text weigh as much as one decoded object, however small.
	objectSize = 20
	// bodyPatience leaves a body that has waited time to arrive within the read timeout.
	bodyPatience = 15 * time.Second
)

// Body is a request's body, in a reused buffer.
type Body []byte

// ReadForm returns the body of a request whose sender is not known. Such senders
// share memory of their own, each address as if it were a team. The server
// leaves every body unread until a handler wants it.
func (r *Request) ReadForm(c *fiber.Ctx) (string, error) {
	budget := limit.Budget{Memory: r.shares.Strangers, Free: freeBody, Most: SmallBody, Weight: 1}
	sender := &limit.Account{Team: limit.Client(r.Address).String()}
	asker := limit.Asker{Context: r.Context(), Account: sender, Deadline: r.Start.Add(bodyPatience)}
	body, memory, err := readBody(c, budget, asker)
	defer memory.Release()
	defer body.Close()
	return string(body.Bytes()), explainBody(err, "32 KiB")
}

// ReadBody reads an admitted request's body. A large one may wait for memory: for its
// bytes and, once they are all here, for decoding them. So a slow sender holds little.
func (r *Request) ReadBody(c *fiber.Ctx) (Body, error) {
	arriving := limit.Budget{Memory: r.shares.Arriving, Free: freeBody, Most: MaxBody, Weight: 1}
	sender := &limit.Account{Team: r.Account.Team}
	asker := limit.Asker{Context: r.Context(), Account: sender, Deadline: r.Start.Add(bodyPatience)}
	body, raw, err := readBody(c, arriving, asker)
	defer raw.Release()
	if err != nil {
		return body, explainBody(err, "1 MiB")
	}
	size := len(body) + objectSize*bytes.Count(body, []byte("{"))
	r.Large = size > SmallBody
	decoding := limit.Budget{Memory: r.shares.Memory, Free: freeBody, Weight: bodyWeight}
	asker.Account, asker.Deadline = r.Account, time.Now().Add(bodyPatience)
	memory, err := decoding.Grow(asker, nil, min(size, 3*MaxBody))
	r.Keep(memory)
	return body, explainBody(err, "1 MiB")
}

func readBody(c *fiber.Ctx, budget limit.Budget, asker limit.Asker) (Body, *limit.Hold, error) {
	header := &c.Request().Header
	if encoding := header.ContentEncoding(); len(encoding) > 0 && !bytes.EqualFold(encoding, []byte("identity")) {
		return nil, nil, fault.New(fault.UnsupportedMediaType, "Send the body without Content-Encoding.")
	}
	stream := c.Request().BodyStream()
	if stream == nil {
		return nil, nil, nil
	}
	body, memory, err := budget.Read(asker, stream, header.ContentLength())
	if err == nil && header.ContentLength() == -1 && inbound.Lines(header.TrailerHeader()) > inbound.MaxLines {
		memory.Release()
		return nil, nil, inbound.ErrTooManyLines
	}
	return body, memory, err
}

func explainBody(err error, most string) error {
	switch {
	case err == nil || fault.Is(err, fault.UnsupportedMediaType):
		return err
	case errors.Is(err, limit.ErrTooLarge):
		return fault.New(fault.PayloadTooLarge, "The request body is over the limit of %s.", most)
	case errors.Is(err, inbound.ErrTooManyLines):
		return fault.New(fault.InvalidRequest, "The request has over %d trailers.", inbound.MaxLines)
	case errors.Is(err, limit.ErrNoMemory):
		return limit.Overloaded("requests")
	}
	return fault.New(fault.InvalidRequest, "The request body broke off or came too slowly.").Because(err)
}

// Bytes returns the body without a byte-order mark or space around it. They
// are valid until Close.
func (b Body) Bytes() []byte { return bytes.TrimSpace(bytes.TrimPrefix(b, []byte("\ufeff"))) }

// Close gives the buffer back.
func (b Body) Close() { limit.Recycle(b) }
