// Package tree reads decoded JSON whose shape nobody promises, such as an OpenAPI
// document. A value of the wrong type reads as one that is absent.
package tree

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Object is a JSON object. Its numbers are [json.Number].
type Object = map[string]any

// As returns value as a T, or T's zero value.
func As[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

// IsTrue also takes the ways in which true is misspelt.
func IsTrue(value any) bool {
	return value == true || slices.Contains([]string{"true", "yes"}, strings.ToLower(As[string](value)))
}

// Word returns a string or a number as trimmed text, and anything else as "".
func Word(value any) string {
	return strings.TrimSpace(As[string](value)) + string(As[json.Number](value))
}

// SortedKeys returns the keys in order.
func SortedKeys[K ~string, V any](named map[K]V) []K { return slices.Sorted(maps.Keys(named)) }

// Overlay returns a copy of base with all of top's keys but one.
func Overlay(base, top Object, except string) Object {
	both := make(Object, len(base)+len(top))
	maps.Copy(both, base)
	for key, value := range top {
		if key != except {
			both[key] = value
		}
	}
	return both
}

// List returns items as a JSON array.
func List[T any](items []T) []any {
	open := make([]any, len(items))
	for i, item := range items {
		open[i] = item
	}
	return open
}

// At returns the value at a path such as "agent.scopes", or nil.
func At(value any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[step]
	}
	return value
}
