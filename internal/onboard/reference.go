package onboard

import (
	_ "embed"
	"io"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// maxLevels is how far a reference goes into the fields of an argument.
const maxLevels = 3

//go:embed reference.md.tmpl
var referenceText string

var referenceTemplate = template.Must(template.New("").Funcs(template.FuncMap{
	"text": markdown, "code": code, "arguments": arguments, "lower": strings.ToLower, "join": strings.Join,
}).Parse(referenceText))

// Reference writes a plugin's tools, REST operations, scopes and prompts as Markdown.
func Reference(w io.Writer, p *plugin.Plugin) error {
	return referenceTemplate.Execute(w, struct {
		*plugin.Plugin
		Others []*plugin.Operation
		Writes bool
	}{
		p,
		slices.DeleteFunc(slices.Clone(p.Operations), func(o *plugin.Operation) bool { return o.Tool || p.RESTPath(o) == "" }),
		slices.ContainsFunc(p.Tools(), func(o *plugin.Operation) bool { return o.Access != plugin.Read }),
	})
}

var escapes = strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", "&lt;", "[", `\[`, "*", `\*`, "`", "\\`")

// markdown keeps a document's text as text, on one line. It leaves whole code spans as they are.
func markdown(text string) string {
	parts := strings.Split(OneLine(text), "`")
	for i, part := range parts {
		switch {
		case i%2 == 0:
			parts[i] = escapes.Replace(part)
		case i == len(parts)-1 || part == "":
			parts[i] = escapes.Replace("`" + part)
		default:
			parts[i] = code(part)
		}
	}
	escaped := strings.Join(parts, "")
	if strings.IndexAny(escaped, "#>-+~") == 0 {
		return `\` + escaped
	}
	return escaped
}

func code(text string) string {
	return "`" + strings.NewReplacer("`", "'", "|", `\|`).Replace(OneLine(text)) + "`"
}

// row is one argument, or one of its fields.
type row struct {
	Name, Type, Description string
	Required                bool
}

func arguments(operation *plugin.Operation) []row { return rows("", decode(operation.Input.JSON), 1) }

// rows lists an object's fields, the required ones first.
func rows(prefix string, s object, level int) []row {
	var all []row
	properties, required := fields(s, "properties"), schema.Strings(s["required"])
	for _, needed := range []bool{true, false} {
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			if slices.Contains(required, name) != needed {
				continue
			}
			field, path := fields(properties, name), prefix+name
			description, _ := field["description"].(string)
			all = append(all, row{path, typeName(field), description, needed})
			if items := fields(field, "items"); items != nil {
				field, path = items, path+"[]"
			}
			if level < maxLevels {
				all = append(all, rows(path+".", field, level+1)...)
			}
		}
	}
	return all
}

func typeName(s object) string {
	var names []string
	add := func(name string) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if values := choices(s); len(values) > 0 && len(values) <= 20 {
		for _, value := range values {
			add(code(strings.Trim(value, `"`)))
		}
		return strings.Join(names, ", ")
	}
	for _, name := range schema.Strings(s["type"]) {
		if format, ok := s["format"].(string); ok && name == "string" {
			name = markdown(format)
		} else if name == "array" {
			name = "list of " + typeName(fields(s, "items"))
		}
		add(name)
	}
	if names == nil {
		for _, variant := range variants(s) {
			add(typeName(variant))
		}
	}
	if names == nil {
		return "any"
	}
	return strings.Join(names, " or ")
}
