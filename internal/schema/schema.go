// Package schema owns an operation's arguments: reading them from JSON without
// losing a digit, forgiving the slips that models make, and validating them.
package schema

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/pb33f/jsonschema/v6"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

// Arguments are the arguments of one call, as [Decode] gives them.
type Arguments = map[string]any

// Schema is a compiled JSON Schema (2020-12, without references) of an object.
type Schema struct {
	// JSON is the schema as it is published.
	JSON jsontext.Value

	compiled *jsonschema.Schema
	shape    *Shape
}

// Compile prepares a schema, given as decoded JSON.
func Compile(document map[string]any) (*Schema, error) {
	var published bytes.Buffer
	if err := Encode(&published, document); err != nil {
		return nil, err
	}
	resource, err := jsonschema.UnmarshalJSON(bytes.NewReader(published.Bytes()))
	if err != nil {
		return nil, err
	}
	const name = "urn:arguments"
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(name, resource); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(name)
	if err != nil {
		return nil, err
	}
	shape := shapeOf(compiled)
	memoize(compiled)
	return &Schema{JSON: bytes.TrimSpace(published.Bytes()), compiled: compiled, shape: shape}, nil
}

// Shape returns the types that the schema allows, at every depth.
func (s *Schema) Shape() *Shape { return s.shape }

// Check mends the arguments in place, then validates them. Its error names
// each field at fault.
func (s *Schema) Check(arguments Arguments) error {
	s.shape.mend(arguments)
	if err := s.compiled.Validate(arguments); err != nil {
		return s.invalid(err)
	}
	return nil
}

// Problem is one reason why arguments are not valid.
type Problem struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

// Invalid returns the error that refuses arguments for these problems.
func Invalid(problems ...Problem) *fault.Error {
	var sentences []string
	for _, problem := range problems {
		sentences = append(sentences, strings.TrimPrefix(problem.Path+": "+problem.Message, ": "))
	}
	return fault.New(fault.InvalidRequest, "Invalid arguments. %s.", strings.Join(sentences, "; ")).With("errors", problems)
}

// Text returns a string, number or boolean as a URL or header carries it, and
// anything else as JSON.
func Text(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return string(value)
	case bool:
		return strconv.FormatBool(value)
	}
	return JSON(value)
}

// JSON returns a decoded value as JSON text.
func JSON(value any) string {
	var text strings.Builder
	_ = Encode(&text, value) // decoded JSON always encodes
	return strings.TrimSpace(text.String())
}

func sortedNames[V any](named map[string]V) string {
	return strings.Join(slices.Sorted(maps.Keys(named)), ", ")
}
