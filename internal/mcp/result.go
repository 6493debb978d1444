package mcp

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
)

// appendSuccess writes a result, less its last brace: the structured content,
// then a text block of the notice, a newline and that same JSON.
func (d *Door) appendSuccess(out []byte, result *backend.Result) []byte {
	body := result.Body
	if result.Form == backend.Blocks {
		return append(append(out, `{"content":`...), bytes.TrimSpace(body)...)
	}
	out = append(out, `{"structuredContent":`...)
	start := len(out)
	out = d.appendStructured(out, result)
	structured := out[start:]

	out = append(append(out, `,"content":[{"type":"text","text":`...), d.encoded.noticeLine...)
	return append(appendEscaped(out, structured), `"}]`...)
}

// appendStructured writes an object that holds the notice. The pipeline has
// checked the JSON, so its bytes are spliced as they are.
func (d *Door) appendStructured(out []byte, result *backend.Result) []byte {
	body := bytes.TrimSpace(result.Body)
	if result.Form == backend.JSONObjectWithNotice {
		return append(out, body...)
	}
	out = append(append(out, '{'), d.encoded.noticeField...)
	if result.Form == backend.JSONObject {
		if fields := bytes.TrimSpace(body[1:]); len(fields) > 1 {
			return append(append(out, ','), fields...)
		}
		return append(out, '}')
	}
	out = append(out, `,"result":`...)
	switch result.Form {
	case backend.JSONValue:
		out = append(out, body...)
	case backend.Text:
		out = appendQuote(out, result.Body)
	case backend.Binary:
		out = appendQuote(out,
			fmt.Sprintf("The reply is %d bytes of %.100s, which cannot be shown here.", result.Size(), result.ContentType))
	default:
		out = appendQuote(out, fmt.Sprintf("Done. The backend answered %d with no content.", result.StatusCode()))
	}
	return append(out, '}')
}

// appendQuote writes a JSON string. Invalid UTF-8 becomes U+FFFD.
func appendQuote[Text ~string | ~[]byte](out []byte, text Text) []byte {
	out, _ = jsontext.AppendQuote(out, text)
	return out
}
