package admin

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/edge"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// readBody is stricter than huma, and names the cause of each refusal: a slip in a body could give a stronger key.
func readBody(body io.Reader, into any) error {
	data, err := io.ReadAll(body)
	if err != nil {
		return fault.New(fault.PayloadTooLarge, "The body broke off, or is over the limit of %d MiB.", edge.MaxBody>>20)
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if len(data) == 0 {
		return nil
	}
	err = json.Unmarshal(data, into, json.RejectUnknownMembers(true))
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case err == nil:
		var fields map[string]jsontext.Value
		_ = json.Unmarshal(data, &fields)
		for name, value := range fields { // a null creator, say, is a caller's slip that would give a stronger key
			if value.Kind() == 'n' {
				return fault.New(fault.InvalidRequest, "%s cannot be null; leave it out for none.", name)
			}
		}
		return nil
	case !ok:
		return fault.New(fault.InvalidRequest, "The body is not acceptable JSON: %s.", schema.Explain(err))
	case mismatch.Err != nil:
		return fault.New(fault.InvalidRequest, "The body's %.120q: %.200s.", mismatch.JSONPointer, mismatch.Err)
	}
	return fault.New(fault.InvalidRequest, "The body's %.120q has the wrong type.", mismatch.JSONPointer)
}
