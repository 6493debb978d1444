package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
)

// Candidate is one of a document's operations.
type Candidate struct {
	// Name is the one that it gets as a tool, and is unique in the document.
	Name   string   `json:"name"`
	ID     string   `json:"operation_id,omitempty"`
	Method string   `json:"method"`
	Path   string   `json:"path"`
	Tags   []string `json:"tags,omitempty"`
	// Reason is why it is not a tool, or "".
	Reason string `json:"reason,omitempty"`

	// Ambiguous says that Name alone does not find it in the document.
	Ambiguous bool `json:"-"`
	// Servable says that a plugin can list it, if only for the REST door.
	Servable bool `json:"-"`
	// Notes are as in [Draft].
	Notes []string `json:"-"`
}

// The reasons for which an operation that could be a tool is not.
const (
	ReasonDelete      = `a DELETE is a tool only with "tool: true"`
	ReasonNotSelected = "it was not selected"
)

// Survey is what a document offers.
type Survey struct {
	Title, Description string
	// Server is the document's own idea of the backend's URL, which may be only a path.
	Server string
	// Headers are those in which the backend takes API keys.
	Headers []string
	// Files are the document and all that it refers to.
	Files      []string
	Operations []Candidate
	// Broken are the parts that cannot be read.
	Broken []string
}

// Survey reads one of the folder's documents, and tries each selected operation.
func (doc *Document) Survey(name string, selected func(Candidate) bool) (*Survey, error) {
	if err := doc.Read(name); err != nil {
		return nil, err
	}
	info := tree.As[object](doc.root["info"])
	s := &Survey{
		Title: schema.Prose(info["title"]), Description: schema.Prose(info["description"]), Server: doc.server(),
		Headers: doc.credentialHeaders(), Files: doc.reachable(name), Operations: doc.Candidates(), Broken: doc.Broken,
	}
	requests := map[string]string{}
	for i, r := range doc.Routes {
		c := &s.Operations[i]
		if !selected(*c) {
			c.Reason = ReasonNotSelected
		} else if err := doc.Try(r, c, requests); err != nil {
			return nil, err
		}
		if len(requests) > plugin.MaxOperations {
			return nil, fmt.Errorf("a plugin has at most %d operations; select fewer", plugin.MaxOperations)
		}
	}
	return s, nil
}

// Candidates has one for each route, in the same order.
func (doc *Document) Candidates() []Candidate {
	all, taken := make([]Candidate, len(doc.Routes)), map[string]int{}
	for i, r := range doc.Routes {
		all[i] = Candidate{
			ID: r.id, Method: r.Method, Path: r.Path, Tags: schema.Strings(r.operation["tags"]), Ambiguous: len(doc.named[r.name]) > 1,
		}
		if !all[i].Ambiguous {
			all[i].Name = unique(r.name, taken)
		}
	}
	for i, r := range doc.Routes {
		if all[i].Ambiguous { // method and path tell them apart better than a number
			all[i].Name = unique(operationName(&Route{Method: r.Method, Path: r.Path}), taken)
		}
	}
	return all
}

// Try says whether a route can be served, and be a tool. Requests are those that others have claimed.
func (doc *Document) Try(r *Route, c *Candidate, requests map[string]string) error {
	d, err := doc.Draft(r)
	switch {
	case errors.Is(err, errTooMuchWork):
		c.Reason = "it was not tried, as the document's schemas are too large together"
		return err
	case err != nil:
		c.Reason = err.Error()
		return nil //nolint:nilerr // the others are still of use
	case requests[d.Request()] != "":
		c.Reason = "it is the same request as " + requests[d.Request()]
		return nil
	}
	requests[d.Request()], c.Servable, c.Reason, c.Notes = c.Name, true, d.Unfit, d.Notes
	if c.Reason == "" && r.Method == http.MethodDelete {
		c.Reason = ReasonDelete
	}
	return nil
}

// server returns the document's idea of the backend's URL.
func (doc *Document) server() string {
	address := tree.Word(doc.root["basePath"])
	if host := tree.Word(doc.root["host"]); host != "" {
		address = append(schema.Strings(doc.root["schemes"]), "https")[0] + "://" + host + address
	}
	if len(doc.Routes) > 0 {
		address = cmp.Or(firstServer(doc.root), address, doc.Routes[0].server())
	}
	return strings.TrimRight(address, "/")
}

func (r *Route) server() string { return cmp.Or(firstServer(r.operation), firstServer(r.item)) }

// firstServer returns a URL with the defaults of its variables.
func firstServer(holder object) string {
	servers := tree.As[[]any](holder["servers"])
	if len(servers) == 0 {
		return ""
	}
	server := tree.As[object](servers[0])
	return strings.TrimRight(placeholder.ReplaceAllStringFunc(tree.Word(server["url"]), func(blank string) string {
		return cmp.Or(tree.Word(tree.As[object](tree.As[object](server["variables"])[strings.Trim(blank, "{}")])["default"]), blank)
	}), "/")
}
