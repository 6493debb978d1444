package openapi

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

// builder makes one plugin's operations.
type builder struct {
	plugin   *plugin.Plugin
	document *document
	handlers map[string]plugin.Handler
	taken    map[string]string            // the operation that has each name and each route
	routes   map[string][]plugin.Template // all that the backend is known to serve, by method
}

func (b builder) operation(name string, entry operationEntry, at yamlfile.Place) (*plugin.Operation, error) {
	if !toolName.MatchString(name) {
		return nil, at.Errorf("a name has up to 64 letters, digits, _ and -")
	}
	d, err := b.source(name, entry, at)
	if err != nil {
		return nil, err
	}
	d.Name = name
	d.describe(entry)
	for _, step := range []func(*draft, operationEntry, yamlfile.Place) error{b.guard, b.handle, changeArguments, compile, b.claim} {
		if err := step(d, entry, at); err != nil {
			return nil, err
		}
	}
	return &d.Operation, nil
}

// source returns the operation as its route or the document gives it.
func (b builder) source(name string, entry operationEntry, at yamlfile.Place) (*draft, error) {
	if entry.Route != "" {
		route, ok := parseRoute(entry.Route)
		if !ok {
			return nil, at.At("route").Errorf(`expected a method and a path, such as "POST /notes"`)
		}
		return &draft{Operation: plugin.Operation{Method: route.method, Path: route.path}}, nil
	}
	id := cmp.Or(entry.Operation, name)
	route, ok := b.document.routes[id]
	if !ok {
		return nil, at.At("operation").Errorf("the OpenAPI document has no operation %q", id)
	}
	d, err := b.document.draft(route)
	if err != nil {
		return nil, at.Errorf("%w", err)
	}
	return d, nil
}

func parseRoute(text string) (_ route, ok bool) {
	method, path, _ := strings.Cut(strings.TrimSpace(text), " ")
	r := route{method: strings.ToUpper(method), path: strings.TrimSpace(path)}
	return r, slices.Contains(methods, r.method) && strings.HasPrefix(r.path, "/")
}

// describe settles what the operation says of itself. The method gives the defaults.
func (d *draft) describe(entry operationEntry) {
	d.Title = cmp.Or(entry.Title, d.Title, d.Name)
	d.Description = strings.TrimSpace(cmp.Or(entry.Description, d.Description, d.Title))
	switch {
	case entry.Dangerous || d.Method == http.MethodDelete:
		d.Access = plugin.Dangerous
	case *cmp.Or(entry.ReadOnly, new(d.Method == http.MethodGet)):
		d.Access = plugin.Read
	default:
		d.Access = plugin.Write
	}
	replaces := d.Access != plugin.Read && d.Method != http.MethodPost
	d.Destructive = *cmp.Or(entry.Destructive, new(replaces || d.Access == plugin.Dangerous))
	d.Idempotent = *cmp.Or(entry.Idempotent, new(replaces || d.Access == plugin.Read))
	d.Tool = *cmp.Or(entry.Tool, new(d.Method != http.MethodDelete && !d.Upload && !d.Download))
	d.Limit, d.Timeout = entry.Limit, time.Duration(entry.Timeout)
}

// guard settles who may call the operation.
func (b builder) guard(d *draft, entry operationEntry, at yamlfile.Place) error {
	if d.Scopes = entry.Scopes; len(d.Scopes) == 0 {
		return at.Errorf(`say which scopes it needs, or "scopes: any"`)
	}
	for _, scope := range slices.Concat(d.Scopes...) {
		if _, ok := b.plugin.Scopes[scope]; !ok {
			return at.At("scopes").Errorf("%q is not among the plugin's scopes", scope)
		}
	}
	for _, kind := range entry.Credentials {
		if b.plugin.Prefix(kind) == "" {
			return at.At("credentials").Errorf("%q is not among the plugin's key_prefixes", kind)
		}
	}
	if d.Credentials = entry.Credentials; len(d.Credentials) == 0 {
		d.Credentials = slices.DeleteFunc(slices.Clone(plugin.Kinds), func(kind plugin.Kind) bool { return kind == plugin.Enrollment })
	}
	if d.Tool && (d.Upload || d.Download) {
		return at.At("tool").Errorf("an upload or a download cannot be a tool")
	}
	return nil
}

