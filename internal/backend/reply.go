package backend

import (
	"io"

	"github.com/valyala/fasthttp"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

// maxUpload leaves room for multipart framing around the largest file.
const maxUpload = MaxFile + 64<<10

// ErrUploadTooLarge refuses an upload.
var ErrUploadTooLarge = fault.New(fault.PayloadTooLarge, "The upload is over the limit of %d MiB.", MaxFile>>20)

var errDownloadTooLarge = fault.New(fault.BackendUnavailable, "The download is over the limit of %d MiB.", MaxFile>>20)

// Check refuses an upload that declares itself too large.
func (u *Upload) Check() error {
	if u.Length > maxUpload {
		return ErrUploadTooLarge
	}
	return nil
}

// Reply is a backend's answer. Its memory is pooled: nothing that it returns
// may be used after Close.
type Reply struct {
	response *fasthttp.Response
	done     func()
}

// NewReply returns a reply that the gateway made itself.
func NewReply(status int, contentType string, body []byte) *Reply {
	reply := &Reply{response: fasthttp.AcquireResponse()}
	reply.response.SetStatusCode(status)
	reply.response.Header.SetContentType(contentType)
	reply.SetBody(body)
	return reply
}

// settle leaves only a successful download streaming, and decompresses the rest.
func (r *Reply) settle() error {
	r.response.Header.SetNoDefaultContentType(true)
	if r.response.IsBodyStream() && r.Status() == fasthttp.StatusOK {
		if r.Length() > MaxFile {
			return errDownloadTooLarge
		}
		return nil
	}
	if r.response.IsBodyStream() {
		body, err := io.ReadAll(&capped{Reader: r.response.BodyStream(), left: MaxReply, tooLarge: fasthttp.ErrBodyTooLarge})
		if err != nil {
			return err
		}
		r.SetBody(body)
	}
	if len(r.response.Header.ContentEncoding()) > 0 && len(r.Body()) > 0 {
		body, err := r.response.BodyUncompressedWithLimit(MaxReply)
		if err != nil {
			return err
		}
		r.SetBody(body)
		r.response.Header.Del("Content-Encoding")
	}
	return nil
}

// Status returns the HTTP status.
func (r *Reply) Status() int { return r.response.StatusCode() }

// Header returns one header's value.
func (r *Reply) Header(name string) []byte { return r.response.Header.Peek(name) }

// ContentType returns the Content-Type header.
func (r *Reply) ContentType() []byte { return r.response.Header.ContentType() }

// Streaming reports whether the reply is a download, to be read as an
// [io.ReadCloser] and not with Body.
func (r *Reply) Streaming() bool { return r.response.IsBodyStream() }

// Body returns the whole body.
func (r *Reply) Body() []byte { return r.response.Body() }

// SetBody replaces the body, and keeps the slice.
func (r *Reply) SetBody(body []byte) { r.response.SetBodyRaw(body) }

// Length returns the size of the body, or -1 for a download of unknown size.
func (r *Reply) Length() int {
	if r.Streaming() {
		return max(r.response.Header.ContentLength(), -1)
	}
	return len(r.Body())
}

// Stream returns a download's bytes. Closing it closes the reply.
func (r *Reply) Stream() io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{&capped{Reader: r.response.BodyStream(), left: MaxFile, tooLarge: errDownloadTooLarge}, r}
}

// Close frees the reply. It may be called again, or on nil.
func (r *Reply) Close() error {
	if r == nil || r.response == nil {
		return nil
	}
	fasthttp.ReleaseResponse(r.response)
	if r.response = nil; r.done != nil {
		r.done()
	}
	return nil
}

// capped fails a stream that runs past its limit, where [io.LimitReader] would
// end it as if it were whole.
type capped struct {
	io.Reader
	left     int
	tooLarge error
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if c.left -= n; c.left < 0 {
		return 0, c.tooLarge
	}
	return n, err
}
