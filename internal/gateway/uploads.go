package gateway

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"mime"
	"mime/multipart"
	"sync"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
)

// digestUpload hashes an upload as it streams by. The function that it returns
// ends the hashing and gives the digest, which is "" without an upload.
func digestUpload(upload *backend.Upload) func() string {
	if upload == nil {
		return func() string { return "" }
	}
	passing, copied := io.Pipe()
	upload.Body = io.TeeReader(upload.Body, copied)
	digest := make(chan string, 1)
	go func() {
		whole := sha256.New()
		sum, isForm := digestForm(io.TeeReader(passing, whole), upload.ContentType)
		_, _ = io.Copy(whole, passing)
		if !isForm {
			sum = whole.Sum(nil)
		}
		digest <- hex.EncodeToString(sum)
	}()
	return sync.OnceValue(func() string {
		_ = copied.Close()
		return <-digest
	})
}

// maxPartHead bounds what is held of a form while a part's headers are read.
const maxPartHead = 16 << 10

// digestForm hashes the parts of a multipart form, since its boundary is random
// each time. It reports false for anything but a sound form.
func digestForm(body io.Reader, contentType string) (_ []byte, isForm bool) {
	_, parameters, _ := mime.ParseMediaType(contentType)
	if parameters["boundary"] == "" {
		return nil, false
	}
	hash, limited := sha256.New(), &io.LimitedReader{R: body}
	form := multipart.NewReader(limited, parameters["boundary"])
	for {
		limited.N = maxPartHead
		part, err := form.NextRawPart()
		if err != nil {
			return hash.Sum(nil), err == io.EOF && limited.N > 0 // a wrapped one is a form that broke off
		}
		limited.N = math.MaxInt64
		size, _ := io.Copy(hash, part) // the next part fails too
		fmt.Fprintf(hash, "%q %q %d", part.FormName(), part.FileName(), size)
	}
}
