package httpapi

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// eachPair writes a value for a query or a form, in the parameter's OpenAPI
// style, until add fails.
func eachPair(parameter *plugin.Parameter, value any, add func(key, text string) error) (err error) {
	object, isObject := value.(map[string]any)
	items, isList := value.([]any)
	switch {
	case value == nil:
	case parameter.Style == plugin.StyleDeep:
		return eachDeep([]byte(parameter.Wire), value, add)
	case isList && (parameter.Explode || len(items) == 0):
		for i := 0; i < len(items) && err == nil; i++ {
			err = add(parameter.Wire, schema.Text(items[i]))
		}
	case isObject && parameter.Spreads():
		for name, field := range object {
			if err := eachPair(&plugin.Parameter{Wire: name, Explode: true}, field, add); err != nil {
				return err
			}
		}
	case isObject && parameter.Explode: // OpenAPI's default for an object in a form
		return add(parameter.Wire, schema.Text(value))
	default:
		return add(parameter.Wire, joined(value, false, nil, parameter.Separator()))
	}
	return err
}

func eachDeep(key []byte, value any, add func(key, text string) error) (err error) {
	key = slices.Grow(key, 256) // room that its children take in turn, in place of a copy each
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			if err := eachDeep(fmt.Appendf(key, "[%s]", name), field, add); err != nil {
				return err
			}
		}
	case []any:
		for i := 0; i < len(value) && err == nil; i++ {
			err = eachDeep(fmt.Appendf(key, "[%d]", i), value[i], add)
		}
	case nil:
		return add(string(key), "")
	default:
		return add(string(key), schema.Text(value))
	}
	return err
}

// joined writes a list's items, an object's keys and values, or any other value
// alone. If escape is not nil, it is applied to each.
func joined(value any, explode bool, escape func(string) string, separator string) string {
	text := func(value any) string {
		if escape == nil {
			return schema.Text(value)
		}
		return escape(schema.Text(value))
	}
	var all []string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			all = append(all, text(item))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if explode {
				all = append(all, text(key)+"="+text(value[key]))
			} else {
				all = append(all, text(key), text(value[key]))
			}
		}
	default:
		return text(value)
	}
	return strings.Join(all, separator)
}

// segment writes a value for a path.
func segment(parameter *plugin.Parameter, value any) string {
	start, separator := "", ","
	switch _, isObject := value.(map[string]any); {
	case parameter.Style == "label":
		start = "."
	case parameter.Style == "matrix" && isObject && parameter.Explode:
		start = ";"
	case parameter.Style == "matrix":
		start = ";" + url.PathEscape(parameter.Wire) + "="
	case parameter.Separator() != ",":
		separator = url.PathEscape(parameter.Separator())
	}
	if start != "" && parameter.Explode {
		separator = start
	}
	return start + joined(value, parameter.Explode, url.PathEscape, separator)
}
