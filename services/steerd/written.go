package steerd

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"
)

// written is the answer to a write. It is the record for a caller who may read
// it, and for any other only the id and the fields that were sent.
type written[T any] struct{ json.RawMessage }

func (written[T]) Schema(registry huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{
		registry.Schema(reflect.TypeFor[T](), true, ""),
		{
			Type: huma.TypeObject, Required: []string{"id"}, AdditionalProperties: true,
			Properties:  map[string]*huma.Schema{"id": {Type: huma.TypeString}},
			Description: "Without the read scope: the id, and the fields that were sent.",
		},
	}}
}

// change makes one record's change inside [write], and answers with what the
// caller may see of it. Every write that answers with a record goes through here.
func (r *resource[T, F]) change(s *session, sent []string, apply func(*session) (*T, error)) (*written[T], error) {
	return write(s, func(s *session) (*written[T], error) {
		row, err := apply(s)
		if err != nil {
			return nil, err
		}
		if !r.readableBy(s) {
			return onlyFields(row, append([]string{"id"}, sent...))
		}
		if err := r.addNames(s, row); err != nil {
			return nil, err
		}
		whole, err := json.Marshal(row)
		return &written[T]{whole}, err
	})
}

func onlyFields[T any](row *T, names []string) (*written[T], error) {
	whole, err := json.Marshal(row)
	if err != nil {
		return nil, err
	}
	var values fieldValues
	if err := json.Unmarshal(whole, &values); err != nil {
		return nil, err
	}
	maps.DeleteFunc(values, func(name string, _ json.RawMessage) bool { return !slices.Contains(names, name) })
	part, err := json.Marshal(values)
	return &written[T]{part}, err
}
