package openapi

import (
	"fmt"
	"slices"

	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
)

const (
	// maxSchema is about how many bytes one operation's schemas may come to
	// before their deeper levels are left open. hardMaxSchema is the limit for
	// the first level alone.
	maxSchema     = 64 << 10
	hardMaxSchema = 1 << 20
	// maxInlined bounds the bytes of all of a plugin's schemas, and maxWork those
	// of the attempts that turn out too deep as well.
	maxInlined = 16 << 20
	maxWork    = 64 << 20
	// maxNesting bounds references, variants and lists within each other.
	maxNesting = 48
	nodeCost   = 24
)

var errTooMuchWork = fmt.Errorf("the operations' schemas are past the limit of %d MiB together; select fewer operations", maxInlined>>20)

// converter writes a document's schemas as JSON Schema 2020-12 without
// references. What it cannot say exactly it says more loosely, so a value that
// the document allows is never refused.
type converter struct {
	*Document
	omit     string // readOnly for a request, writeOnly for a reply
	maxDepth int    // of objects within objects
	left     int    // bytes
	nesting  int
	within   []string // the references being inlined
	notes    []string
}

// bounded runs convert as deeply as the size of its result allows.
func (d *Document) bounded(omit string, convert func(*converter)) (notes []string, _ error) {
	for i, depth := range []int{10, 6, 4, 3, 2, 1} {
		budget := maxSchema
		if depth == 1 {
			budget = hardMaxSchema
		}
		if d.work > maxWork || d.inlined > maxInlined {
			return nil, errTooMuchWork
		}
		c := &converter{Document: d, omit: omit, maxDepth: depth, left: budget}
		convert(c)
		d.work += budget - c.left
		if c.left < 0 {
			continue
		}
		d.inlined += budget - c.left
		if i > 0 {
			c.note("its schema is so large that objects below level %d are left open, for the backend to check", depth)
		}
		return c.notes, nil
	}
	return nil, fmt.Errorf("its schema is larger than the limit of %d MiB", hardMaxSchema>>20)
}

func (c *converter) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); len(c.notes) < 20 && !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}

// convert returns a fresh schema, which [schema.Publish] finishes.
func (c *converter) convert(raw any, depth int) object {
	node := tree.As[object](raw)
	if name, ok := raw.(string); ok { // "id: string"
		node = object{"type": name}
	}
	c.left -= nodeCost
	if c.left < 0 || c.nesting == maxNesting {
		return object{}
	}
	c.nesting++
	defer func() { c.nesting-- }()

	s := object{}
	if ref, ok := node["$ref"].(reference); ok {
		s = c.inline(ref, depth)
	}
	for _, part := range c.each(node["allOf"], depth) {
		s = schema.Merge(s, part)
	}
	// Variants that have been loosened may overlap, so oneOf becomes anyOf.
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if variants := c.each(node[keyword], depth); len(variants) > 0 {
			s = schema.Merge(s, schema.AnyOf(variants))
		}
	}
	own := c.keywords(node)
	c.addItems(own, node, depth)
	if depth < c.maxDepth {
		c.addProperties(own, node, depth)
	}
	return schema.Merge(s, own)
}

func (c *converter) each(list any, depth int) []object {
	var converted []object
	for _, raw := range tree.As[[]any](list) {
		if c.left >= 0 {
			converted = append(converted, c.convert(raw, depth))
		}
	}
	return converted
}

// inline cuts a cycle with a schema that gives only the type.
func (c *converter) inline(ref reference, depth int) object {
	target, err := c.lookUp(ref)
	if err != nil {
		c.note("%v, so any value is accepted there", err)
		return object{}
	}
	file, pointer := ref.target()
	if slices.Contains(c.within, file+"#"+pointer) {
		return c.keywords(tree.As[object](target))
	}
	c.within = append(c.within, file+"#"+pointer)
	defer func() { c.within = c.within[:len(c.within)-1] }()
	return c.convert(target, depth)
}

func (c *converter) addItems(s, node object, depth int) {
	_, listed := node["items"].([]any)
	if listed || node["items"] == nil && node["prefixItems"] == nil || !slices.Contains(schema.Types(s), "array") {
		return
	}
	items := c.convert(node["items"], depth)
	if tuple := c.each(node["prefixItems"], depth); len(tuple) > 0 {
		if tree.As[object](node["items"]) != nil {
			tuple = append(tuple, items)
		}
		items = schema.AnyOf(tuple)
	}
	// An enum of words beside "type: array" is meant for the items.
	if choices := tree.As[[]any](node["enum"]); len(choices) > 0 && tree.Word(choices[0]) != "" {
		items = schema.Merge(items, c.keywords(object{"type": items["type"], "enum": choices}))
	}
	s["items"] = items
}

func (c *converter) addProperties(s, node object, depth int) {
	var required []string
	for _, name := range tree.As[[]any](node["required"]) {
		required = append(required, tree.Word(name))
	}
	c.left -= len(required)
	properties, declared := object{}, tree.As[object](node["properties"])
	for name, raw := range declared {
		c.left -= len(name) + 1
		if c.left < 0 {
			return
		}
		if raw == false || tree.IsTrue(tree.As[object](raw)[c.omit]) {
			properties[name] = object{schema.Omitted: true}
			continue
		}
		properties[name] = c.convert(raw, depth+1)
		if tree.IsTrue(tree.As[object](raw)["required"]) {
			required = append(required, name)
		}
	}
	if len(properties) > 0 {
		s["properties"] = properties
	}
	schema.SetRequired(s, slices.DeleteFunc(required, func(name string) bool { return name == "" }))
	switch others := node["additionalProperties"]; {
	case node["patternProperties"] != nil || others == true:
		s["additionalProperties"] = true
	case others == false:
		s["additionalProperties"] = false
	case tree.As[object](others) != nil:
		s["additionalProperties"] = c.convert(others, depth+1)
	}
}
