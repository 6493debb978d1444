// Package transform checks a backend's success, and takes out of it what the
// plugin's filters say. It decodes nothing, so numbers keep their digits.
package transform

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// Check sets the result's form, and takes out the fields that callers may not see.
func Check(result *backend.Result, operation *plugin.Operation) (err error) {
	if result.Form, err = formOf(result, operation); err != nil {
		failure := fault.New(fault.BackendUnavailable, "The backend's reply is not the JSON that it should be.")
		return backend.Uncertain(operation, failure.Because(err))
	}
	return nil
}

// ForModel takes out of a checked result what a model does not need.
func ForModel(result *backend.Result, operation *plugin.Operation) (err error) {
	if operation.MCPFilter != nil && result.Form >= backend.JSONValue {
		result.Form, err = filter(result, operation.MCPFilter)
	}
	return err
}

func formOf(result *backend.Result, operation *plugin.Operation) (backend.Form, error) {
	body := bytes.TrimSpace(result.Body)
	switch {
	case result.Stream != nil || operation.Download:
		return backend.Binary, nil
	case len(body) == 0:
		return backend.Empty, nil
	case result.ContentType == backend.BlocksType:
		_, err := jsonForm(body)
		return backend.Blocks, err
	case operation.Filter != nil:
		return filter(result, operation.Filter)
	case operation.Access != plugin.Read && isPlainText(result.ContentType, body):
		return backend.Text, nil // whatever its document promised, the write is done
	case operation.ReturnsJSON || schema.IsJSON(result.ContentType):
		return jsonForm(body)
	case utf8.Valid(body) && bytes.IndexByte(body, 0) < 0:
		return backend.Text, nil
	}
	return backend.Binary, nil
}

func isPlainText(contentType string, body []byte) bool {
	return strings.HasPrefix(contentType, plugin.TextType) && body[0] != '{' && body[0] != '[' && utf8.Valid(body)
}

func filter(result *backend.Result, fields *plugin.Filter) (_ backend.Form, err error) {
	if result.Body, err = fields.Apply(bytes.TrimSpace(result.Body)); err != nil {
		return backend.Unchecked, errors.New("the reply's fields cannot be filtered") // the cause may quote them
	}
	return jsonForm(result.Body)
}

var lenient = jsontext.AllowDuplicateNames(true)

// jsonForm checks the whole body in one pass.
func jsonForm(body []byte) (backend.Form, error) {
	form := backend.JSONValue
	err := schema.WithDecoder(body, func(decoder *jsontext.Decoder) error {
		if body[0] != '{' {
			_, err := decoder.ReadValue()
			return err
		}
		form = backend.JSONObject
		_, err := decoder.ReadToken()
		for err == nil && decoder.PeekKind() != '}' {
			var name jsontext.Value
			if name, err = decoder.ReadValue(); err != nil {
				return err
			}
			if string(name) == `"`+plugin.NoticeKey+`"` {
				form = backend.JSONObjectWithNotice
			}
			_, err = decoder.ReadValue()
		}
		if err == nil {
			_, err = decoder.ReadToken()
		}
		return err
	}, lenient)
	if err != nil {
		return form, fmt.Errorf("a reply of %d bytes is not JSON", len(body)) // the decoder's message would quote it
	}
	return form, nil
}
