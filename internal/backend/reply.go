package backend

import (
	"errors"
	"io"
	"sync"

	"github.com/valyala/fasthttp"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
)

const (
	// freeReply is the most that is read without asking for memory.
	freeReply = 4 << 10
	// HeavyReply is the size past which work on a reply waits its turn for a core.
	HeavyReply = 64 << 10
	// replyWeight is the memory that a byte of reply takes on its way: itself,
	// the structured content, and the escaped text.
	replyWeight = 4
)

var errDownloadTooLarge = fault.New(fault.BackendUnavailable, "The download is over the limit of %d MiB.", MaxFile>>20)

// Reply is a backend's answer. Its memory is pooled: neither it nor anything
// that it returns may be used after Close.
type Reply struct {
	// Memory is what is reserved for the body. Whoever copies the body onward takes
	// it over, and releases it once the copy has been sent.
	Memory *limit.Hold

	response     fasthttp.Response
	buffer, body []byte
	streaming    bool
	// The connection and the team's slot are held until the body has been read.
	exchange exchange
	slots    *limit.Pool
	team     string
}

var replies = sync.Pool{New: func() any { return new(Reply) }}

// NewReply returns a reply that the gateway made itself.
func NewReply(status int, contentType string, body []byte) *Reply {
	reply := replies.Get().(*Reply)
	reply.response.SetStatusCode(status)
	reply.response.Header.SetContentType(contentType)
	reply.body = body
	return reply
}

// read takes in the body. While a large one waits for memory, it waits in the socket.
func (r *Reply) read(asker limit.Asker, memory limit.Budget, cores *limit.Lanes) (err error) {
	r.Memory.Release()
	declared := r.response.Header.ContentLength()
	if r.exchange.ended {
		declared = 0
	}
	if r.buffer, r.Memory, err = memory.Read(asker, &r.exchange, declared); err != nil {
		return err
	}
	r.hangUp()
	r.body = r.buffer
	if len(r.response.Header.ContentEncoding()) == 0 || len(r.body) == 0 {
		return nil
	}
	return r.decompress(asker, memory, cores)
}

// decompress reserves memory before each try, since it cannot know the size before it has the bytes.
func (r *Reply) decompress(asker limit.Asker, memory limit.Budget, cores *limit.Lanes) (err error) {
	r.response.SetBodyRaw(r.buffer)
	for room := min(max(HeavyReply, 4*len(r.buffer)), MaxReply); ; room = min(8*room, MaxReply) {
		if r.Memory, err = memory.Grow(asker, r.Memory, room); err != nil {
			return err
		}
		inflate := func() (err error) {
			r.body, err = r.response.BodyUncompressedWithLimit(room)
			return err
		}
		if room > HeavyReply {
			err = cores.Run(asker.Context, asker.Account.Team, inflate)
		} else {
			err = inflate()
		}
		if !errors.Is(err, fasthttp.ErrBodyTooLarge) {
			r.Memory.Shrink(len(r.buffer) + len(r.body)*replyWeight)
			return err
		}
		if room == MaxReply {
			return limit.ErrTooLarge
		}
	}
}

// hangUp gives up the connection and the slot.
func (r *Reply) hangUp() {
	_ = r.response.CloseBodyStream() // it only lets go of the connection's reader
	r.exchange.finish()
	if r.slots != nil {
		r.slots.Give(r.team)
		r.slots = nil
	}
}

// Status returns the HTTP status.
func (r *Reply) Status() int { return r.response.StatusCode() }

// Header returns one header's value.
func (r *Reply) Header(name string) []byte { return r.response.Header.Peek(name) }

// ContentType returns the Content-Type header.
func (r *Reply) ContentType() []byte { return r.response.Header.ContentType() }

// Streaming reports whether the reply is a download, to be read with Stream and not with Body.
func (r *Reply) Streaming() bool { return r.streaming }

// Body returns the whole body.
func (r *Reply) Body() []byte { return r.body }

// SetBody replaces the body, and keeps the slice.
func (r *Reply) SetBody(body []byte) { r.body = body }

// Length returns the size of the body, or -1 for a download of unknown size.
func (r *Reply) Length() int {
	if r.Streaming() {
		return max(r.response.Header.ContentLength(), -1)
	}
	return len(r.body)
}

// Stream returns a download's bytes. Closing it closes the reply.
func (r *Reply) Stream() io.ReadCloser {
	return &download{capped{&r.exchange, MaxFile, errDownloadTooLarge}, sync.OnceFunc(r.Close)}
}

type download struct {
	capped
	close func()
}

func (d *download) Close() error {
	d.close()
	return nil
}

// Close frees the reply, which may be nil.
func (r *Reply) Close() {
	if r == nil {
		return
	}
	r.hangUp()
	r.response.Reset()
	r.Memory.Release()
	limit.Recycle(r.buffer)
	r.Memory, r.buffer, r.body, r.streaming, r.exchange = nil, nil, nil, false, exchange{}
	replies.Put(r)
}
