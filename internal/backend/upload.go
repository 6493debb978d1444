package backend

import (
	"io"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

// maxUpload leaves room for multipart framing around the largest file.
const maxUpload = MaxFile + 64<<10

var errUploadTooLarge = fault.New(fault.PayloadTooLarge, "The upload is over the limit of %d MiB.", MaxFile>>20)

// Upload is a file on its way to the backend. Length is -1 if it is unknown.
type Upload struct {
	ContentType string
	Length      int
	Body        io.Reader
}

// Check refuses an upload that declares itself too large.
func (u *Upload) Check() error {
	if u.Length > maxUpload {
		return errUploadTooLarge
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
