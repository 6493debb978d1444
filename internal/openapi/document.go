package openapi

import (
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// maxDocument is the size of the largest OpenAPI document.
const maxDocument = 32 << 20

var methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// object is a JSON object of the document.
type object = map[string]any

// document is an OpenAPI 3.1 document in JSON.
type document struct {
	root   object
	routes map[string]route // by operationId
}

type route struct {
	method, path string
	operation    object
}

// draft is an operation before the manifest has had its say.
type draft struct {
	plugin.Operation
	arguments []*argument
}

type argument struct {
	plugin.Parameter
	schema   object
	required bool
}

func readDocument(files fs.FS, name string) (*document, error) {
	if info, err := fs.Stat(files, name); err == nil && info.Size() > maxDocument {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxDocument>>20)
	}
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	root, err := schema.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not valid JSON: %s", name, schema.Explain(err))
	}
	d := &document{root: as[object](root), routes: map[string]route{}}
	for path, item := range as[object](d.root["paths"]) {
		for _, method := range methods {
			operation := as[object](as[object](item)[strings.ToLower(method)])
			if id := as[string](operation["operationId"]); id != "" {
				d.routes[id] = route{method, path, operation}
			}
		}
	}
	return d, nil
}

// as returns value as a T, or T's zero value.
func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func (d *document) draft(r route) (*draft, error) {
	inlined, err := d.inline([]any{r.operation["parameters"], r.operation["requestBody"]}, nil)
	if err != nil {
		return nil, err
	}
	parameters, body := as[[]any](as[[]any](inlined)[0]), as[object](as[[]any](inlined)[1])
	draft := &draft{Operation: plugin.Operation{
		Method: r.method, Path: r.path, Title: as[string](r.operation["summary"]), Description: as[string](r.operation["description"]),
	}}
	for _, parameter := range parameters {
		draft.addParameter(as[object](parameter))
	}
	draft.addBody(body)
	for status, response := range as[object](r.operation["responses"]) {
		if content := as[object](as[object](response)["content"]); strings.HasPrefix(status, "2") && len(content) > 0 {
			draft.ReturnsJSON = jsonType(content) != ""
			draft.Download = !draft.ReturnsJSON
		}
	}
	return draft, nil
}

// addParameter leaves out headers: the gateway sets those.
func (d *draft) addParameter(parameter object) {
	name, in := as[string](parameter["name"]), plugin.Location(as[string](parameter["in"]))
	if in != plugin.InPath && in != plugin.InQuery {
		return
	}
	own := object{}
	maps.Copy(own, as[object](parameter["schema"]))
	if description := parameter["description"]; description != nil {
		own["description"] = description
	}
	d.arguments = append(d.arguments, &argument{
		Parameter: plugin.Parameter{Name: name, Wire: name, In: in, Style: as[string](parameter["style"]), Explode: parameter["explode"] != false},
		schema:    own, required: in == plugin.InPath || as[bool](parameter["required"]),
	})
}

func (d *draft) addBody(body object) {
	content := as[object](body["content"])
	d.BodyType, d.BodyRequired = jsonType(content), as[bool](body["required"])
	d.Upload = len(content) > 0 && d.BodyType == ""
	root := as[object](as[object](content[d.BodyType])["schema"])
	properties := as[object](root["properties"])
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if property := as[object](properties[name]); !as[bool](property["readOnly"]) {
			d.arguments = append(d.arguments, &argument{
				Parameter: plugin.Parameter{Name: name, Wire: name, In: plugin.InField},
				schema:    property, required: slices.Contains(as[[]any](root["required"]), any(name)),
			})
		}
	}
}

// jsonType returns the first JSON media type of a content map, or "".
func jsonType(content object) string {
	for _, name := range slices.Sorted(maps.Keys(content)) {
		if schema.IsJSON(name) {
			return name
		}
	}
	return ""
}

// inline returns a copy of value with every reference replaced by its target.
func (d *document) inline(value any, within []string) (_ any, err error) {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i := 0; i < len(value) && err == nil; i++ {
			items[i], err = d.inline(value[i], within)
		}
		return items, err
	case object:
		copied := object{}
		ref := as[string](value["$ref"])
		if ref != "" && !slices.Contains(within, ref) { // a cycle ends in an open schema
			var target any = d.root
			for token := range jsontext.Pointer(strings.TrimPrefix(ref, "#")).Tokens() {
				target = as[object](target)[token]
			}
			if target == nil || !strings.HasPrefix(ref, "#/") {
				return nil, fmt.Errorf("the reference %s names nothing in the document", ref)
			}
			if target, err = d.inline(target, append(within, ref)); err != nil {
				return nil, err
			}
			maps.Copy(copied, as[object](target))
		}
		for key, field := range value {
			if key != "$ref" && err == nil {
				copied[key], err = d.inline(field, within)
			}
		}
		return copied, err
	}
	return value, nil
}
