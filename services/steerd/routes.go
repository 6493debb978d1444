package steerd

import (
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

// Target is the input of an operation on one record.
type Target struct {
	ID string `path:"id" doc:"Its id."`
}

type createInput struct{ Body fieldValues }

type updateInput struct {
	ID   string `path:"id"`
	Body fieldValues
}

// operation describes one of the resource's operations, such as "get_cv", under
// the resource's path. GET needs its read scope and any other method its write scope.
func (k *kind) operation(verb, method, subpath string) huma.Operation {
	op := huma.Operation{
		OperationID: verb + "_" + k.name, Method: method, Path: "/" + strings.ReplaceAll(k.plural, "_", "-") + subpath,
		Middlewares: chassis.Needs(k.plural + ":write"),
	}
	switch verb {
	case "list":
		op.OperationID = verb + "_" + k.plural
	case "create", "upload":
		op.DefaultStatus = http.StatusCreated
	}
	op.Summary = strings.ToUpper(verb[:1]) + strings.ReplaceAll(words(op.OperationID), " cv", " CV")[1:]
	if method == http.MethodGet {
		op.Middlewares = chassis.Needs(k.plural + ":read")
	}
	if k.admit != nil {
		op.Middlewares = append(op.Middlewares, chassis.Guard(func(ctx huma.Context) error {
			return k.admit(chassis.CallerFrom(ctx.Context()))
		}))
	}
	return op
}

func (r *resource[T, F]) register(a *api) {
	list := r.operation("list", http.MethodGet, "")
	list.Middlewares = append(list.Middlewares, checkFilters(r.filters...))
	routeJSON(a, list, r.list)
	routeJSON(a, r.operation("get", http.MethodGet, "/{id}"), func(s *session, in *Target) (*T, error) {
		row, err := r.get(s, in.ID)
		if err != nil {
			return nil, err
		}
		return row, r.addNames(s, row)
	})
	route(a, r.operation("delete", http.MethodDelete, "/{id}"), func(s *session, in *Target) (*struct{}, error) {
		_, err := write(s, func(s *session) (*T, error) { return r.remove(s, in.ID) })
		return nil, err
	})
	if r.upload {
		return
	}

	create, update := r.operation("create", http.MethodPost, ""), r.operation("update", http.MethodPatch, "/{id}")
	create.RequestBody = requestBody(a.OpenAPI().Components.Schemas, r.fields, true)
	update.RequestBody = requestBody(a.OpenAPI().Components.Schemas, r.fields, false)
	routeJSON(a, create, func(s *session, in *createInput) (*written[T], error) {
		return r.change(s, in.Body.names(), func(s *session) (*T, error) { return r.create(s, in.Body) })
	})
	routeJSON(a, update, func(s *session, in *updateInput) (*written[T], error) {
		return r.change(s, in.Body.names(), func(s *session) (*T, error) { return r.update(s, in.ID, in.Body) })
	})
}
