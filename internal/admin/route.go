package admin

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/edge"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

// none is the body of a request or reply that has none.
type none struct{}

// route is one operation, from which both its handler and its documentation come.
type route struct {
	method, path, id, summary string
	query                     []string
	status                    int
	in, out                   reflect.Type
	handle                    func(*request) (any, error)
}

// newRoute reads a line such as "GET /teams/{team}/keys?product&creator".
func newRoute[In, Out any](line, id, summary string, status int, handle func(*request, In) (Out, error)) route {
	r := route{id: id, summary: summary, status: status, in: reflect.TypeFor[In](), out: reflect.TypeFor[Out]()}
	r.method, r.path, _ = strings.Cut(line, " ")
	if path, query, ok := strings.Cut(r.path, "?"); ok {
		r.path, r.query = path, strings.Split(query, "&")
	}
	r.handle = func(call *request) (any, error) {
		if text := call.URL.Path + strings.Join(slices.Concat(slices.Collect(maps.Values(call.URL.Query()))...), " "); !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			return nil, fault.New(fault.InvalidRequest, "The URL is not UTF-8 text.")
		}
		for name := range call.URL.Query() {
			if !slices.Contains(r.query, name) {
				return nil, fault.New(fault.InvalidRequest, "%.80q is not a parameter here; there are: %v.", name, r.query)
			}
		}
		var in In
		if err := readBody(call.Body, &in); err != nil {
			return nil, err
		}
		return handle(call, in)
	}
	return r
}

func readBody(body io.Reader, into any) error {
	data, err := io.ReadAll(body)
	if err != nil {
		return fault.New(fault.PayloadTooLarge, "The body broke off, or is over the limit of %d MiB.", edge.MaxBody>>20)
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if len(data) == 0 {
		return nil
	}
	err = json.Unmarshal(data, into, json.RejectUnknownMembers(true))
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case err == nil:
		var fields map[string]jsontext.Value
		_ = json.Unmarshal(data, &fields)
		for name, value := range fields { // a null creator, say, is a caller's slip that would give a stronger key
			if value.Kind() == 'n' {
				return fault.New(fault.InvalidRequest, "%s cannot be null; leave it out for none.", name)
			}
		}
		return nil
	case !ok:
		return fault.New(fault.InvalidRequest, "The body is not acceptable JSON: %s.", schema.Explain(err))
	case mismatch.Err != nil:
		return fault.New(fault.InvalidRequest, "The body's %.120q: %.200s.", mismatch.JSONPointer, mismatch.Err)
	}
	return fault.New(fault.InvalidRequest, "The body's %.120q has the wrong type.", mismatch.JSONPointer)
}

var (
	pathParameter = regexp.MustCompile(`\{(\w+)\}`)
	parameterDocs = map[string]string{
		"team":    "The team's external id",
		"member":  "The member's external id",
		"force":   "true lets a team lose its last owner",
		"product": "Only this product's",
		"creator": "Only those of the member with this external id",
		"before":  "The id of the last item of the page before. A page has 200 items, newest first",
		"since":   "An RFC 3339 time",
		"until":   "An RFC 3339 time",
		"by":      "Any of hour, team, product, tool, credential and outcome, between commas. Default: team,product,tool",
	}
)

// Document returns the API's OpenAPI document.
var Document = sync.OnceValue(func() *huma.OpenAPI {
	registry := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	registry.RegisterTypeAlias(reflect.TypeFor[yamlfile.Duration](), reflect.TypeFor[string]())
	registry.RegisterTypeAlias(reflect.TypeFor[limit.Set](), reflect.TypeFor[map[string]string]())
	content := func(t reflect.Type) map[string]*huma.MediaType {
		if t == reflect.TypeFor[none]() {
			return nil
		}
		return map[string]*huma.MediaType{"application/json": {Schema: registry.Schema(t, true, "")}}
	}
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0", Info: &huma.Info{Title: "Gatehouse management API", Version: "1"},
		Security:   []map[string][]string{{"token": {}}},
		Components: &huma.Components{Schemas: registry, SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}},
	}
	for _, route := range routes() {
		operation := &huma.Operation{
			Method: route.method, Path: prefix + route.path, OperationID: route.id, Summary: route.summary,
			Responses: map[string]*huma.Response{
				strconv.Itoa(route.status): {Description: http.StatusText(route.status), Content: content(route.out)},
				"default":                  {Description: "An error", Content: content(reflect.TypeFor[fault.Body]())},
			},
		}
		parameter := func(name, in string) {
			operation.Parameters = append(operation.Parameters,
				&huma.Param{Name: name, In: in, Required: in == "path", Description: parameterDocs[name], Schema: &huma.Schema{Type: "string"}})
		}
		for _, match := range pathParameter.FindAllStringSubmatch(route.path, -1) {
			parameter(match[1], "path")
		}
		for _, name := range route.query {
			parameter(name, "query")
		}
		if body := content(route.in); body != nil {
			operation.RequestBody = &huma.RequestBody{Content: body}
		}
		document.AddOperation(operation)
	}
	return document
})
