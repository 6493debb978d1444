package chassis

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxBody is the size of the largest JSON body, in bytes.
	MaxBody = 1 << 20

	maxDepth    = 64
	notStorable = "must be UTF-8 text without NUL characters"
)

// storable reports whether PostgreSQL can hold text.
func storable(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

func checkURL(address *url.URL) error {
	if !storable(address.Path) {
		return Invalidf("", "the path %s", notStorable)
	}
	query, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return Invalidf("", "the query string is malformed: %v", err)
	}
	for name, values := range query {
		if !storable(strings.Join(values, " ")) {
			return Invalidf(name, notStorable)
		}
	}
	return nil
}

// checkBody hands huma a JSON body only once it is known to be sound.
func (a *API) checkBody(ctx huma.Context) error {
	if declared := ctx.Operation().RequestBody; declared == nil || declared.Content["application/json"] == nil {
		return nil
	}
	r, _ := humago.Unwrap(ctx)
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, MaxBody))
	if err != nil {
		return readFailure(err, "A JSON body", MaxBody)
	}
	if len(body) > 0 {
		kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
		if kind != "application/json" && (!strings.HasPrefix(kind, "application/") || !strings.HasSuffix(kind, "+json")) {
			return UnsupportedMedia.Errorf("Send the body as Content-Type: application/json.")
		}
		if body, err = cleanJSON(body, a.config.Strip); err != nil {
			return err
		}
	}
	r.Header.Set("Content-Type", "application/json")
	r.Body = io.NopCloser(bytes.NewReader(body))
	return nil
}

func readFailure(err error, what string, limit int) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return TooLarge.Errorf("%s may be at most %d MiB.", what, limit>>20).With("max_bytes", limit)
	}
	return Invalidf("", "the body is cut short or malformed")
}

// cleanJSON checks that data is one JSON value with no duplicate names and no
// NUL. It drops a byte-order mark and the characters that strip picks, and
// writes 5.0 as 5, which JSON Schema takes for an integer and Go does not.
func cleanJSON(data []byte, strip func(rune) bool) ([]byte, error) {
	var clean bytes.Buffer
	in := jsontext.NewDecoder(bytes.NewBuffer(bytes.TrimPrefix(data, []byte("\ufeff"))))
	out := jsontext.NewEncoder(&clean)
	for done := false; !done; done = in.StackDepth() == 0 {
		token, err := in.ReadToken()
		switch {
		case err != nil:
		case in.StackDepth() > maxDepth:
			return nil, Invalidf("", "the body is nested more than %d levels deep", maxDepth)
		case token.Kind() == '"':
			text := token.String()
			if !storable(text) {
				return nil, Invalidf(dotted(in.StackPointer()), notStorable)
			}
			if strip != nil {
				text = strings.Join(strings.FieldsFunc(text, strip), "")
			}
			err = out.WriteToken(jsontext.String(text))
		case token.Kind() == '0':
			err = out.WriteValue(jsontext.Value(strings.TrimSuffix(token.String(), ".0")))
		default:
			err = out.WriteToken(token)
		}
		if err != nil {
			return nil, Invalidf("", "the body is not valid JSON: %.200s", strings.TrimPrefix(err.Error(), "jsontext: "))
		}
	}
	if _, err := in.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, Invalidf("", "the body goes on after its JSON value")
	}
	return bytes.TrimSpace(clean.Bytes()), nil
}

// dotted writes "/a/0/b" as "a[0].b", as huma writes its paths.
func dotted(pointer jsontext.Pointer) string {
	var path strings.Builder
	for step := range pointer.Tokens() {
		if _, err := strconv.Atoi(step); err == nil {
			path.WriteString("[" + step + "]")
		} else {
			path.WriteString("." + step)
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}
