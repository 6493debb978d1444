package manifest

import (
	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

// object is a JSON object, such as a schema.
type object = tree.Object

// draft is an operation on its way from plugin.yaml, and perhaps a document, to the plugin.
type draft struct {
	*openapi.Draft
	route     *openapi.Route
	arguments []*argument
}

// argument is one of a draft's, with what plugin.yaml says of it.
type argument struct {
	openapi.Argument
	// original is its name before plugin.yaml renames it.
	original string
	// at is the place of its entry, if it is listed.
	at             yamlfile.Place
	listed, hidden bool
	mcpDefault     any
	bound          binding
}

// newDraft starts from what the document says of a route. One with no path is not in any.
func (b *builder) newDraft(r *openapi.Route) (_ *draft, err error) {
	d := &draft{route: r, Draft: &openapi.Draft{Operation: plugin.Operation{Method: r.Method}}}
	if r.Path == "" {
		return d, nil
	}
	if d.Draft, err = b.document.Draft(r); err != nil {
		return nil, err
	}
	for _, a := range d.Arguments {
		d.arguments = append(d.arguments, &argument{Argument: *a, original: a.Name})
	}
	return d, nil
}
