package admin

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

// none is the parameters, or the body, of a request or a reply that has none.
type none struct{}

// reply is an output in huma's form.
type reply[Body any] struct{ Body Body }

// list is the body of a reply that lists.
type list[Item any] struct {
	Items []Item `json:"items"`
}

func send[Body any](body Body, err error) (*reply[Body], error) { return &reply[Body]{body}, err }

func sendList[Item any](items []Item, err error) (*reply[list[Item]], error) {
	return send(list[Item]{append([]Item{}, items...)}, err)
}

// route registers an operation, from which huma makes both its handler and its documentation.
// Params and Out are huma's input and output structs. The line is the method and the path.
func route[Params, Body, Out any](
	api huma.API, line, id, summary string, status int, handle func(*request, *Params, Body) (*Out, error),
) *huma.Operation {
	method, path, _ := strings.Cut(line, " ")
	operation := huma.Operation{Method: method, Path: prefix + path, OperationID: id, Summary: summary, DefaultStatus: status}
	if strings.Contains(path, "{team}") { // every handler finds its team through [request.team]
		operation.Parameters = []*huma.Param{
			{Name: "team", In: "path", Required: true, Description: "The team's external id", Schema: &huma.Schema{Type: "string"}},
		}
	}
	operation.Responses = map[string]*huma.Response{"default": {Description: "An error", Content: content[fault.Body](api)}}
	huma.Register(api, operation, func(ctx context.Context, params *Params) (out *Out, err error) {
		call := ctx.Value(requestKey{}).(*request)
		var body Body
		if err = readBody(call.Body, &body); err == nil {
			out, err = handle(call, params, body)
		}
		if err != nil {
			return nil, call.failure(err)
		}
		return out, nil
	})
	item := api.OpenAPI().Paths[operation.Path]
	registered := map[string]*huma.Operation{"GET": item.Get, "PUT": item.Put, "POST": item.Post, "DELETE": item.Delete}[method]
	if reflect.TypeFor[Body]() != reflect.TypeFor[none]() { // described afterwards, because huma reads any body that it knows of
		registered.RequestBody = &huma.RequestBody{Content: content[Body](api)}
	}
	return registered
}

func content[Body any](api huma.API) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{plugin.JSONType: {Schema: api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Body](), true, "")}}
}

// errorReply is a failure in huma's form.
type errorReply struct {
	json.RawMessage
	status int
}

func (e errorReply) Error() string  { return string(e.RawMessage) }
func (e errorReply) GetStatus() int { return e.status }
