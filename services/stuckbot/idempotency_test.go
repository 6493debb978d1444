package stuckbot

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/textproto"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARetriedFormIsOneUploadWhateverItsBoundary(t *testing.T) {
	w := newWorld(t)
	path := create(w.creator)
	post := func(query, filename, mime, content string) *response {
		var body bytes.Buffer
		form := multipart.NewWriter(&body) // with a random boundary
		part, err := form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition("file", filename)}, "Content-Type": {mime},
		})
		require.NoError(t, err)
		fmt.Fprint(part, content)
		require.NoError(t, form.Close())
		keyed := w.creator.WithHeader("Idempotency-Key", "file").WithHeader("Content-Type", form.FormDataContentType())
		return keyed.Post(path+"/attachments"+query, body.Bytes())
	}
	first := post("", "a.txt", "text/plain", "bytes").Is(201)
	retry := post("", "a.txt", "text/plain", "bytes").Is(201)
	require.Equal(t, first.Body, retry.Body)
	require.Equal(t, "true", retry.Header.Get("Idempotent-Replayed"))

	post("", "a.txt", "text/plain", "other").Fails(422, "idempotency_key_reused")
	post("", "b.txt", "text/plain", "bytes").Fails(422, "idempotency_key_reused")
	post("", "a.txt", "text/html", "bytes").Fails(422, "idempotency_key_reused")
	post("?restricted=true", "a.txt", "text/plain", "bytes").Fails(422, "idempotency_key_reused")
	require.Len(t, at(w.creator.Get(path), "ticket.attachments"), 1)

	broken := w.creator.WithHeader("Idempotency-Key", "broken").WithHeader("Content-Type", "multipart/form-data; boundary=b")
	broken.Post(path+"/attachments", []byte("no form")).Fails(422, "invalid_request")
	broken.Post(path+"/attachments", []byte("nor this")).Fails(422, "idempotency_key_reused")
}
