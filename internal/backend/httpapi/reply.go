package httpapi

import (
	"errors"
	"io"
	"sync"

	"github.com/valyala/fasthttp"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

var errDownloadTooLarge = fault.New(fault.BackendUnavailable, "The download is over the limit of %d MiB.", backend.MaxFile>>20)

// reply is a response that is being read. It holds a connection, and one of a team's slots.
type reply struct {
	response  fasthttp.Response
	exchange  exchange
	client    *Client
	slot      string // the team
	holdsSlot bool
}

var replies = sync.Pool{New: func() any { return new(reply) }}

// readHead copies the status, and those headers that pass to a caller.
func (r *reply) readHead(result *backend.Result) {
	header := &r.response.Header
	header.SetNoDefaultContentType(true)
	result.Status, result.ContentType = header.StatusCode(), string(header.ContentType())
	if result.ContentType == backend.BlocksType { // an API does not get to choose what a model is shown
		result.ContentType = plugin.JSONType
	}
	result.ETag, result.RetryAfter = string(header.Peek("ETag")), string(header.Peek("Retry-After"))
	result.Disposition = string(header.Peek("Content-Disposition"))
}

// stream makes the body the result's stream, whose closing closes the reply.
func (r *reply) stream(result *backend.Result) error {
	result.Length, result.Encoding = max(r.response.Header.ContentLength(), -1), string(r.response.Header.ContentEncoding())
	if result.Length > backend.MaxFile {
		return errDownloadTooLarge
	}
	result.Stream = &download{capped{&r.exchange, backend.MaxFile, errDownloadTooLarge}, sync.OnceValue(r.Close)}
	return nil
}

// readBody takes in the body. While a large one waits for memory, it waits in the socket.
func (r *reply) readBody(asker limit.Asker, result *backend.Result) (err error) {
	result.Memory.Release()
	declared := r.response.Header.ContentLength()
	if r.exchange.ended {
		declared = 0
	}
	result.Buffer, result.Memory, err = r.client.Replies().Read(asker, &r.exchange, declared)
	result.Body = result.Buffer
	if err != nil || len(r.response.Header.ContentEncoding()) == 0 || len(result.Body) == 0 {
		return err
	}
	r.hangUp()
	return r.decompress(asker, result)
}

// decompress reserves memory before each try, since it cannot know the size before it has the bytes.
func (r *reply) decompress(asker limit.Asker, result *backend.Result) (err error) {
	r.response.SetBodyRaw(result.Buffer)
	for room := min(max(backend.HeavyReply, 4*len(result.Buffer)), backend.MaxReply); ; room = min(8*room, backend.MaxReply) {
		if result.Memory, err = r.client.Replies().Grow(asker, result.Memory, room); err != nil {
			return err
		}
		r.client.Shares.InTurn(asker.Account.Team, room > backend.HeavyReply, func() {
			result.Body, err = r.response.BodyUncompressedWithLimit(room)
		})
		if !errors.Is(err, fasthttp.ErrBodyTooLarge) {
			result.Memory.Shrink(len(result.Buffer) + len(result.Body)*backend.ReplyWeight)
			return err
		}
		if room == backend.MaxReply {
			return limit.ErrTooLarge
		}
	}
}

// hangUp gives up the connection and the slot. It may be called again.
func (r *reply) hangUp() {
	_ = r.response.CloseBodyStream() // it only lets go of the connection's reader
	r.exchange.finish()
	if r.holdsSlot {
		r.client.slots.Give(r.slot)
		r.holdsSlot = false
	}
}

// Close frees the reply. It must be called once.
func (r *reply) Close() error {
	r.hangUp()
	r.response.Reset()
	r.exchange, r.client = exchange{}, nil
	replies.Put(r)
	return nil
}

type download struct {
	capped
	close func() error
}

func (d *download) Close() error { return d.close() }

// capped fails a stream that runs past its limit, where [io.LimitReader] would
// end it as if it were whole.
type capped struct {
	io.Reader
	left     int
	tooLarge error
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.left -= n
	if c.left < 0 {
		return 0, c.tooLarge
	}
	return n, err
}
