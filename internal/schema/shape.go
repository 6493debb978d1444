package schema

import (
	"encoding/json"
	"strings"

	"github.com/pb33f/jsonschema/v6"
)

// Kinds is a set of JSON types.
type Kinds uint8

// The JSON types. An integer is a Number.
const (
	Null Kinds = 1 << iota
	Boolean
	Number
	String
	Array
	Object
	anyKind = Null | Boolean | Number | String | Array | Object
)

var kindsByName = map[string]Kinds{
	"null": Null, "boolean": Boolean, "number": Number, "integer": Number, "string": String, "array": Array, "object": Object,
}

// Shape is what a schema says of types, with all its variants taken together.
// A nil Shape says nothing.
type Shape struct {
	Kinds      Kinds
	Properties map[string]*Shape
	// Elements is the shape of an array's items, or of an object's other properties.
	Elements *Shape
}

// shapeOf returns the shape of a value that matches any of the schemas.
func shapeOf(schemas ...*jsonschema.Schema) *Shape {
	if len(schemas) == 0 {
		return nil
	}
	shape := &Shape{}
	properties := map[string][]*jsonschema.Schema{}
	var elements []*jsonschema.Schema
	var visit func(*jsonschema.Schema) Kinds
	visit = func(s *jsonschema.Schema) Kinds {
		for name, property := range s.Properties {
			properties[name] = append(properties[name], property)
		}
		if other, ok := s.AdditionalProperties.(*jsonschema.Schema); ok {
			elements = append(elements, other)
		}
		if s.Items2020 != nil {
			elements = append(elements, s.Items2020)
		}
		kinds := ownKinds(s)
		for _, variants := range [][]*jsonschema.Schema{s.AnyOf, s.OneOf} {
			var union Kinds
			for _, variant := range variants {
				union |= visit(variant)
			}
			if len(variants) > 0 {
				kinds &= union
			}
		}
		return kinds
	}
	for _, s := range schemas {
		shape.Kinds |= visit(s)
	}
	if len(properties) > 0 {
		shape.Properties = make(map[string]*Shape, len(properties))
	}
	for name, variants := range properties {
		shape.Properties[name] = shapeOf(variants...)
	}
	shape.Elements = shapeOf(elements...)
	return shape
}

func ownKinds(s *jsonschema.Schema) Kinds {
	var kinds Kinds
	switch {
	case s.Const != nil:
		return kindOf(*s.Const)
	case s.Enum != nil:
		for _, value := range s.Enum.Values {
			kinds |= kindOf(value)
		}
	case s.Types != nil:
		for _, name := range s.Types.ToStrings() {
			kinds |= kindsByName[name]
		}
	default:
		return anyKind
	}
	return kinds
}

func kindOf(value any) Kinds {
	switch value.(type) {
	case bool:
		return Boolean
	case json.Number:
		return Number
	case string:
		return String
	case []any:
		return Array
	case map[string]any:
		return Object
	}
	return Null
}

// mend undoes two habits of models: null for a field that cannot be null, and a
// number, boolean, array or object written as a string where no string fits.
func (s *Shape) mend(value any) any {
	if s == nil {
		return value
	}
	if text, ok := value.(string); ok && s.Kinds&String == 0 {
		if parsed, err := Decode([]byte(strings.TrimSpace(text))); err == nil && kindOf(parsed)&s.Kinds&^Null != 0 {
			value = parsed
		}
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = s.Elements.mend(item)
		}
	case map[string]any:
		for name, field := range value {
			switch shape := s.Properties[name]; {
			case shape == nil:
				value[name] = s.Elements.mend(field)
			case field == nil && shape.Kinds&Null == 0:
				delete(value, name)
			default:
				value[name] = shape.mend(field)
			}
		}
	}
	return value
}
