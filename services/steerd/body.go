package steerd

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

// A record's struct is its only description: what a create or an update accepts,
// and how it applies, both follow from it. A pointer is optional, and a slice may
// be empty; null clears either.

func (f field) list() bool      { return f.Type.Kind() == reflect.Slice }
func (f field) clearable() bool { return f.list() || f.Type.Kind() == reflect.Pointer }

// requestBody describes the body of a create or an update.
func requestBody(registry huma.Registry, fields []field, creating bool) *huma.RequestBody {
	body := &huma.Schema{Type: huma.TypeObject, AdditionalProperties: false, Properties: map[string]*huma.Schema{}}
	for _, f := range fields {
		property := huma.SchemaFromField(registry, f.StructField, "")
		if property.ReadOnly || creating && f.Tag.Get("updateOnly") != "" {
			continue
		}
		// On a create there is nothing to clear, and null is as good as absent.
		property.Nullable = f.clearable() && !creating
		if !creating {
			property.Default = nil
		} else if !f.clearable() && property.Default == nil && f.Tag.Get("required") != "false" {
			body.Required = append(body.Required, f.name)
		}
		body.Properties[f.name] = property
	}
	return &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"application/json": {Schema: body}}}
}

// fieldValues is a JSON object that is a record, or a part of one.
type fieldValues map[string]json.RawMessage

func (v fieldValues) names() []string { return slices.Collect(maps.Keys(v)) }

// overlay returns a new record: before, or the defaults if it is nil, with the
// fields of the validated JSON object sent.
func overlay[T any](fields []field, before *T, sent fieldValues) (*T, error) {
	after := new(T)
	if before != nil {
		*after = *before
	}
	for _, f := range fields {
		value, given := sent[f.name]
		null := string(value) == "null"
		switch {
		case before != nil && !given:
			continue
		case before != nil && null && !f.clearable():
			return nil, chassis.Invalidf(f.name, "cannot be cleared; leave it out to keep its value")
		case !given || null:
			value = f.initial()
		}
		// Decoding into a new value leaves alone whatever before points to.
		target := reflect.New(f.Type)
		if err := json.Unmarshal(value, target.Interface()); err != nil {
			return nil, chassis.Invalidf(f.name, "is not written as expected; give whole numbers as plain digits")
		}
		if f.Tag.Get("filled") != "" {
			if err := checkFilled(f.name, target.Elem().String()); err != nil {
				return nil, err
			}
		}
		reflect.ValueOf(after).Elem().FieldByIndex(f.Index).Set(target.Elem())
	}
	return after, nil
}

func checkFilled(path, text string) error {
	if strings.Trim(text, " \t\n\f\r") == "" {
		return chassis.Invalidf(path, "must be more than spaces")
	}
	return nil
}

// initial is the JSON of a field that has not been given a value.
func (f field) initial() json.RawMessage {
	text := f.Tag.Get("default")
	switch {
	case f.list():
		text = "[]"
	case text == "":
		text = "null"
	case f.Type.Kind() == reflect.String:
		text = strconv.Quote(text)
	}
	return json.RawMessage(text)
}
