package schema

import (
	"slices"

	"github.com/gatehouse-mcp/gatehouse/internal/tree"
)

// object is a schema as decoded JSON.
type object = tree.Object

// Types returns the types that a schema names.
func Types(s tree.Object) []string { return Strings(s["type"]) }

// SetTypes is the inverse of [Types].
func SetTypes(s tree.Object, names []string) {
	if len(names) == 1 {
		s["type"] = names[0]
	} else if len(names) > 1 {
		s["type"] = tree.List(names)
	}
}

// Required returns the names that a schema requires.
func Required(s tree.Object) []string {
	return slices.Compact(slices.Sorted(slices.Values(Strings(s["required"]))))
}

// SetRequired is the inverse of [Required].
func SetRequired(s tree.Object, names []string) {
	slices.Sort(names)
	delete(s, "required")
	if len(names) > 0 {
		s["required"] = tree.List(slices.Compact(names))
	}
}

// Variants returns the schemas that a value may choose among.
func Variants(s tree.Object) []tree.Object {
	var all []object
	for _, variant := range tree.As[[]any](s["anyOf"]) {
		all = append(all, tree.As[object](variant))
	}
	return all
}

// AnyOf returns a schema for the values that any of the choices allows.
func AnyOf(choices []tree.Object) tree.Object {
	if len(choices) == 1 {
		return choices[0]
	}
	var distinct []any
	seen := map[string]bool{}
	for _, choice := range choices {
		if key := Identify(tree.Overlay(nil, choice, "description")); !seen[key] {
			distinct, seen[key] = append(distinct, choice), true
		}
	}
	if len(distinct) == 1 {
		return choices[0]
	}
	return object{"anyOf": distinct}
}

// Merge returns a schema for the values that both allow, and uses both up.
// Where they contradict each other, as real documents do, the second is meant.
func Merge(s, other tree.Object) tree.Object {
	if len(s) == 0 {
		return other
	}
	for keyword, theirs := range other {
		mine, both := s[keyword]
		switch {
		case !both:
			s[keyword] = theirs
		case keyword == "type":
			SetTypes(s, common(widened(Types(s), Types(other)), widened(Types(other), Types(s))))
		case keyword == "enum":
			s[keyword] = common(tree.As[[]any](mine), tree.As[[]any](theirs))
		case keyword == "required" || keyword == "anyOf":
			s[keyword] = append(tree.As[[]any](mine), tree.As[[]any](theirs)...)
		case keyword == "properties":
			for name, property := range tree.As[object](theirs) {
				tree.As[object](mine)[name] = Merge(tree.As[object](tree.As[object](mine)[name]), tree.As[object](property))
			}
		case tree.As[object](mine) != nil && tree.As[object](theirs) != nil && (keyword == "items" || keyword == "additionalProperties"):
			s[keyword] = Merge(tree.As[object](mine), tree.As[object](theirs))
		case !Tighter(keyword, mine, theirs):
			s[keyword] = theirs
		}
	}
	return s
}

// widened counts integers among numbers where the other side has them.
func widened(names, other []string) []string {
	if slices.Contains(names, "number") && slices.Contains(other, "integer") && !slices.Contains(names, "integer") {
		return append(names, "integer")
	}
	return names
}

// common returns the values that are in both lists or, if there are none, the second.
func common[T any](first, second []T) []T {
	known := map[string]bool{}
	for _, value := range first {
		known[Identify(value)] = true
	}
	if both := slices.DeleteFunc(slices.Clone(second), func(value T) bool { return !known[Identify(value)] }); len(both) > 0 {
		return both
	}
	return second
}

// IsObject reports whether every value that a schema allows, but null, is an object.
func IsObject(s tree.Object) bool {
	if names := Types(s); len(names) > 0 {
		return slices.Equal(slices.DeleteFunc(names, func(name string) bool { return name == "null" }), []string{"object"})
	}
	choices := slices.DeleteFunc(Variants(s), IsNull)
	return len(choices) > 0 && !slices.ContainsFunc(choices, func(choice object) bool { return !IsObject(choice) })
}

// IsNull reports whether a schema takes only null.
func IsNull(s tree.Object) bool { return slices.Equal(Types(s), []string{"null"}) }

// Flatten folds an object's variants into it: it gets the fields of all, and
// requires those that all require. It also returns what each variant requires besides.
func Flatten(s tree.Object) (_ tree.Object, alternatives [][]string) {
	choices := slices.DeleteFunc(Variants(s), IsNull)
	delete(s, "anyOf")
	if len(choices) == 0 {
		return s, nil
	}
	folded, offered, votes := object{}, map[string][]object{}, map[string]int{}
	for _, choice := range choices {
		choice, inner := Flatten(choice)
		if inner == nil {
			inner = [][]string{nil}
		}
		for name, property := range tree.As[object](choice["properties"]) {
			offered[name] = append(offered[name], tree.As[object](property))
		}
		for _, name := range Required(choice) {
			votes[name]++
		}
		if IsOpen(choice) || choice["properties"] == nil && choice["required"] == nil &&
			s["properties"] == nil && choice["additionalProperties"] == nil {
			folded["additionalProperties"] = true
		}
		for _, more := range inner[:min(len(inner), MaxAlternatives)] {
			alternatives = append(alternatives, append(demands(choice), more...))
		}
	}
	properties := object{}
	for name, schemas := range offered {
		properties[name] = schemas[0]
		if sent := slices.DeleteFunc(schemas, func(s object) bool { return s[Omitted] == true }); len(sent) > 0 {
			properties[name] = AnyOf(sent)
		}
	}
	folded["properties"] = properties
	SetRequired(folded, slices.DeleteFunc(tree.SortedKeys(votes), func(name string) bool { return votes[name] < len(choices) }))
	for i := range alternatives {
		alternatives[i] = slices.DeleteFunc(alternatives[i], func(name string) bool { return votes[name] == len(choices) })
	}
	return Merge(folded, s), alternatives
}

// demands returns a variant's required fields, each with its value if it allows only one.
func demands(s object) []string {
	names := Required(s)
	for i, name := range names {
		property := tree.As[object](tree.As[object](s["properties"])[name])
		if choices := tree.As[[]any](property["enum"]); len(choices) == 1 {
			names[i] += "=" + JSON(choices[0])
		} else if value, ok := property["const"]; ok {
			names[i] += "=" + JSON(value)
		}
	}
	return names
}

// IsOpen reports whether a schema says outright that it takes other properties.
func IsOpen(s tree.Object) bool {
	return s["additionalProperties"] != nil && s["additionalProperties"] != false
}

// Identify returns a text that equal values share.
func Identify(value any) string {
	if exact := Exact(value); exact != nil {
		return exact.String()
	}
	return JSON(value)
}

// MaxAlternatives is how many of a schema's variants are put into words.
const MaxAlternatives = 20
