package backend

import (
	"cmp"
	"io"
	"net/http"

	"github.com/gatehouse-mcp/gatehouse/internal/limit"
)

// BlocksType is the content type of a JSON list of MCP content blocks.
const BlocksType = "application/vnd.gatehouse.content+json"

// Result is a backend's answer: JSON, content blocks, other bytes, or a stream.
// Nothing in it may be used after Release.
type Result struct {
	ContentType string
	Body        []byte
	// Stream, if set, is a download in place of Body. Its Length is -1 if that is unknown.
	Stream io.ReadCloser
	Length int
	// Replayed says that this is the answer to an earlier call with the same idempotency key.
	Replayed bool
	// Form is set by the pipeline, once it has checked a success.
	Form Form

	// These are for a caller over REST. Any may be left out; the status is then 200.
	Status                                  int
	ETag, RetryAfter, Disposition, Encoding string

	// Memory is what is reserved for the body, and Buffer what [limit.Buffer] gave for it. Release gives both back.
	Memory *limit.Hold
	Buffer []byte
}

// Form is what the body of a success turned out to be.
type Form uint8

// The forms. The JSON ones have been checked, so they may be spliced into a reply as they are.
const (
	Unchecked Form = iota
	Empty
	Text
	Binary
	Blocks
	JSONValue
	JSONObject
	JSONObjectWithNotice
)

// StatusCode returns the HTTP status.
func (r *Result) StatusCode() int { return cmp.Or(r.Status, http.StatusOK) }

// Size returns that of the body or the stream, or -1 if it is unknown.
func (r *Result) Size() int { return cmp.Or(r.Length, len(r.Body)) }

// Heavy reports whether it is large enough for work on it to wait its turn.
func (r *Result) Heavy() bool { return len(r.Body) > HeavyReply }

// Release frees the result, which may be nil.
func (r *Result) Release() {
	if r == nil {
		return
	}
	if r.Stream != nil {
		_ = r.Stream.Close() // it was only read
	}
	r.Memory.Release()
	limit.Recycle(r.Buffer)
	*r = Result{}
}
