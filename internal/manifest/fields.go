package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
)

// fieldPaths name parts of a result, as in "items.owner.email". Lists are
// passed through, * is any one name, and ** at the start is any depth.
type fieldPaths [][]string

func parseFieldPath(text string) ([]string, error) {
	steps := strings.Split(strings.Trim(strings.NewReplacer("[]", "", "[*]", "").Replace(strings.TrimSpace(text)), "."), ".")
	for i, step := range steps {
		if step == "" || step == "$" || strings.Contains(step, "[") ||
			strings.Contains(step, "*") && step != "*" && (step != "**" || i > 0 || len(steps) == 1) {
			return nil, errors.New("expected names joined by dots, such as items.owner.email, labels.*.note or **.password")
		}
	}
	return steps, nil
}

// step returns what is left of the paths inside a field, and whether one ends at it.
func (paths fieldPaths) step(name string) (inside fieldPaths, ends bool) {
	for _, path := range paths {
		if path[0] == "**" {
			inside, path = append(inside, path), path[1:]
		}
		if path[0] != "*" && !strings.EqualFold(path[0], name) {
			continue
		}
		if len(path) == 1 {
			return nil, true
		}
		inside = append(inside, path[1:])
	}
	return inside, false
}

// fieldFilter is the fields that callers may see. With no paths to keep, it keeps all.
type fieldFilter struct{ keep, drop fieldPaths }

// step returns the fieldFilter for the inside of a field, and whether the field is seen.
func (s fieldFilter) step(name string) (inside fieldFilter, seen bool) {
	var kept, dropped bool
	inside.keep, kept = s.keep.step(name)
	inside.drop, dropped = s.drop.step(name)
	return inside, !dropped && (kept || s.keep == nil || inside.keep != nil)
}

// stops reports whether a value is left out because the fields to keep cannot be in it.
func (s fieldFilter) stops(kind jsontext.Kind) bool {
	return s.keep != nil && kind != '{' && kind != '[' && kind != 'n'
}

// filter copies a body in one pass. What it keeps, it keeps byte for byte.
func (s fieldFilter) filter(body []byte) (out []byte, err error) {
	err = schema.WithDecoder(body, func(decoder *jsontext.Decoder) error {
		if s.stops(decoder.PeekKind()) {
			out = []byte("null")
			return decoder.SkipValue()
		}
		out, err = s.copy(make([]byte, 0, len(body)), decoder)
		return err
	}, jsontext.AllowDuplicateNames(true))
	return out, err
}

func (s fieldFilter) copy(out []byte, decoder *jsontext.Decoder) (_ []byte, err error) {
	open := decoder.PeekKind()
	if s.keep == nil && s.drop == nil || open != '{' && open != '[' {
		value, err := decoder.ReadValue()
		return append(out, value...), err
	}
	end := open + 2 // in ASCII, for both
	_, err = decoder.ReadToken()
	for out = append(out, byte(open)); err == nil && decoder.PeekKind() != end; {
		inside, seen, start := s, true, len(out)
		if open == '{' {
			quoted, err := decoder.ReadValue()
			if err != nil {
				return nil, err
			}
			name, _ := jsontext.AppendUnquote(nil, quoted)
			inside, seen = s.step(string(name))
			out = append(append(out, quoted...), ':')
		}
		if !seen || inside.stops(decoder.PeekKind()) {
			out, err = out[:start], decoder.SkipValue()
		} else if out, err = inside.copy(out, decoder); err == nil {
			out = append(out, ',')
		}
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return append(bytes.TrimSuffix(out, []byte(",")), byte(end)), err
}

// prune makes a result's schema say what is left of it.
func (s fieldFilter) prune(node object) {
	if s.keep == nil && s.drop == nil || node == nil {
		return
	}
	for _, keyword := range []string{"minProperties", "minItems", "uniqueItems", "additionalProperties", "patternProperties"} {
		delete(node, keyword)
	}
	properties := tree.As[object](node["properties"])
	schema.SetRequired(node, slices.DeleteFunc(schema.Required(node), func(name string) bool {
		inside, seen := s.step(name)
		return !seen || inside.keep != nil
	}))
	for name, property := range properties {
		if inside, seen := s.step(name); seen {
			inside.prune(tree.As[object](property))
		} else {
			delete(properties, name)
		}
	}
	for _, part := range append(schema.Variants(node), tree.As[object](node["items"])) {
		s.prune(part)
	}
}

// eachField calls visit with the path of every field that a schema describes.
func eachField(node object, at []string, visit func(path []string, field object)) {
	if node == nil {
		return
	}
	properties := tree.As[object](node["properties"])
	for _, name := range tree.SortedKeys(properties) {
		path := append(slices.Clip(at), name)
		visit(path, tree.As[object](properties[name]))
		eachField(tree.As[object](properties[name]), path, visit)
	}
	for _, part := range append(schema.Variants(node), tree.As[object](node["items"])) {
		eachField(part, at, visit)
	}
}

// isMap reports whether a schema is of an object whose fields it does not name.
func isMap(s object) bool { return s != nil && schema.IsObject(s) && s["properties"] == nil }

// locate looks for a path in the documented results. It is an error if they
// have that name only elsewhere, since the field would then not be filtered.
func locate(path []string, results []object) (documented bool, err error) {
	var elsewhere []string
	described := false
	eachField(object{"anyOf": tree.List(results)}, nil, func(at []string, field object) {
		left, ends := fieldPaths{path}, false
		for _, name := range at {
			left, ends = left.step(name)
		}
		holdsOthers := isMap(field) || isMap(tree.As[object](field["items"]))
		described, documented = true, documented || ends || left != nil && holdsOthers && path[0] != "**"
		if elsewhere == nil && strings.EqualFold(at[len(at)-1], path[len(path)-1]) {
			elsewhere = at
		}
	})
	if !documented && elsewhere != nil {
		return false, fmt.Errorf("the document has no field here; it has %s, and **.%s is that name at any depth",
			strings.Join(elsewhere, "."), path[len(path)-1])
	}
	return documented || !described, nil
}
