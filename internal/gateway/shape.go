package gateway

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// Form is what the body of a success turned out to be.
type Form uint8

// The forms. The JSON ones have been checked, so a door may splice them as they are.
const (
	Empty Form = iota
	JSONObject
	JSONObjectWithNotice
	JSONValue
	Text
	Binary
	Blocks // a handler's own MCP content blocks
)

const blocksType = "application/vnd.gatehouse.content+json"

// shape sorts the backend's reply into a success, a refusal that the caller may
// read, or a failure that the caller may not.
func (r *Result) shape(operation *plugin.Operation) error {
	var failure *fault.Error
	switch status := r.Reply.Status(); {
	case status/100 == 2 || status == http.StatusNotModified:
		var err error
		if r.Form, err = formOf(r.Reply, operation); err == nil {
			return nil
		}
		failure = backend.Uncertain(operation, fault.New(fault.BackendUnavailable, "The backend's reply is not the JSON that it should be.").Because(err))
	case status == http.StatusUnauthorized:
		failure = fault.New(fault.BackendUnavailable, "The backend does not accept the gateway's credentials. Tell the operator; your own are fine.")
	case status/100 == 4:
		if operation.Filter != nil {
			keepExplanation(r.Reply)
		}
		return refusalOf(r.Reply)
	case status == http.StatusServiceUnavailable:
		failure = backend.Uncertain(operation, fault.New(fault.BackendUnavailable, "The backend is unavailable."))
		failure.Status, failure.RetryAfter = status, retryAfter(r.Reply)
	default:
		failure = backend.Uncertain(operation, fault.New(fault.BackendUnavailable, "The backend failed, with status %d.", status))
	}
	failure.Cause = cmp.Or(failure.Cause, fmt.Errorf("backend status %d", r.Reply.Status()))
	r.Close()
	return failure
}

func formOf(reply *backend.Reply, operation *plugin.Operation) (Form, error) {
	if reply.Streaming() || operation.Download {
		return Binary, nil
	}
	body := bytes.TrimSpace(reply.Body())
	switch {
	case len(body) == 0:
		return Empty, nil
	case operation.Handler != nil && string(reply.ContentType()) == blocksType:
		return Blocks, nil
	case operation.Filter != nil:
		filtered, err := operation.Filter.Apply(body)
		if err != nil {
			return Empty, errors.New("the reply's fields cannot be filtered") // the cause may quote them
		}
		reply.SetBody(filtered)
		return jsonForm(bytes.TrimSpace(filtered))
	case operation.Access != plugin.Read && bytes.HasPrefix(reply.ContentType(), []byte("text/plain")) && body[0] != '{' && body[0] != '[' && utf8.Valid(body):
		return Text, nil // whatever its document promised, the write is done
	case operation.ReturnsJSON || schema.IsJSON(string(reply.ContentType())):
		return jsonForm(body)
	case utf8.Valid(body) && bytes.IndexByte(body, 0) < 0:
		return Text, nil
	}
	return Binary, nil
}

// trim takes out of a JSON success what a model does not need.
func (r *Result) trim(filter *plugin.Filter) error {
	if r.whole || r.Form != JSONObject && r.Form != JSONObjectWithNotice && r.Form != JSONValue {
		return nil
	}
	trimmed, err := filter.Apply(r.Reply.Body())
	if err != nil {
		return err
	}
	r.Reply.SetBody(trimmed)
	r.Form, err = jsonForm(trimmed)
	return err
}

var lenient = jsontext.AllowDuplicateNames(true)

// jsonForm checks the whole body in one pass, and decodes none of it.
func jsonForm(body []byte) (form Form, _ error) {
	err := schema.WithDecoder(body, func(decoder *jsontext.Decoder) error {
		if form = JSONValue; body[0] != '{' {
			_, err := decoder.ReadValue()
			return err
		}
		form = JSONObject
		_, err := decoder.ReadToken()
		for err == nil && decoder.PeekKind() != '}' {
			var name jsontext.Value
			if name, err = decoder.ReadValue(); err == nil {
				if string(name) == `"`+plugin.NoticeKey+`"` {
					form = JSONObjectWithNotice
				}
				_, err = decoder.ReadValue()
			}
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
