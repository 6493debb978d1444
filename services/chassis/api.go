package chassis

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// huma takes these settings only as package variables. Nothing here differs
// between services: their own conventions travel in the request's context.
func init() {
	huma.DefaultArrayNullable = false
	huma.ValidateStrictCasing = true
	huma.NewError = func(status int, _ string, _ ...error) huma.StatusError { return &errorReply{status: status} }
	huma.NewErrorWithContext = func(ctx huma.Context, status int, message string, causes ...error) huma.StatusError {
		return replyTo(ctx.Context(), fromHuma(status, message, causes))
	}
}

// Config is what differs between services.
type Config struct {
	Title, Version string
	// Prefix, such as "/api/v1", goes before the path of every operation.
	Prefix string
	// Rename replaces error codes, and their statuses, as replies are written.
	Rename map[Code]Code
	// Strip, if set, picks characters to remove from every string in a JSON body.
	Strip func(rune) bool
	// StrictQuery refuses query parameters that an operation does not declare.
	StrictQuery bool
}

// API is a service's operations.
type API struct {
	huma.API

	config Config
	mux    *http.ServeMux
}

// NewAPI returns an API with no operations. It needs no [service.Deps], so that the
// document can be generated without a database.
func NewAPI(config Config) *API {
	settings := huma.DefaultConfig(config.Title, config.Version)
	settings.OpenAPIPath, settings.DocsPath, settings.SchemasPath = "", "", ""
	settings.CreateHooks = nil // they would add "$schema" to every reply
	settings.RejectUnknownQueryParameters = config.StrictQuery
	api := &API{config: config, mux: http.NewServeMux()}
	api.API = humago.New(api.mux, settings)
	api.mux.HandleFunc("/", api.noRoute)
	return api
}

// Reply is the output of an operation that answers with a JSON body alone.
type Reply[T any] struct{ Body T }

// Register adds an operation. I and O are huma's input and output structs; an
// input that embeds [Upload] and an output of [Download] are documented as such.
// The operation's middlewares run before its body is read.
func Register[I, O any](api *API, op huma.Operation, handle func(context.Context, *sdk.Caller, *I) (*O, error)) {
	op.Path = api.config.Prefix + op.Path
	op.Middlewares = append(slices.Clone(op.Middlewares), Guard(api.checkBody))
	if _, ok := any(new(O)).(*Download); ok {
		op.Responses = downloadResponses()
	}
	huma.Register(api.API, op, func(ctx context.Context, in *I) (*O, error) {
		out, err := handle(ctx, CallerFrom(ctx), in)
		if err != nil {
			return nil, replyTo(ctx, err)
		}
		return out, nil
	})
	// Described afterwards, because huma reads any body that it knows of.
	if _, ok := any(new(I)).(interface{ ReadFile() (*File, error) }); ok {
		api.OpenAPI().Paths[op.Path].Post.RequestBody = uploadBody()
	}
}

// Guard is a middleware that answers with check's error, if there is one.
func Guard(check func(huma.Context) error) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		if err := check(ctx); err != nil {
			r, w := humago.Unwrap(ctx)
			WriteError(w, r, err)
			return
		}
		next(ctx)
	}
}

// Needs lets through callers that hold any of the scopes.
func Needs(scopes ...string) huma.Middlewares {
	return huma.Middlewares{Guard(func(ctx huma.Context) error { return CheckScope(CallerFrom(ctx.Context()), scopes...) })}
}

// CheckScope fails with [InsufficientScope] unless caller holds any of the scopes.
func CheckScope(caller *sdk.Caller, scopes ...string) error {
	if slices.ContainsFunc(scopes, caller.HasScope) {
		return nil
	}
	required := strings.Join(scopes, " or ")
	return InsufficientScope.Errorf("This needs the scope %s.", required).With("required_scope", required)
}

func (a *API) noRoute(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if _, pattern := a.mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if list := strings.Join(allowed, ", "); list != "" {
		WriteError(w, r, MethodNotAllowed.Errorf("This path takes %s.", list).WithHeader("Allow", list))
		return
	}
	WriteError(w, r, NotFound.Errorf("No operation has this path."))
}

// Document returns the OpenAPI 3.1 document, indented.
func (a *API) Document() ([]byte, error) {
	compact, err := json.Marshal(a.OpenAPI())
	if err != nil {
		return nil, err
	}
	var document any
	if err := json.Unmarshal(compact, &document); err != nil {
		return nil, err
	}
	standardize(document)
	indented, err := json.MarshalIndent(document, "", "  ")
	return append(indented, '\n'), err
}

// standardize makes huma's schemas plain JSON Schema. It drops a keyword of huma's
// own, and adds null to each nullable enum, which other validators would refuse.
func standardize(node any) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			standardize(child)
		}
	case map[string]any:
		delete(node, "patternDescription")
		types, _ := node["type"].([]any)
		if enum, ok := node["enum"].([]any); ok && slices.Contains(types, "null") && !slices.Contains(enum, nil) {
			node["enum"] = append(enum, nil)
		}
		for _, child := range node {
			standardize(child)
		}
	}
}
