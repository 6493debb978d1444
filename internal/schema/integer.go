package schema

import (
	"slices"

	"github.com/pb33f/jsonschema/v6"
)

// Fractional reports whether a number at the path may have a fraction. A step
// is a property's name, or "" for the elements of a list or a map.
func (s *Schema) Fractional(path []string) bool { return fractional(s.compiled, path) }

func fractional(s *jsonschema.Schema, path []string) bool {
	s = written(s)
	if s == nil {
		return false
	}
	if slices.ContainsFunc(slices.Concat(s.AnyOf, s.OneOf), func(variant *jsonschema.Schema) bool { return fractional(variant, path) }) {
		return true
	}
	if len(path) == 0 {
		return s.Types == nil && len(s.AnyOf)+len(s.OneOf) == 0 || s.Types != nil && slices.Contains(s.Types.ToStrings(), "number")
	}
	other, _ := s.AdditionalProperties.(*jsonschema.Schema)
	if path[0] == "" {
		return fractional(s.Items2020, path[1:]) || fractional(other, path[1:])
	}
	return fractional(s.Properties[path[0]], path[1:])
}
