package schema

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// The keywords that bound a value from below and from above.
var (
	LowerBounds = []string{"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"}
	UpperBounds = []string{"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"}
)

// The keywords of JSON Schema 2020-12 that need no reference, by what they hold.
var (
	holdOne = []string{
		"items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames",
		"unevaluatedItems", "unevaluatedProperties", "contentSchema",
	}
	holdList  = []string{"anyOf", "oneOf", "allOf", "prefixItems"}
	holdNamed = []string{"properties", "patternProperties", "dependentSchemas"}
	holdData  = slices.Concat(LowerBounds, UpperBounds, []string{
		"type", "enum", "const", "required", "dependentRequired", "pattern",
		"format", "multipleOf", "uniqueItems", "minContains", "maxContains",
		"title", "description", "default", "examples", "deprecated", "readOnly",
		"writeOnly", "contentEncoding", "contentMediaType", "$comment",
	})
	keywords = slices.Concat(holdData, holdOne, holdList, holdNamed)
)

var safeName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)

// SafeName reports whether every client takes a property of this name.
func SafeName(name string) bool { return safeName.MatchString(name) }

// Parts yields the schemas directly inside a decoded one, each with its place, as in "properties.id".
func Parts(s map[string]any) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		parts := map[string]any{}
		for keyword, value := range s {
			items, _ := value.([]any)
			named, _ := value.(map[string]any)
			switch {
			case slices.Contains(holdOne, keyword):
				parts[keyword] = value
			case slices.Contains(holdList, keyword):
				for i, item := range items {
					parts[fmt.Sprint(keyword, ".", i)] = item
				}
			case slices.Contains(holdNamed, keyword):
				for name, item := range named {
					parts[keyword+"."+name] = item
				}
			}
		}
		for _, place := range slices.Sorted(maps.Keys(parts)) {
			if !yield(place, parts[place]) {
				return
			}
		}
	}
}

// Unportable returns what some MCP client would refuse in a decoded schema, at any depth.
func Unportable(s map[string]any) []string {
	var problems []string
	for _, keyword := range slices.Sorted(maps.Keys(s)) {
		if keyword == "$ref" {
			problems = append(problems, "clients follow no $ref; write the schema out")
		} else if !slices.Contains(keywords, keyword) {
			problems = append(problems, fmt.Sprintf("%q is not a keyword of JSON Schema 2020-12", keyword))
		}
	}
	if s["items"] == nil && slices.Contains(Strings(s["type"]), "array") {
		problems = append(problems, `an array needs "items"`)
	}
	for place, part := range Parts(s) {
		name, isProperty := strings.CutPrefix(place, "properties.")
		inner, isObject := part.(map[string]any)
		if isProperty && !SafeName(name) {
			problems = append(problems, place+": a name has up to 64 letters, digits and _ . -")
		}
		if !isObject && (isProperty || place == "items") {
			problems = append(problems, place+": expected a schema, such as {type: string}")
		}
		for _, problem := range Unportable(inner) {
			problems = append(problems, place+": "+problem)
		}
	}
	return problems
}

// Strings returns a keyword's one string, or its list of them, in a new slice.
func Strings(value any) []string {
	if one, ok := value.(string); ok {
		return []string{one}
	}
	var all []string
	items, _ := value.([]any)
	for _, item := range items {
		all = append(all, Text(item))
	}
	return all
}

// Exact returns the value of a decoded number, and nil for anything else.
func Exact(value any) *big.Rat {
	digits, _ := value.(json.Number)
	exact, _ := new(big.Rat).SetString(string(digits))
	return exact
}

// Tighter reports whether a bound allows less than another of the same keyword, which may be nil.
func Tighter(keyword string, bound, other any) bool {
	lower, upper := slices.Contains(LowerBounds, keyword), slices.Contains(UpperBounds, keyword)
	mine, theirs := Exact(bound), Exact(other)
	if mine == nil || theirs == nil {
		return mine != nil && (lower || upper)
	}
	return lower && mine.Cmp(theirs) > 0 || upper && mine.Cmp(theirs) < 0
}
