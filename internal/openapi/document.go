// Package openapi reads Swagger 2.0 and OpenAPI 3 documents, as they are written in the
// wild, into drafts of operations. It refuses a bad one with the file and the line.
package openapi

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
)

const (
	// maxPaths is the most that a document may have.
	maxPaths = 20_000
	maxTitle = 100
)

var (
	// methods are those that an operation may have.
	methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	// otherMethods are the rest of those that a document may describe.
	otherMethods = []string{http.MethodHead, http.MethodOptions, http.MethodTrace, "QUERY"}
)

// Document is a Swagger 2.0, OpenAPI 3.0 or OpenAPI 3.1 document. The versions
// are read alike, since real documents mix their forms.
type Document struct {
	library
	root   object
	Routes []*Route // by path, then method
	// named has the routes by operationId, by "METHOD /path" and by the name that they would get.
	named map[string][]*Route
	// Broken are the paths that cannot be read.
	Broken []string

	patterns      map[string]bool // whether each can be enforced
	work, inlined int             // bytes of schema so far
}

// Route is one operation of a document, or one that the manifest declares.
type Route struct {
	Method, Path    string
	id, name        string
	item, operation object
}

// String returns the method and the path.
func (r *Route) String() string { return r.Method + " " + r.Path }

// New returns a document of no routes, among the files of a folder. Dir is what errors call the folder.
func New(files fs.FS, dir string) *Document {
	return &Document{
		library: library{folder: files, dir: dir, files: map[string]*file{}},
		named:   map[string][]*Route{}, patterns: map[string]bool{},
	}
}

// Read takes in the routes of one of the folder's files.
func (d *Document) Read(name string) error {
	f := d.open(name)
	if f.err != nil {
		return f.err
	}
	d.root = tree.As[object](f.tree)
	paths, err := d.follow(d.root["paths"])
	if err != nil {
		return err
	}
	if version := tree.Word(d.root["swaggerVersion"]); version != "" {
		return fmt.Errorf("%s:1: Swagger %.10s is too old; convert it to 2.0 or later", d.label(name), version)
	}
	if len(paths) > maxPaths {
		return fmt.Errorf("%s has more than the limit of %d paths", d.label(name), maxPaths)
	}
	for _, path := range tree.SortedKeys(paths) {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		item, err := d.follow(paths[path])
		if err != nil {
			d.Broken = append(d.Broken, fmt.Sprintf("%s is left out: %v", path, err))
		}
		d.addRoutes("/"+strings.TrimPrefix(strings.TrimSpace(path), "/"), item)
	}
	switch {
	case len(d.Routes) > 0:
		return nil
	case len(d.Broken) > 0:
		return fmt.Errorf("%s has no usable operation: %s", d.label(name), d.Broken[0])
	}
	return fmt.Errorf(`%s:1: expected an OpenAPI document, with operations under "paths"`, d.label(name))
}

func (d *Document) addRoutes(path string, item object) {
	keys := tree.SortedKeys(item)
	for _, method := range slices.Concat(methods, otherMethods) {
		i := slices.IndexFunc(keys, func(key string) bool { return strings.EqualFold(key, method) })
		if i < 0 {
			continue
		}
		operation, err := d.follow(item[keys[i]])
		if err != nil {
			d.Broken = append(d.Broken, fmt.Sprintf("%s %s is left out: %v", method, path, err))
			continue
		}
		r := &Route{Method: method, Path: path, id: tree.Word(operation["operationId"]), item: item, operation: operation}
		r.name = operationName(r)
		d.Routes = append(d.Routes, r)
		for _, name := range slices.Compact([]string{r.String(), cmp.Or(r.id, r.name), r.name}) {
			d.named[name] = append(d.named[name], r)
		}
	}
}

// Find returns the one route that a name stands for.
func (d *Document) Find(name string) (*Route, error) {
	if r, ok := ParseRoute(name); ok {
		name = r.String()
	}
	found := d.named[name]
	switch {
	case d.root == nil:
		return nil, fmt.Errorf(`there is no document to find %q in; set "openapi", or declare it with "route"`, name)
	case len(found) == 0:
		return nil, fmt.Errorf("the OpenAPI document has no operation %q", name)
	case len(found) > 1:
		return nil, fmt.Errorf(`%q is both %s and %s; choose one, as in "operation: %[2]s"`, name, found[0], found[1])
	}
	return found[0], nil
}

// ParseRoute reads text such as "POST /notes".
func ParseRoute(text string) (_ *Route, ok bool) {
	method, path, _ := strings.Cut(strings.TrimSpace(text), " ")
	r := &Route{Method: strings.ToUpper(method), Path: strings.TrimSpace(path)}
	return r, slices.Contains(methods, r.Method) && strings.HasPrefix(r.Path, "/")
}

// credentialHeaders are those in which the backend takes its API keys.
func (d *Document) credentialHeaders() []string {
	var names []string
	for _, schemes := range []any{d.root["securityDefinitions"], tree.As[object](d.root["components"])["securitySchemes"]} {
		for _, scheme := range tree.As[object](schemes) {
			if scheme := tree.As[object](scheme); tree.Word(scheme["in"]) == "header" {
				names = append(names, tree.Word(scheme["name"]))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Describe returns the route's summary, if that is fit for a title, and its description.
func (r *Route) Describe() (summary, details string) {
	summary, details = schema.Prose(r.operation["summary"]), schema.Prose(r.operation["description"])
	if !strings.HasPrefix(strings.ToLower(details), strings.ToLower(strings.TrimSuffix(summary, "."))) {
		details = schema.Sentences(summary, details)
	}
	if tree.IsTrue(r.operation["deprecated"]) {
		details = schema.Sentences("Deprecated.", details)
	}
	if len(summary) > maxTitle || strings.Contains(summary, "\n") {
		summary = ""
	}
	return summary, schema.Prose(details)
}

// Template returns the route's path as a router reads it.
func (r *Route) Template() plugin.Template {
	path, _ := splitPath(r.Path, nil)
	return plugin.ParseTemplate(path)
}
