package schema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/tree"
)

// Omitted is a keyword that marks a property which does not travel in the direction at hand.
const Omitted = "x-omitted"

// Publish finishes a schema in place, into the form that every client takes.
func Publish(s tree.Object) tree.Object {
	listConstants(s)
	if s["nullable"] == true {
		allowNull(s)
	}
	delete(s, "nullable")
	delete(s, Omitted)
	if formatAddsNothing(s) {
		delete(s, "format")
	}
	if s["items"] == nil && slices.Contains(Types(s), "array") {
		s["items"] = object{}
	}
	properties, awkward := tree.As[object](s["properties"]), tree.As[object](s["patternProperties"])
	needed := slices.DeleteFunc(Required(s), func(name string) bool {
		return tree.As[object](properties[name])[Omitted] == true ||
			properties[name] == nil && awkward == nil && s["additionalProperties"] == false
	})
	if tree.As[[]any](s["required"]) != nil {
		SetRequired(s, needed)
	}
	for name, property := range properties {
		switch {
		case tree.As[object](property)[Omitted] == true:
			delete(properties, name)
		case !SafeName(name): // a pattern says the same, and clients refuse no pattern
			awkward = tree.Overlay(awkward, object{"^" + regexp.QuoteMeta(name) + "$": property}, "")
			s["patternProperties"] = awkward
			delete(properties, name)
		}
	}
	for _, part := range Parts(s) {
		if part, ok := part.(object); ok {
			Publish(part)
		}
	}
	return s
}

// formatAddsNothing reports whether a number's format is the widest of its type.
// A string's is kept, since it says what the string holds.
func formatAddsNothing(s object) bool {
	widest := map[string]string{"int64": "integer", "double": "number"}[tree.As[string](s["format"])]
	return slices.Contains(Types(s), widest) && !slices.Contains(Types(s), "string")
}

// listConstants turns variants that are only named constants into an enum, which is far shorter.
func listConstants(s object) {
	var values []any
	var meanings []string
	for _, variant := range Variants(s) {
		value, isConstant := variant["const"]
		if !isConstant || len(tree.Overlay(nil, variant, "description")) > 1 {
			return
		}
		values = append(values, value)
		meaning := tree.As[string](variant["description"])
		if meaning != "" && (s["enum"] == nil || slices.Contains(Strings(s["enum"]), Text(value))) {
			meanings = append(meanings, Text(value)+": "+strings.TrimSuffix(meaning, "."))
		}
	}
	if values == nil {
		return
	}
	delete(s, "anyOf")
	if s["enum"] != nil {
		values = common(values, tree.As[[]any](s["enum"]))
	}
	s["enum"] = values
	if meanings != nil {
		s["description"] = Prose(Sentences(tree.As[string](s["description"]), strings.Join(meanings, "; ")))
	}
}

func allowNull(s object) {
	if names := Types(s); len(names) > 0 && !slices.Contains(names, "null") {
		SetTypes(s, append(names, "null"))
	}
	if value, ok := s["const"]; ok {
		s["enum"] = []any{value}
		delete(s, "const")
	}
	if choices := tree.As[[]any](s["enum"]); choices != nil && !slices.Contains(choices, nil) {
		s["enum"] = append(slices.Clip(choices), nil)
	}
	if choices := Variants(s); choices != nil && !slices.ContainsFunc(choices, IsNull) {
		s["anyOf"] = tree.List(append(choices, object{"type": "null"}))
	}
}

// Loosen takes out what clients would check differently, or refuse a newer backend for.
func Loosen(s tree.Object) tree.Object {
	delete(s, "format")
	delete(s, "pattern")
	if s["additionalProperties"] == false {
		delete(s, "additionalProperties")
	}
	for _, part := range Parts(s) {
		Loosen(tree.As[object](part))
	}
	return s
}
