// Package fingerprint says when a request that repeats an idempotency key is the
// same as the first. The gateway and the services that keep their own keys share it.
package fingerprint

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"mime"
	"mime/multipart"
	"strings"
	"sync"
)

// Of returns a hash of the parts that no other list of parts has.
func Of(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Stream hashes a body while the returned reader reads it. Sum ends the hashing
// and gives the hash, which for a multipart form is that of [Form].
func Stream(body io.Reader, contentType string) (_ io.Reader, sum func() string) {
	passing, copied := io.Pipe()
	digest := make(chan string, 1)
	go func() {
		whole := sha256.New()
		sum, isForm := Form(io.TeeReader(passing, whole), contentType, io.Discard)
		_, _ = io.Copy(whole, passing)
		if !isForm {
			sum = whole.Sum(nil)
		}
		digest <- hex.EncodeToString(sum)
	}()
	return io.TeeReader(body, copied), sync.OnceValue(func() string {
		_ = copied.Close()
		return <-digest
	})
}

// maxPartHead bounds what is held of a form while a part's headers are read.
const maxPartHead = 16 << 10

// Form hashes the parts of a multipart form, since its boundary is random
// each time. It reports false for anything but a sound form. The parts' own
// content types are not in the hash, but are written to types.
func Form(body io.Reader, contentType string, types io.Writer) (_ []byte, isForm bool) {
	kind, parameters, _ := mime.ParseMediaType(contentType)
	if !strings.HasPrefix(kind, "multipart/") || parameters["boundary"] == "" {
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
		fmt.Fprintf(types, "%q", part.Header.Get("Content-Type"))
	}
}
