//go:build corpus

package onboard_test

import (
	"encoding/json"
	"maps"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

var samples = map[string]string{
	"date": "2030-01-31", "date-time": "2030-01-31T14:00:00Z", "email": "lead@example.com", "uri": "https://example.com/a?b=c",
	"uuid": "3f2a6c1e-8b4d-4e7a-9c55-0d1e2f3a4b5c", "byte": "c2FtcGxl",
}

// generator makes values from a published schema, and knows nothing of the document.
type generator struct {
	*rand.Rand
	// optional is the chance of each field that is not required.
	optional float64
}

func (g generator) value(s object) any {
	if choices, _ := s["anyOf"].([]any); len(choices) > 0 {
		choices = slices.DeleteFunc(slices.Clone(choices), func(choice any) bool { return choice.(object)["type"] == "null" })
		chosen := maps.Clone(s)
		delete(chosen, "anyOf")
		if len(choices) > 0 {
			variant := choices[g.IntN(len(choices))].(object)
			maps.Copy(chosen, variant)
			if shared, ok := s["properties"].(object); ok {
				own, _ := variant["properties"].(object)
				shared = maps.Clone(shared)
				maps.Copy(shared, own)
				chosen["properties"], chosen["required"] = shared,
					toList(append(schema.Strings(s["required"]), schema.Strings(variant["required"])...))
			}
		}
		return g.value(chosen)
	}
	if value, ok := s["const"]; ok {
		return value
	}
	choices, _ := s["enum"].([]any)
	choices = slices.DeleteFunc(slices.Clone(choices), func(choice any) bool { return choice == nil })
	if len(choices) > 0 {
		return choices[g.IntN(len(choices))]
	}
	switch append(slices.DeleteFunc(schema.Strings(s["type"]), func(name string) bool { return name == "null" }), "string")[0] {
	case "object":
		return g.object(s)
	case "array":
		items := []any{}
		for range min(max(size(s, "minItems", 0), 1), size(s, "maxItems", 1<<10)) {
			items = append(items, g.value(s["items"].(object)))
		}
		return items
	case "boolean":
		return g.IntN(2) == 0
	case "integer", "number":
		return g.number(s)
	}
	return g.text(s)
}

func toList(names []string) (list []any) {
	for _, name := range names {
		list = append(list, name)
	}
	return list
}

func (g generator) object(s object) object {
	value := object{}
	properties, _ := s["properties"].(object)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if g.Float64() < g.optional {
			value[name] = g.value(properties[name].(object))
		}
	}
	required := schema.Strings(s["required"])
	dependent, _ := s["dependentRequired"].(object)
	for _, name := range slices.Sorted(maps.Keys(value)) {
		required = append(required, schema.Strings(dependent[name])...)
	}
	for _, name := range required {
		property, _ := properties[name].(object)
		if value[name] == nil {
			value[name] = g.value(property)
		}
	}
	if others, ok := s["additionalProperties"].(object); ok && len(value) == 0 {
		value["sample"] = g.value(others)
	}
	return value
}

func size(s object, keyword string, otherwise int) int {
	if exact := schema.Exact(s[keyword]); exact != nil {
		return int(exact.Num().Int64())
	}
	return otherwise
}

func (g generator) number(s object) any {
	if low := schema.Exact(s["exclusiveMinimum"]); low != nil {
		return json.Number(low.Add(low, big.NewRat(1, 1)).FloatString(0))
	}
	for _, keyword := range []string{"minimum", "maximum"} {
		if s[keyword] != nil && len(schema.Text(s[keyword])) < 10 {
			return s[keyword]
		}
	}
	return json.Number("21000000")
}

func (g generator) text(s object) string {
	if pattern, ok := s["pattern"].(string); ok {
		fits := regexp.MustCompile(pattern)
		return rapid.StringMatching(pattern).Filter(fits.MatchString).Example(g.IntN(100))
	}
	if format, _ := s["format"].(string); samples[format] != "" && len(samples[format]) <= size(s, "maxLength", 100) {
		return samples[format]
	}
	text := "a b&c=é+" + strings.Repeat("x", size(s, "minLength", 0))
	return string([]rune(text)[:min(len([]rune(text)), size(s, "maxLength", 1<<10))])
}