func (b builder) handle(d *draft, entry operationEntry, at yamlfile.Place) error {
	d.Handler, d.MaxWaits = b.handlers[entry.Handler], entry.MaxWaits
	switch {
	case entry.Handler != "" && d.Handler == nil:
		return at.At("handler").Errorf("the plugin has no Go handler %q", entry.Handler)
	case d.Handler != nil && entry.Route == "":
		d.Path = "" // it only borrows the document's arguments
	case d.MaxWaits > 0:
		return at.At("max_waits").Errorf("only a handler with no route can wait")
	}
	return nil
}

func changeArguments(d *draft, entry operationEntry, at yamlfile.Place) error {
	for _, name := range slices.Sorted(maps.Keys(entry.Arguments)) {
		change := entry.Arguments[name]
		wire := cmp.Or(change.From, name)
		i := slices.IndexFunc(d.arguments, func(a *argument) bool { return a.Wire == wire })
		if i < 0 && change.Schema == nil {
			return at.At("arguments", name).Errorf("the operation has no argument %q; to add one, give it a schema", wire)
		} else if i < 0 {
			i = d.declare(wire)
		}
		a := d.arguments[i]
		a.Name, a.Aliases, a.Gathers, a.required = name, change.Aliases, change.Gathers, a.required || change.Required
		maps.Copy(a.schema, change.Schema)
		if change.Description != "" {
			a.schema["description"] = strings.TrimSpace(change.Description)
		}
	}
	return nil
}

// declare adds an argument where the route implies, and returns its index.
func (d *draft) declare(wire string) int {
	a := &argument{Parameter: plugin.Parameter{Wire: wire, In: plugin.InField, Explode: true}, schema: object{}}
	switch {
	case strings.Contains(d.Path, "{"+wire+"}"):
		a.In, a.required = plugin.InPath, true
	case d.Method == http.MethodGet || d.Method == http.MethodDelete:
		a.In = plugin.InQuery
	default:
		d.BodyType = cmp.Or(d.BodyType, "application/json")
	}
	d.arguments = append(d.arguments, a)
	return len(d.arguments) - 1
}

// compile makes the one flat object of arguments that callers see.
func compile(d *draft, _ operationEntry, at yamlfile.Place) (err error) {
	properties, required := object{}, []string{}
	unfilled := d.Path
	for _, a := range d.arguments {
		if _, twice := properties[a.Name]; twice || !argumentName.MatchString(a.Name) {
			return at.At("arguments").Errorf("%q is not a safe and unique name for an argument; rename it", a.Name)
		}
		if a.In == plugin.InPath {
			unfilled = strings.ReplaceAll(unfilled, "{"+a.Wire+"}", "")
		}
		properties[a.Name], d.Parameters = a.schema, append(d.Parameters, a.Parameter)
		if a.required {
			required = append(required, a.Name)
		}
	}
	if missing := placeholder.FindString(unfilled); missing != "" {
		return at.Errorf("no argument fills %s in the path", missing)
	}
	root := object{"type": "object", "properties": properties, "additionalProperties": false}
	if len(required) > 0 {
		root["required"] = required
	}
	if d.Input, err = schema.Compile(root); err != nil {
		return at.Errorf("its schema does not compile: %w", err)
	}
	return nil
}

// claim keeps names and routes unique, so that a rule against a name cannot be
// dodged by reaching the same request under another.
func (b builder) claim(d *draft, _ operationEntry, at yamlfile.Place) error {
	claims := []string{strings.ToLower(d.Name)}
	if d.Path != "" {
		claims = append(claims, d.Method+" "+placeholder.ReplaceAllString(d.Path, "{}"))
	}
	for _, claim := range claims {
		if other, taken := b.taken[claim]; taken {
			return at.Errorf("%s is already taken by %s", claim, other)
		}
		b.taken[claim] = d.Name
	}
	d.Template = plugin.ParseTemplate(d.Path)
	for _, other := range b.routes[d.Method] {
		if other.Rivals(d.Template) {
			d.Rivals = append(d.Rivals, other)
		}
	}
	return nil
}
