package openapi

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
)

// maxSample is the size of the largest default or example that is published.
const maxSample = 100

// typeNames has JSON Schema's types, and what documents write in their place.
var typeNames = map[string]string{
	"null": "null", "boolean": "boolean", "integer": "integer",
	"number": "number", "string": "string", "array": "array", "object": "object",
	"bool": "boolean", "int": "integer", "int32": "integer", "int64": "integer", "long": "integer",
	"float": "number", "double": "number", "decimal": "number", "list": "array",
	"str": "string", "text": "string", "file": "string", "date": "string", "datetime": "string", "date-time": "string", "uuid": "string",
}

// foreignPattern finds what Go compiles but clients, whose patterns are
// JavaScript's, do not; and "/…/", which is JavaScript's quoting.
var foreignPattern = regexp.MustCompile(`\(\?[a-zA-Z]|\\[AzQ]|\\x\{|\[:[a-z]+:\]|^/.*/[gimsu]*$`)

// keywords returns what a schema says of a value itself, as opposed to its parts.
// It leaves out every keyword that is unknown or has a value of the wrong kind.
func (c *converter) keywords(node object) object {
	s := object{}
	schema.SetTypes(s, declaredTypes(node))
	for keyword, set := range map[string]bool{
		"nullable": tree.IsTrue(node["nullable"]) || tree.IsTrue(node["x-nullable"]), schema.Omitted: tree.IsTrue(node[c.omit]),
		"deprecated": tree.IsTrue(node["deprecated"]), "uniqueItems": tree.IsTrue(node["uniqueItems"]),
	} {
		if set {
			s[keyword] = true
		}
	}
	c.addChoices(s, node)
	addBounds(s, node)
	description := schema.Prose(node["description"])
	if _, named := s["const"]; named { // a title is what the value means
		description = schema.Sentences(schema.Prose(node["title"]), description)
	}
	for keyword, text := range map[string]string{
		"description": description, "format": tree.Word(node["format"]), "pattern": c.pattern(node),
	} {
		c.left -= len(text)
		if text != "" {
			s[keyword] = text
		}
	}
	if value, ok := c.sample(s, node["default"]); ok {
		s["default"] = value
	}
	if value, ok := c.sample(s, append(slices.Clip(tree.As[[]any](node["examples"])), node["example"])[0]); ok &&
		tree.Word(value) != "" && s["enum"] == nil {
		s["examples"] = []any{value}
	}
	return s
}

func declaredTypes(node object) []string {
	var known []string
	for _, name := range schema.Types(node) {
		if name := typeNames[strings.ToLower(strings.TrimSpace(name))]; name != "" && !slices.Contains(known, name) {
			known = append(known, name)
		}
	}
	switch {
	case len(known) > 0:
		return known
	case node["properties"] != nil || tree.As[object](node["additionalProperties"]) != nil:
		return []string{"object"}
	case node["items"] != nil:
		return []string{"array"}
	}
	return nil
}

// addChoices keeps the values of enum and const that can be of the schema's type.
func (c *converter) addChoices(s, node object) {
	if value, ok := ofType(s, node["const"]); ok && value != nil {
		s["const"] = value
		c.left -= len(schema.Text(value))
	}
	var choices []any
	seen := map[string]bool{}
	for _, written := range tree.As[[]any](node["enum"]) {
		value, ok := ofType(s, written)
		key := schema.Identify(value)
		c.left -= len(key)
		if c.left < 0 {
			return
		}
		if ok && !seen[key] {
			choices, seen[key] = append(choices, value), true
		}
	}
	if len(choices) > 0 {
		s["enum"] = choices
	}
}

func (c *converter) sample(s object, written any) (_ any, ok bool) {
	if written == nil {
		return nil, false
	}
	size := len(schema.Text(written))
	if size > maxSample {
		c.left -= size / 16 // it is not published, but measuring it is work
		return nil, false
	}
	c.left -= size
	return ofType(s, written)
}

// ofType mends a value that YAML or the author gave the wrong type, such as 1 for "1".
func ofType(s object, value any) (_ any, ok bool) {
	allowed := schema.Types(s)
	fits := func(names ...string) bool {
		return len(allowed) == 0 || slices.ContainsFunc(names, func(name string) bool { return slices.Contains(allowed, name) })
	}
	switch value := value.(type) {
	case nil:
		return nil, fits("null") || s["nullable"] == true
	case []any:
		return value, fits("array")
	case object:
		return value, fits("object")
	case string:
		if _, isNumber := number(value).(json.Number); !fits("string") && isNumber {
			return number(value), fits("integer", "number")
		} else if truth, err := strconv.ParseBool(value); !fits("string") && err == nil {
			return truth, fits("boolean")
		}
		return value, fits("string")
	case bool:
		if fits("boolean") {
			return value, true
		}
	case json.Number:
		if fits("integer", "number") {
			return value, true
		}
	}
	return schema.Text(value), fits("string")
}

func addBounds(s, node object) {
	for _, keyword := range slices.Concat(schema.LowerBounds, schema.UpperBounds, []string{"multipleOf"}) {
		if node[keyword] == nil {
			continue
		}
		value := tree.As[json.Number](number(tree.Word(node[keyword])))
		exact := schema.Exact(value)
		switch {
		case exact == nil || keyword == "multipleOf" && exact.Sign() <= 0:
		case exact.IsInt() && exact.Sign() >= 0 && exact.Num().BitLen() < 32: // 10.0 is 10
			s[keyword] = json.Number(exact.Num().String())
		case strings.HasSuffix(keyword, "imum") || keyword == "multipleOf": // the rest are counts
			s[keyword] = value
		}
	}
	for inclusive, exclusive := range map[string]string{"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"} {
		if tree.IsTrue(node[exclusive]) && s[inclusive] != nil {
			s[exclusive] = s[inclusive]
			delete(s, inclusive)
		}
	}
}

// pattern returns the schema's pattern, if both the gateway and clients can read it.
func (c *converter) pattern(node object) string {
	pattern := tree.As[string](node["pattern"])
	if pattern == "" {
		return ""
	}
	usable, known := c.patterns[pattern]
	if !known {
		_, err := regexp.Compile(pattern)
		usable = err == nil && !foreignPattern.MatchString(pattern)
		c.patterns[pattern] = usable
	}
	if !usable {
		c.note("the pattern %.120s is not one that Go and clients read alike, so it is left to the backend", pattern)
		return ""
	}
	return pattern
}
