package handoff

import (
	"encoding/json"
	"errors"
	"reflect"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

// Decoder reads JSON into a T after checking it against T's schema. It serves
// the values whose shape depends on another field, which a request's own schema
// has to leave open. Each fault is a [*huma.ErrorDetail] located under path.
type Decoder[T any] func(path string, data []byte) (*T, error)

// NewDecoder returns T's decoder. The options may change its schema.
func NewDecoder[T any](options ...func(*huma.Schema)) Decoder[T] {
	build := sync.OnceValues(func() (huma.Registry, *huma.Schema) {
		registry := huma.NewMapRegistry("#/", huma.DefaultSchemaNamer)
		schema := registry.Schema(reflect.TypeFor[T](), false, "")
		for _, option := range options {
			option(schema)
		}
		schema.PrecomputeMessages()
		return registry, schema
	})
	return func(path string, data []byte) (*T, error) {
		var tree any
		if err := json.Unmarshal(data, &tree); err != nil {
			return nil, &huma.ErrorDetail{Location: path, Message: "expected a JSON object"}
		}
		registry, schema := build()
		var result huma.ValidateResult
		huma.Validate(registry, schema, huma.NewPathBuffer([]byte(path), len(path)), huma.ModeWriteToServer, tree, &result)
		if len(result.Errors) > 0 {
			return nil, errors.Join(result.Errors...)
		}
		value := new(T)
		if err := json.Unmarshal(data, value); err != nil {
			return nil, &huma.ErrorDetail{Location: path, Message: "a whole number is too large or has a decimal point"}
		}
		return value, nil
	}
}

var (
	// Decode reads a whole package.
	Decode = NewDecoder[Package]()
	// DecodePartial reads a package of which any field may be missing.
	DecodePartial = NewDecoder[Package](func(schema *huma.Schema) {
		*schema = huma.Schema{Type: schema.Type, Properties: schema.Properties, AdditionalProperties: false}
	})
)
