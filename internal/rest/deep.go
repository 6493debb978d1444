package rest

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// maxIndex keeps "items[999999999]" from allocating a list that long.
const maxIndex = 1000

// readDeep reads one pair of OpenAPI's deepObject style, such as "filter[tags][0]=a".
func (r reader) readDeep(in plugin.Location, name string, values []string) error {
	base, rest, deep := strings.Cut(name, "[")
	parameter, steps := r.find(in, base), strings.Split(strings.TrimSuffix(rest, "]"), "][")
	if !deep || parameter == nil || parameter.Style != plugin.StyleDeep || len(steps) > schema.MaxDepth {
		return r.readLoose(in, name, values)
	}
	value, ok := place(r.arguments[parameter.Name], r.shape(parameter), steps, values)
	if !ok {
		return problem(name, "is given twice, or does not fit the other parts of "+base)
	}
	r.arguments[parameter.Name] = value
	return nil
}

// place returns into with the values put at the end of the steps.
func place(into any, shape *schema.Shape, steps, values []string) (_ any, ok bool) {
	if len(steps) == 0 {
		return values[0], into == nil && len(values) == 1
	}
	if shape == nil {
		shape = &schema.Shape{}
	}
	items, isList := into.([]any)
	fields, isObject := into.(map[string]any)
	index, err := strconv.Atoi(steps[0])
	switch {
	case steps[0] == "" && len(steps) == 1 && into == nil:
		for _, value := range values {
			items = append(items, value)
		}
		return items, true
	case err == nil && index >= 0 && index < maxIndex && shape.Kinds&schema.Array != 0 && (isList || into == nil):
		items = append(items, make([]any, max(index+1-len(items), 0))...)
		items[index], ok = place(items[index], shape.Elements, steps[1:], values)
		return items, ok
	case into == nil:
		fields = map[string]any{}
	case !isObject:
		return nil, false
	}
	fields[steps[0]], ok = place(fields[steps[0]], cmp.Or(shape.Properties[steps[0]], shape.Elements), steps[1:], values)
	return fields, ok
}
