package chassis

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

const (
	// MaxFile is the size of the largest upload, in bytes.
	MaxFile = 10 << 20

	maxFraming  = 64 << 10 // what a multipart body may hold besides the file
	maxFilename = 255
	octetStream = "application/octet-stream"
)

// File is an uploaded file.
type File struct {
	// Name has no folder and no control characters.
	Name string
	// ContentType is the sender's claim without its parameters or, if there was
	// none, a guess from the content.
	ContentType string
	SHA256      string // in hex
	Content     []byte
}

// Upload is embedded in the input of a POST that takes a file: either the part
// "file" of a multipart form, or the whole body with ?filename=.
type Upload struct {
	Filename string `query:"filename" doc:"The file's name. Required unless the body is a multipart form, whose file name it replaces."`

	request *http.Request
}

// Resolve is called by huma.
func (u *Upload) Resolve(ctx huma.Context) []error {
	u.request, _ = humago.Unwrap(ctx)
	return nil
}

// ReadFile reads the upload. Call it once the caller is known to be allowed,
// and outside any transaction: it lasts as long as the sender likes.
func (u *Upload) ReadFile() (*File, error) {
	if u.request.ContentLength > MaxFile+maxFraming {
		return nil, fileFailure(&http.MaxBytesError{})
	}
	u.request.Body = http.MaxBytesReader(nil, u.request.Body, MaxFile+maxFraming)
	name, claimed := u.Filename, mediaType(u.request.Header.Get("Content-Type"))
	if claimed != "multipart/form-data" {
		return readFile(u.request.Body, name, claimed)
	}
	form, err := u.request.MultipartReader()
	if err != nil {
		return nil, fileFailure(err)
	}
	var file *File
	for {
		part, err := form.NextPart()
		switch {
		case errors.Is(err, io.EOF) && file != nil:
			return file, nil
		case errors.Is(err, io.EOF):
			return nil, Invalidf("file", `the form has no part named "file"`)
		case err != nil:
			return nil, fileFailure(err)
		case part.FormName() != "file" || file != nil:
			return nil, Invalidf("file", `the form must have one part, named "file"; send other values in the query string`)
		}
		if file, err = readFile(part, cmp.Or(name, part.FileName()), mediaType(part.Header.Get("Content-Type"))); err != nil {
			return nil, err
		}
	}
}

func readFile(source io.ReadCloser, name, claimed string) (*File, error) {
	name = strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, name[strings.LastIndexAny(name, `/\`)+1:]))
	if strings.Trim(name, ".") == "" || utf8.RuneCountInString(name) > maxFilename {
		return nil, Invalidf("filename", "give the file a name of 1 to %d characters, as ?filename= or in the form", maxFilename)
	}
	content, err := io.ReadAll(http.MaxBytesReader(nil, source, MaxFile))
	if err != nil {
		return nil, fileFailure(err)
	}
	if len(content) == 0 {
		return nil, Invalidf("file", "the file is empty")
	}
	// curl labels any body as a form unless it is told otherwise.
	if claimed == "" || claimed == octetStream || claimed == "application/x-www-form-urlencoded" {
		claimed = mediaType(http.DetectContentType(content))
	}
	sum := sha256.Sum256(content)
	return &File{Name: name, ContentType: claimed, SHA256: hex.EncodeToString(sum[:]), Content: content}, nil
}

func fileFailure(err error) error { return readFailure(err, "A file", MaxFile) }

// mediaType is the type in a Content-Type header, or "" if there is no sound one.
func mediaType(header string) string {
	kind, _, _ := mime.ParseMediaType(header)
	if len(kind) > 255 || !strings.Contains(kind, "/") {
		return ""
	}
	return kind
}

// Download is the output of an operation that answers with a file.
type Download struct{ Body func(huma.Context) }

// NewDownload sends content so that a browser saves it and never renders it,
// whatever type its uploader claimed.
func NewDownload(name string, content []byte) *Download {
	return &Download{Body: func(ctx huma.Context) {
		ctx.SetHeader("Content-Type", octetStream)
		ctx.SetHeader("Content-Length", strconv.Itoa(len(content)))
		ctx.SetHeader("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		ctx.SetHeader("Content-Security-Policy", "default-src 'none'; sandbox")
		ctx.SetStatus(http.StatusOK)
		_, _ = ctx.BodyWriter().Write(content)
	}}
}

func binary() *huma.Schema { return &huma.Schema{Type: huma.TypeString, Format: "binary"} }

func uploadBody() *huma.RequestBody {
	form := &huma.Schema{Type: huma.TypeObject, Required: []string{"file"}, Properties: map[string]*huma.Schema{"file": binary()}}
	return &huma.RequestBody{
		Description: "A file of at most 10 MiB.", Required: true,
		Content: map[string]*huma.MediaType{"multipart/form-data": {Schema: form}, octetStream: {Schema: binary()}},
	}
}

func downloadResponses() map[string]*huma.Response {
	return map[string]*huma.Response{
		"200": {Description: "The file's bytes.", Content: map[string]*huma.MediaType{octetStream: {Schema: binary()}}},
	}
}
