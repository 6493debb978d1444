package policy

import (
	"maps"
	"slices"
	"strings"

	"cel.dev/cel-go/common/types"

	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// node is one place in an operation's arguments, with its CEL type.
type node struct {
	celType  *types.Type
	fields   map[string]*node
	elements *node
}

var untyped = &node{celType: types.DynType}

// provider tells CEL's type checker the fields of the schema's objects, which
// is how a misspelt field is caught when a rule is saved.
type provider struct {
	types.Provider
	input   *schema.Schema
	objects map[string]*node // by type name
}

func (p *provider) node(shape *schema.Shape, path []string) *node {
	if shape == nil {
		return untyped
	}
	n := &node{celType: types.DynType, fields: map[string]*node{}, elements: p.node(shape.Elements, append(slices.Clip(path), ""))}
	for name, property := range shape.Properties {
		n.fields[name] = p.node(property, append(slices.Clip(path), name))
	}
	switch kinds := shape.Kinds &^ schema.Null; {
	case kinds == schema.Object && (len(n.fields) > 0 || path == nil):
		name := "object(" + strings.Join(path, "/") + ")"
		n.celType, p.objects[name] = types.NewObjectType(name), n
		return n
	case kinds == schema.Object:
		n.celType = types.NewMapType(types.StringType, n.elements.celType)
		return n
	case kinds == schema.Array:
		n.celType = types.NewListType(n.elements.celType)
		return n
	case kinds == schema.String:
		n.celType = types.StringType
	case kinds == schema.Boolean:
		n.celType = types.BoolType
	case kinds == schema.Number && p.input.Fractional(path):
		n.celType = types.DoubleType
	case kinds == schema.Number:
		n.celType = types.IntType
	default:
		return n
	}
	if shape.Kinds&schema.Null != 0 {
		n.celType = types.NewNullableType(n.celType)
	}
	return n
}

func (p *provider) FindStructType(name string) (*types.Type, bool) {
	if n := p.objects[name]; n != nil {
		return types.NewTypeTypeWithParam(n.celType), true
	}
	return p.Provider.FindStructType(name)
}

func (p *provider) FindStructFieldNames(name string) ([]string, bool) {
	if n := p.objects[name]; n != nil {
		return slices.Collect(maps.Keys(n.fields)), true
	}
	return nil, false
}

func (p *provider) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	if n := p.objects[name]; n != nil && n.fields[field] != nil {
		return &types.FieldType{Type: n.fields[field].celType}, true
	}
	return nil, false
}
