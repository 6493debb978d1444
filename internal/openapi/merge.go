package openapi

import (
	"slices"

	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

func types(s object) []string { return schema.Strings(s["type"]) }

func setTypes(s object, names []string) {
	if len(names) == 1 {
		s["type"] = names[0]
	} else if len(names) > 1 {
		s["type"] = list(names)
	}
}

func required(s object) []string {
	return slices.Compact(slices.Sorted(slices.Values(schema.Strings(s["required"]))))
}

func setRequired(s object, names []string) {
	slices.Sort(names)
	if delete(s, "required"); len(names) > 0 {
		s["required"] = list(slices.Compact(names))
	}
}

func variants(s object) []object {
	var all []object
	for _, variant := range as[[]any](s["anyOf"]) {
		all = append(all, as[object](variant))
	}
	return all
}

func list[T any](items []T) []any {
	open := make([]any, len(items))
	for i, item := range items {
		open[i] = item
	}
	return open
}

// anyOf returns a schema for the values that any of the choices allows.
func anyOf(choices []object) object {
	if len(choices) == 1 {
		return choices[0]
	}
	var distinct []any
	seen := map[string]bool{}
	for _, choice := range choices {
		if key := identify(overlay(nil, choice, "description")); !seen[key] {
			distinct, seen[key] = append(distinct, choice), true
		}
	}
	if len(distinct) == 1 {
		return choices[0]
	}
	return object{"anyOf": distinct}
}

// merge returns a schema for the values that both allow, and uses both up.
// Where they contradict each other, as real documents do, the second is meant.
func merge(s, other object) object {
	if len(s) == 0 {
		return other
	}
	for keyword, theirs := range other {
		mine, both := s[keyword]
		switch {
		case !both:
			s[keyword] = theirs
		case keyword == "type":
			setTypes(s, common(widened(types(s), types(other)), widened(types(other), types(s))))
		case keyword == "enum":
			s[keyword] = common(as[[]any](mine), as[[]any](theirs))
		case keyword == "required" || keyword == "anyOf":
			s[keyword] = append(as[[]any](mine), as[[]any](theirs)...)
		case keyword == "properties":
			for name, property := range as[object](theirs) {
				as[object](mine)[name] = merge(as[object](as[object](mine)[name]), as[object](property))
			}
		case as[object](mine) != nil && as[object](theirs) != nil && (keyword == "items" || keyword == "additionalProperties"):
			s[keyword] = merge(as[object](mine), as[object](theirs))
		case !schema.Tighter(keyword, mine, theirs):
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
		known[identify(value)] = true
	}
	if both := slices.DeleteFunc(slices.Clone(second), func(value T) bool { return !known[identify(value)] }); len(both) > 0 {
		return both
	}
	return second
}

// isObject reports whether every value that a schema allows, but null, is an object.
func isObject(s object) bool {
	if names := types(s); len(names) > 0 {
		return slices.Equal(slices.DeleteFunc(names, func(name string) bool { return name == "null" }), []string{"object"})
	}
	choices := slices.DeleteFunc(variants(s), isNull)
	return len(choices) > 0 && !slices.ContainsFunc(choices, func(choice object) bool { return !isObject(choice) })
}

func isNull(s object) bool { return slices.Equal(types(s), []string{"null"}) }

// flatten folds an object's variants into it: it gets the fields of all, and
// requires those that all require. It also returns what each variant requires besides.
func flatten(s object) (_ object, alternatives [][]string) {
	choices := slices.DeleteFunc(variants(s), isNull)
	if delete(s, "anyOf"); len(choices) == 0 {
		return s, nil
	}
	folded, offered, votes := object{}, map[string][]object{}, map[string]int{}
	for _, choice := range choices {
		choice, inner := flatten(choice)
		if inner == nil {
			inner = [][]string{nil}
		}
		for name, property := range as[object](choice["properties"]) {
			offered[name] = append(offered[name], as[object](property))
		}
		for _, name := range required(choice) {
			votes[name]++
		}
		if isOpen(choice) || choice["properties"] == nil && choice["required"] == nil && s["properties"] == nil && choice["additionalProperties"] == nil {
			folded["additionalProperties"] = true
		}
		for _, more := range inner[:min(len(inner), maxAlternatives)] {
			alternatives = append(alternatives, append(demands(choice), more...))
		}
	}
	properties := object{}
	for name, schemas := range offered {
		properties[name] = schemas[0]
		if sent := slices.DeleteFunc(schemas, func(s object) bool { return s[omitted] == true }); len(sent) > 0 {
			properties[name] = anyOf(sent)
		}
	}
	folded["properties"] = properties
	setRequired(folded, slices.DeleteFunc(sortedKeys(votes), func(name string) bool { return votes[name] < len(choices) }))
	for i := range alternatives {
		alternatives[i] = slices.DeleteFunc(alternatives[i], func(name string) bool { return votes[name] == len(choices) })
	}
	return merge(folded, s), alternatives
}

// demands returns a variant's required fields, each with its value if it allows only one.
func demands(s object) []string {
	names := required(s)
	for i, name := range names {
		property := as[object](as[object](s["properties"])[name])
		if choices := as[[]any](property["enum"]); len(choices) == 1 {
			names[i] += "=" + schema.JSON(choices[0])
		} else if value, ok := property["const"]; ok {
			names[i] += "=" + schema.JSON(value)
		}
	}
	return names
}

// isOpen reports whether a schema says outright that it takes other properties.
func isOpen(s object) bool {
	return s["additionalProperties"] != nil && s["additionalProperties"] != false
}
