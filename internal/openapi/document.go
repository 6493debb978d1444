package openapi

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// maxPaths is the most that a document may have.
const maxPaths = 20_000

var (
	// methods are those that an operation may have.
	methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	// otherMethods are the rest of those that a document may describe.
	otherMethods = []string{http.MethodHead, http.MethodOptions, http.MethodTrace, "QUERY"}
)

// document is a Swagger 2.0, OpenAPI 3.0 or OpenAPI 3.1 document. The versions
// are read alike, since real documents mix their forms.
type document struct {
	library
	root   object
	routes []*route // by path, then method
	// named has the routes by operationId, by "METHOD /path" and by the name that they would get.
	named map[string][]*route
	// broken are the paths that cannot be read.
	broken []string

	patterns      map[string]bool // whether each can be enforced
	work, inlined int             // bytes of schema so far
}

// route is one operation of a document, or one that the manifest declares.
type route struct {
	method, path    string
	id, name        string
	item, operation object
}

func (r *route) String() string { return r.method + " " + r.path }

func newDocument(folder Folder) *document {
	return &document{library: library{folder: folder, files: map[string]*file{}}, named: map[string][]*route{}, patterns: map[string]bool{}}
}

func (d *document) read(name string) error {
	f := d.open(name)
	if f.err != nil {
		return f.err
	}
	d.root = as[object](f.tree)
	paths, err := d.follow(d.root["paths"])
	if err != nil {
		return err
	}
	if version := word(d.root["swaggerVersion"]); version != "" {
		return fmt.Errorf("%s:1: Swagger %.10s is too old; convert it to 2.0 or later", d.label(name), version)
	}
	if len(paths) > maxPaths {
		return fmt.Errorf("%s has more than the limit of %d paths", d.label(name), maxPaths)
	}
	for _, path := range sortedKeys(paths) {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		item, err := d.follow(paths[path])
		if err != nil {
			d.broken = append(d.broken, fmt.Sprintf("%s is left out: %v", path, err))
		}
		d.addRoutes("/"+strings.TrimPrefix(strings.TrimSpace(path), "/"), item)
	}
	switch {
	case len(d.routes) > 0:
		return nil
	case len(d.broken) > 0:
		return fmt.Errorf("%s has no usable operation: %s", d.label(name), d.broken[0])
	}
	return fmt.Errorf(`%s:1: expected an OpenAPI document, with operations under "paths"`, d.label(name))
}

func (d *document) addRoutes(path string, item object) {
	keys := sortedKeys(item)
	for _, method := range slices.Concat(methods, otherMethods) {
		i := slices.IndexFunc(keys, func(key string) bool { return strings.EqualFold(key, method) })
		if i < 0 {
			continue
		}
		operation, err := d.follow(item[keys[i]])
		if err != nil {
			d.broken = append(d.broken, fmt.Sprintf("%s %s is left out: %v", method, path, err))
			continue
		}
		r := &route{method: method, path: path, id: word(operation["operationId"]), item: item, operation: operation}
		r.name = operationName(r)
		d.routes = append(d.routes, r)
		for _, name := range slices.Compact([]string{r.String(), cmp.Or(r.id, r.name), r.name}) {
			d.named[name] = append(d.named[name], r)
		}
	}
}

// find returns the one route that a name stands for.
func (d *document) find(name string) (*route, error) {
	if r, ok := parseRoute(name); ok {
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

func parseRoute(text string) (_ *route, ok bool) {
	method, path, _ := strings.Cut(strings.TrimSpace(text), " ")
	r := &route{method: strings.ToUpper(method), path: strings.TrimSpace(path)}
	return r, slices.Contains(methods, r.method) && strings.HasPrefix(r.path, "/")
}

// credentialHeaders are those in which the backend takes its API keys.
func (d *document) credentialHeaders() []string {
	var names []string
	for _, schemes := range []any{d.root["securityDefinitions"], as[object](d.root["components"])["securitySchemes"]} {
		for _, scheme := range as[object](schemes) {
			if scheme := as[object](scheme); word(scheme["in"]) == "header" {
				names = append(names, word(scheme["name"]))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
