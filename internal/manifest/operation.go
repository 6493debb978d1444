package manifest

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// usualKinds are the credentials that may call an operation which names none.
var usualKinds = []plugin.Kind{plugin.Key, plugin.Agent, plugin.OAuth}

// builder makes one plugin's operations.
type builder struct {
	*Manifest
	*Report
	file     string
	at       yamlfile.Place
	document *openapi.Document
	handlers map[string]sdk.Handler
	taken    map[string]string            // the operation that has each name and each request
	routes   map[string][]plugin.Template // all that the backend is known to serve, by method
	used     map[string]bool              // which of the plugin's own arguments an operation has
	served   map[*openapi.Route]*draft
}

func (b *builder) operation(name string, entry operationEntry, at yamlfile.Place) (*draft, error) {
	if !toolName.MatchString(name) {
		return nil, at.Errorf("a name has up to 64 letters, digits, _ and -")
	}
	r, err := b.source(name, entry, at)
	if err != nil {
		return nil, err
	}
	d, err := b.newDraft(r)
	if err != nil {
		return nil, at.Wrap(err)
	}
	d.Name = name
	d.describe(entry)
	for _, step := range []func(*draft, operationEntry, yamlfile.Place) error{
		b.guard, b.handle, b.changeArguments, reserve, b.reserveShared, free, checkBody, compile, b.shapeResult, b.claim,
	} {
		if err := step(d, entry, at); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// source returns the route that an entry declares, or that it names in the document.
func (b *builder) source(name string, entry operationEntry, at yamlfile.Place) (*openapi.Route, error) {
	if entry.Route == "" {
		r, err := b.document.Find(cmp.Or(strings.TrimSpace(entry.Operation), name))
		needsRoute := entry.Handler == "" && b.BackendKind == plugin.HTTPBackend
		if err != nil && !needsRoute && entry.Operation == "" {
			return &openapi.Route{Method: http.MethodPost}, nil // plugin.yaml declares all its arguments
		} else if err != nil {
			return nil, at.At("operation").Wrap(err)
		}
		return r, nil
	}
	r, ok := openapi.ParseRoute(entry.Route)
	if !ok || entry.Operation != "" {
		return nil, at.At("route").Errorf(`expected a method and a path, such as "POST /notes", and no "operation" beside it`)
	}
	return r, nil
}

// describe settles what the operation says of itself. The method gives the defaults.
func (d *draft) describe(entry operationEntry) {
	summary, details := d.route.Describe()
	d.Title = cmp.Or(entry.Title, summary, strings.ToUpper(d.Name[:1])+strings.ReplaceAll(d.Name[1:], "_", " "))
	d.Description = cmp.Or(strings.TrimSpace(entry.Description), details, entry.Title)
	if d.Description == "" {
		d.Description, d.Undescribed = d.Title, true
	}
	switch {
	case entry.Dangerous || d.Method == http.MethodDelete:
		d.Access = plugin.Dangerous
	case *cmp.Or(entry.ReadOnly, new(d.Method == http.MethodGet)):
		d.Access = plugin.Read
	default:
		d.Access = plugin.Write
	}
	replaces := d.Access != plugin.Read && d.Method != http.MethodPost
	d.Destructive = *cmp.Or(entry.Destructive, new(d.Access != plugin.Read))
	d.Idempotent = *cmp.Or(entry.Idempotent, new(replaces || d.Access == plugin.Read))
	d.Tool = *cmp.Or(entry.Tool, new(d.Method != http.MethodDelete && d.Unfit == ""))
	d.Limit, d.Timeout = entry.Limit, time.Duration(entry.Timeout)
}

// guard settles who may call the operation.
func (b *builder) guard(d *draft, entry operationEntry, at yamlfile.Place) error {
	d.Scopes = entry.Scopes
	if len(d.Scopes) == 0 {
		return at.Errorf(`say which scopes it needs, or "scopes: any"`)
	}
	for _, scope := range slices.Concat(d.Scopes...) {
		if _, ok := b.Plugin.Scopes[scope]; !ok {
			return at.At("scopes").Errorf("%q is not among the plugin's scopes", scope)
		}
	}
	for _, kind := range entry.Credentials {
		if b.Plugin.Prefix(kind) == "" {
			return at.At("credentials").Errorf("%q is not among the plugin's key_prefixes", kind)
		}
	}
	d.Credentials = entry.Credentials
	if len(d.Credentials) == 0 {
		d.Credentials = usualKinds
	}
	for _, role := range entry.Roles {
		if !slices.Contains(policy.Roles, policy.Role(strings.ToLower(role))) {
			return at.At("roles").Errorf("%q is none of the roles %v", role, policy.Roles)
		}
		d.Roles = append(d.Roles, strings.ToLower(role))
	}
	if d.Tool && (d.Upload || d.Download) {
		return at.At("tool").Errorf("it cannot be a tool: %s", d.Unfit)
	}
	if d.Access == plugin.Dangerous && *cmp.Or(entry.ReadOnly, new(false)) {
		return at.At("read_only").Errorf("a DELETE or a dangerous operation is not read-only")
	}
	return nil
}

func (b *builder) handle(d *draft, entry operationEntry, at yamlfile.Place) error {
	d.Handler, d.MaxWaits = b.handlers[entry.Handler], entry.MaxWaits
	if entry.Handler != "" && d.Handler == nil {
		missing := at.At("handler").Errorf("the plugin has no Go handler %q", entry.Handler)
		b.Unhandled = errors.Join(b.Unhandled, missing)
		d.Handler = func(context.Context, sdk.Host, sdk.Arguments) (sdk.Reply, error) {
			return sdk.Reply{}, missing
		}
	}
	switch {
	case d.MaxWaits < 0:
		return at.At("max_waits").Errorf("cannot be negative")
	case d.Handler != nil && entry.Route == "":
		d.Path = "" // it only borrows the document's arguments
	case d.MaxWaits > 0:
		return at.At("max_waits").Errorf("only a handler with no route can wait")
	}
	return nil
}

// claim keeps names and routes unique, so that a rule against a name cannot be
// dodged by reaching the same request under another.
func (b *builder) claim(d *draft, entry operationEntry, at yamlfile.Place) error {
	claims := []string{strings.ToLower(d.Name)}
	d.Identity = "handler " + cmp.Or(entry.Handler, d.Name)
	if d.Path != "" {
		d.Identity = d.Request()
		claims = append(claims, d.Identity)
	}
	for _, claim := range claims {
		if other, taken := b.taken[claim]; taken {
			return at.Errorf("%s is already taken by %s", claim, other)
		}
		b.taken[claim] = d.Name
	}
	d.Template = plugin.ParseTemplate(d.Path)
	for _, other := range b.routes[d.Method] {
		if other.ConflictsWith(d.Template) {
			d.ConflictingRoutes = append(d.ConflictingRoutes, other)
		}
	}
	return nil
}
