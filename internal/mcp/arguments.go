package mcp

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// arguments are read in the same pass as their message. What is wrong with
// them is the tool's error, not the protocol's, so it waits for the call.
type arguments struct {
	value   any
	problem error
}

func (a *arguments) UnmarshalJSONFrom(decoder *jsontext.Decoder) (err error) {
	a.value, a.problem, err = schema.Next(decoder)
	return err
}

func (a arguments) object() (schema.Arguments, error) {
	if a.value == nil && a.problem == nil {
		return schema.Arguments{}, nil
	}
	if text, isText := a.value.(string); isText { // some models send the object as a string
		a.value, a.problem = schema.Decode([]byte(text))
	}
	if a.problem != nil {
		return nil, schema.Invalid(schema.Problem{Path: "arguments", Message: schema.Explain(a.problem)})
	}
	object, ok := a.value.(schema.Arguments)
	if !ok {
		return nil, schema.Invalid(schema.Problem{Path: "arguments", Message: "must be an object"})
	}
	return object, nil
}
