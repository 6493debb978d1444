package schemas

import (
	"encoding"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
)

const module = "github.com/gatehouse-mcp/gatehouse"

type object = map[string]any

// generator describes a type as yamlfile reads it.
type generator struct {
	t *testing.T
	// variables says that "${NAME}" may stand for any single value.
	variables bool
	// comments are by "package.Type" and "package.Type.Field", and constants by "package.Type".
	comments  map[string]string
	constants map[string][]string
}

// read notes the comments and typed constants of a type's package, and returns the type's key.
func (g *generator) read(of reflect.Type) string {
	pkg := of.PkgPath()
	if dir, ours := strings.CutPrefix(pkg, module); ours && g.comments[pkg] == "" {
		g.comments[pkg] = "read"
		paths, err := filepath.Glob(filepath.Join("..", dir, "*.go"))
		require.NoError(g.t, err)
		for _, path := range paths {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
			require.NoError(g.t, err)
			for node := range ast.Preorder(file) {
				if declaration, ok := node.(*ast.GenDecl); ok {
					g.note(pkg, declaration)
				}
			}
		}
	}
	return pkg + "." + of.Name()
}

func (g *generator) note(pkg string, declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			key := pkg + "." + spec.Name.Name
			g.comments[key] = declaration.Doc.Text()
			if structure, ok := spec.Type.(*ast.StructType); ok {
				g.noteFields(key, structure)
			}
		case *ast.ValueSpec:
			named, isNamed := spec.Type.(*ast.Ident)
			if !isNamed || declaration.Tok != token.CONST {
				continue
			}
			if literal, ok := spec.Values[0].(*ast.BasicLit); ok && literal.Kind == token.STRING {
				value, _ := strconv.Unquote(literal.Value)
				g.constants[pkg+"."+named.Name] = append(g.constants[pkg+"."+named.Name], value)
			}
		}
	}
}

// noteFields lets one comment serve the following fields that it names.
func (g *generator) noteFields(key string, structure *ast.StructType) {
	last := ""
	for _, field := range structure.Fields.List {
		if field.Doc != nil {
			last = field.Doc.Text()
		}
		for _, name := range field.Names {
			if field.Doc != nil || regexp.MustCompile(`\b`+name.Name+`\b`).MatchString(last) {
				g.comments[key+"."+name.Name] = last
			}
		}
	}
}

func (g *generator) schema(of reflect.Type) object {
	for of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	isText := reflect.PointerTo(of).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	switch kind := of.Kind(); {
	case of == reflect.TypeFor[yaml.Node]() || kind == reflect.Interface:
		return object{}
	case kind == reflect.Struct && len(g.properties(of)) > 0:
		s := object{"type": "object", "properties": g.properties(of), "additionalProperties": false}
		if isText {
			s["type"] = []string{"object", "string"}
		}
		return s
	case isText || kind == reflect.String && g.constants[g.read(of)] == nil:
		return object{"type": "string"}
	case kind == reflect.String:
		return g.single(object{"enum": g.constants[g.read(of)]})
	case kind == reflect.Slice:
		return object{"type": "array", "items": g.schema(of.Elem())}
	case kind == reflect.Map:
		s := object{"type": "object", "additionalProperties": g.schema(of.Elem())}
		if keys := g.constants[g.read(of.Key())]; keys != nil {
			s["propertyNames"] = object{"enum": keys}
		}
		return s
	case kind == reflect.Bool:
		return g.single(object{"type": "boolean"})
	case of.ConvertibleTo(reflect.TypeFor[float64]()):
		return g.single(object{"type": "number"})
	}
	g.t.Fatalf("no schema is known for %s", of)
	return nil
}

func (g *generator) single(s object) object {
	if !g.variables {
		return s
	}
	return object{"anyOf": []object{s, {"type": "string", "pattern": `\$\{.+\}`}}}
}

func (g *generator) properties(of reflect.Type) object {
	keys, properties := map[string]string{}, object{}
	for field := range of.Fields() {
		if key, option, _ := strings.Cut(field.Tag.Get("yaml"), ","); option == "inline" {
			maps.Copy(properties, g.properties(field.Type))
		} else if key != "" && key != "-" {
			keys[field.Name] = key
		}
	}
	for name, key := range keys {
		field, _ := of.FieldByName(name)
		s, comment := g.schema(field.Type), g.comments[g.read(of)+"."+name]
		if comment == "" && field.Type.Name() == name {
			comment = g.comments[g.read(field.Type)]
		}
		if comment != "" { // a field goes by its key there, where it is not an acronym in running text
			s["description"] = regexp.MustCompile(`^\w+|\b[A-Z][a-z]\w*`).
				ReplaceAllStringFunc(strings.Join(strings.Fields(comment), " "), func(word string) string {
					if keys[word] != "" {
						return "`" + keys[word] + "`"
					}
					return word
				})
		}
		properties[key] = s
	}
	return properties
}
