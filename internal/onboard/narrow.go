package onboard

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// narrowing is a way in which one schema refuses what another allows, worded
// for a change in each direction.
type narrowing struct{ at, lost, gained string }

// opaque are the keywords whose effect is not worked out: any new value may narrow.
var opaque = []string{
	"pattern", "format", "multipleOf", "uniqueItems", "dependentRequired",
	"dependentSchemas", "patternProperties", "propertyNames", "prefixItems",
	"not", "allOf", "if", "then", "else", "contains", "minContains", "maxContains", "unevaluatedItems", "unevaluatedProperties",
}

// narrowed returns how next may refuse a value that previous allows. When in doubt, it says that it may.
func narrowed(at string, previous, next object) (found []narrowing) {
	add := func(at, lost, gained string, args ...any) {
		name := strings.TrimPrefix(at, ".")
		if name == "" {
			name = "list"
		}
		found = append(found, narrowing{at, name + " " + fmt.Sprintf(lost, args...), name + " " + fmt.Sprintf(gained, args...)})
	}
	if before, after := alternatives(previous), alternatives(next); len(before) > 1 || len(after) > 1 {
		for _, form := range before {
			var closest []narrowing
			for i, candidate := range after {
				if misses := narrowed(at, form, candidate); i == 0 || distance(at, misses) < distance(at, closest) {
					closest = misses
				}
			}
			found = append(found, closest...)
		}
		return slices.Compact(found)
	}
	if allowed := schema.Strings(next["type"]); len(allowed) > 0 {
		for _, name := range typesOf(previous) {
			if !slices.Contains(allowed, name) && (name != "integer" || !slices.Contains(allowed, "number")) {
				add(at, "no longer takes %s", "now takes %s", name+" values")
				return found
			}
		}
	}
	if allowed, before := choices(next), choices(previous); allowed != nil && before == nil {
		add(at, "is now limited to %s", "is no longer limited to %s", strings.Join(allowed, ", "))
	} else if gone := slices.DeleteFunc(before,
		func(value string) bool { return allowed == nil || slices.Contains(allowed, value) }); len(gone) > 0 {
		add(at, "no longer takes %s", "now takes %s", strings.Join(gone, ", "))
	}
	for _, keyword := range slices.Concat(schema.LowerBounds, schema.UpperBounds, opaque) {
		bound, before := next[keyword], previous[keyword]
		changed := slices.Contains(opaque, keyword) && bound != nil && bound != false && schema.Text(bound) != schema.Text(before)
		if changed || schema.Tighter(keyword, bound, before) {
			add(at, "is narrowed, to %s %.100s", "is widened, from %s %.100s", keyword, schema.Text(bound))
		}
	}
	for _, name := range schema.Strings(next["required"]) {
		if !slices.Contains(schema.Strings(previous["required"]), name) {
			add(at+"."+name, "is now required", "is no longer required")
		}
	}
	was, is := fields(previous, "properties"), fields(next, "properties")
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if is[name] != nil {
			found = append(found, narrowed(at+"."+name, fields(was, name), fields(is, name))...)
		} else if next["additionalProperties"] == false || is != nil {
			add(at+"."+name, "is removed", "is added")
		}
	}
	if next["additionalProperties"] == false && previous["additionalProperties"] != false {
		add(at, "no longer takes other fields", "now takes other fields")
	}
	for keyword, step := range map[string]string{"items": "[]", "additionalProperties": ".*"} {
		if inner := fields(next, keyword); inner != nil && previous[keyword] != false {
			found = append(found, narrowed(at+step, fields(previous, keyword), inner)...)
		}
	}
	return found
}

// distance ranks a miss of the value itself as further than any number of misses inside it.
func distance(at string, misses []narrowing) int {
	if slices.ContainsFunc(misses, func(n narrowing) bool { return n.at == at && strings.HasSuffix(n.lost, " values") }) {
		return 1 << 20
	}
	return len(misses)
}

// alternatives splits a schema into one for each variant or type.
func alternatives(s object) []object {
	var all []object
	with := func(changes object) {
		form := maps.Clone(s)
		delete(form, "anyOf")
		delete(form, "oneOf")
		maps.Copy(form, changes)
		all = append(all, alternatives(form)...)
	}
	for _, variant := range variants(s) {
		with(variant)
	}
	if names := schema.Strings(s["type"]); all == nil && len(names) > 1 {
		for _, name := range names {
			with(object{"type": name})
		}
	}
	if all == nil {
		return []object{s}
	}
	return all
}

func typesOf(s object) []string {
	if names := schema.Strings(s["type"]); len(names) > 0 || choices(s) != nil {
		return names
	}
	return []string{"all"}
}

// choices returns the values of enum or const, as JSON.
func choices(s object) []string {
	values, _ := s["enum"].([]any)
	if value, ok := s["const"]; ok {
		values = []any{value}
	}
	var all []string
	for _, value := range values {
		all = append(all, schema.JSON(value))
	}
	return all
}
