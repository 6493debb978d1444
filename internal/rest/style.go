package rest

import (
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

func (r reader) shape(parameter *plugin.Parameter) *schema.Shape {
	return r.operation.Input.Shape().Properties[parameter.Name]
}

func (r reader) isObject(parameter *plugin.Parameter) bool {
	return r.shape(parameter).Kinds&^schema.Null == schema.Object
}

// isSpread reports whether a parameter is an object whose fields come as pairs of their own.
func (r reader) isSpread(parameter *plugin.Parameter) bool {
	return parameter.Preset == "" && parameter.Spreads() && r.isObject(parameter)
}

// fromText undoes the parameter's style. A repeated scalar becomes a list, which validation refuses.
func (r reader) fromText(parameter *plugin.Parameter, values []string) any {
	inPairs := parameter.In != plugin.InPath && parameter.In != plugin.InHeader
	split := func(value string) []string {
		return strings.FieldsFunc(value, func(r rune) bool { return string(r) == parameter.Separator() })
	}
	isList := r.shape(parameter).Kinds&(schema.Array|schema.String) == schema.Array
	switch {
	case len(values) > 1:
	case parameter.Style == plugin.StyleJSON:
		if value, err := schema.Decode([]byte(values[0])); err == nil {
			return value
		}
		return values[0]
	case r.isObject(parameter) && !strings.HasPrefix(values[0], "{"):
		return fieldsOf(split(values[0]), parameter.Explode)
	case !isList:
		return values[0]
	}
	items := []any{}
	for _, value := range values {
		if !isList || parameter.Explode && inPairs {
			items = append(items, value)
			continue
		}
		for _, item := range split(value) {
			items = append(items, item)
		}
	}
	return items
}

// fieldsOf reads "key,value,…" or "key=value,…". It returns what is neither as a list, which validation refuses.
func fieldsOf(parts []string, explode bool) any {
	fields, size := map[string]any{}, 2
	if explode {
		size = 1
	}
	for pair := range slices.Chunk(parts, size) {
		if explode {
			pair = strings.SplitN(pair[0], "=", 2)
		}
		if len(pair) != 2 || fields[pair[0]] != nil {
			return []any{}
		}
		fields[pair[0]] = pair[1]
	}
	return fields
}

// unstyled writes a path's label or matrix value as a plain one.
func unstyled(parameter *plugin.Parameter, value string) string {
	var start string
	switch parameter.Style {
	case "label":
		start = "."
	case "matrix":
		start = ";" + parameter.Wire + "="
		if !strings.HasPrefix(value, start) {
			start = ";"
		}
	default:
		return value
	}
	value = strings.TrimPrefix(value, start)
	if parameter.Explode {
		return strings.ReplaceAll(value, start, ",")
	}
	return value
}

// readLoose puts a pair that is no parameter's into the object that it is a field of.
func (r reader) readLoose(in plugin.Location, name string, values []string) error {
	var owner *plugin.Parameter
	for i := range r.operation.Parameters {
		parameter := &r.operation.Parameters[i]
		if parameter.In != in || !r.isSpread(parameter) {
			continue
		}
		shape := r.shape(parameter)
		if shape.Properties[name] != nil || owner == nil && (shape.Properties == nil || shape.Elements != nil) {
			owner = parameter
		}
	}
	if owner == nil && in == plugin.InField {
		owner = r.wholeBody()
	}
	if owner == nil {
		return problem(name, "is not a parameter of this operation")
	}
	fields, ok := r.arguments[owner.Name].(map[string]any)
	if !ok {
		fields = map[string]any{}
		r.arguments[owner.Name] = fields
	}
	if shape := r.shape(owner).Properties[name]; len(values) == 1 && (shape == nil || shape.Kinds&^schema.Null != schema.Array) {
		fields[name] = values[0]
	} else {
		fields[name], _ = place(nil, nil, []string{""}, values)
	}
	return nil
}
