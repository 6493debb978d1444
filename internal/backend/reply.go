package backend

import (
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
)

const (
	// smallReply is the most that is read without asking for memory.
	smallReply = 64 << 10
	// replyWeight is the memory that a byte of reply takes on its way: itself,
	// the structured content, and the escaped text.
	replyWeight = 4
)

var errDownloadTooLarge = fault.New(fault.BackendUnavailable, "The download is over the limit of %d MiB.", MaxFile>>20)

// Reply is a backend's answer. Its memory is pooled: neither it nor anything
// that it returns may be used after Close.
type Reply struct {
	// Memory stands for a large body. Whoever copies the body onward takes it
	// over, and closes it once the copy has been sent.
	Memory *limit.Hold

	response fasthttp.Response
	buffer   bytes.Buffer
	source   io.LimitedReader
	body     []byte
	// slot is the backend's, while a download streams.
	slot func()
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

// read takes in the body. While a large one waits for memory, the rest of it
// waits in the socket.
func (r *Reply) read(memory *limit.Budget, team string, deadline time.Time) (err error) {
	if r.source.R = r.response.BodyStream(); r.source.R == nil {
		return nil
	}
	if r.Memory, err = memory.Read(&r.buffer, &r.source, r.response.Header.ContentLength(), team, deadline); err != nil {
		return err
	}
	_ = r.response.CloseBodyStream() // which frees the connection
	if r.body = r.buffer.Bytes(); len(r.response.Header.ContentEncoding()) == 0 || len(r.body) == 0 {
		return nil
	}
	r.response.SetBodyRaw(r.body)
	if r.body, err = r.response.BodyUncompressedWithLimit(MaxReply); err == nil {
		r.Memory, err = memory.Grow(r.Memory, len(r.body), team, deadline)
	}
	return err
}

// Status returns the HTTP status.
func (r *Reply) Status() int { return r.response.StatusCode() }

// Header returns one header's value.
func (r *Reply) Header(name string) []byte { return r.response.Header.Peek(name) }

// ContentType returns the Content-Type header.
func (r *Reply) ContentType() []byte { return r.response.Header.ContentType() }

// Streaming reports whether the reply is a download, to be read with Stream and not with Body.
func (r *Reply) Streaming() bool { return r.slot != nil }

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
	return &download{capped{r.response.BodyStream(), MaxFile, errDownloadTooLarge}, sync.OnceFunc(r.Close)}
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
	r.response.Reset()
	if r.Memory.Shrink(0); r.slot != nil {
		r.slot()
	}
	if r.buffer.Reset(); r.buffer.Cap() > 4*smallReply {
		r.buffer = bytes.Buffer{}
	}
	r.Memory, r.source.R, r.body, r.slot = nil, nil, nil, nil
	replies.Put(r)
}
