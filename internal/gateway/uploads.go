package gateway

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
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
		hash := sha256.New()
		// A form's boundary is random each time, so only its parts count.
		if _, parameters, _ := mime.ParseMediaType(upload.ContentType); parameters["boundary"] != "" {
			form := multipart.NewReader(passing, parameters["boundary"])
			for part, err := form.NextRawPart(); err == nil; part, err = form.NextRawPart() {
				size, _ := io.Copy(hash, part)
				fmt.Fprintf(hash, "%q %q %d", part.FormName(), part.FileName(), size)
			}
		}
		_, _ = io.Copy(hash, passing)
		digest <- hex.EncodeToString(hash.Sum(nil))
	}()
	return sync.OnceValue(func() string {
		_ = copied.Close()
		return <-digest
	})
}
