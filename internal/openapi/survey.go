package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/schema"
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
	// Notes are as in [Report].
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
func (f Folder) Survey(name string, selected func(Candidate) bool) (*Survey, error) {
	doc := newDocument(f)
	if err := doc.read(name); err != nil {
		return nil, err
	}
	info := as[object](doc.root["info"])
	s := &Survey{
		Title: prose(info["title"]), Description: prose(info["description"]), Server: doc.server(),
		Headers: doc.credentialHeaders(), Files: doc.reachable(name), Operations: doc.candidates(), Broken: doc.broken,
	}
	requests := map[string]string{}
	for i, r := range doc.routes {
		c := &s.Operations[i]
		if !selected(*c) {
			c.Reason = ReasonNotSelected
		} else if err := doc.try(r, c, requests); err != nil {
			return nil, err
		}
		if len(requests) > maxOperations {
			return nil, fmt.Errorf("a plugin has at most %d operations; select fewer", maxOperations)
		}
	}
	return s, nil
}

// candidates has one for each route, in the same order.
func (doc *document) candidates() []Candidate {
	all, taken := make([]Candidate, len(doc.routes)), map[string]int{}
	for i, r := range doc.routes {
		all[i] = Candidate{ID: r.id, Method: r.method, Path: r.path, Tags: schema.Strings(r.operation["tags"]), Ambiguous: len(doc.named[r.name]) > 1}
		if !all[i].Ambiguous {
			all[i].Name = unique(r.name, taken)
		}
	}
	for i, r := range doc.routes {
		if all[i].Ambiguous { // method and path tell them apart better than a number
			all[i].Name = unique(operationName(&route{method: r.method, path: r.path}), taken)
		}
	}
	return all
}

// try says whether a route can be served, and be a tool. Requests are those that others have claimed.
func (doc *document) try(r *route, c *Candidate, requests map[string]string) error {
	d, err := doc.draft(r)
	switch {
	case errors.Is(err, errTooMuchWork):
		c.Reason = "it was not tried, as the document's schemas are too large together"
		return err
	case err != nil:
		c.Reason = err.Error()
		return nil //nolint:nilerr // the others are still of use
	case requests[d.request()] != "":
		c.Reason = "it is the same request as " + requests[d.request()]
		return nil
	}
	requests[d.request()], c.Servable, c.Reason, c.Notes = c.Name, true, d.unfit, d.notes
	if c.Reason == "" && r.method == http.MethodDelete {
		c.Reason = ReasonDelete
	}
	return nil
}

func (b *builder) leftOut() []Candidate {
	var all []Candidate
	for i, c := range b.document.candidates() {
		r := b.document.routes[i]
		switch d := b.served[r]; {
		case d == nil:
			_ = b.document.try(r, &c, b.taken) // the candidate has the reason
			c.Reason = cmp.Or(c.Reason, ManifestFile+" does not list it")
		case d.Tool:
			continue
		case r.method == http.MethodDelete:
			c.Name, c.Reason = d.Name, ReasonDelete
		default:
			c.Name, c.Reason = d.Name, cmp.Or(d.unfit, ManifestFile+` says "tool: false"`)
		}
		all = append(all, c)
	}
	return all
}

// server returns the document's idea of the backend's URL.
func (doc *document) server() string {
	address := word(doc.root["basePath"])
	if host := word(doc.root["host"]); host != "" {
		address = append(schema.Strings(doc.root["schemes"]), "https")[0] + "://" + host + address
	}
	if len(doc.routes) > 0 {
		address = cmp.Or(firstServer(doc.root), address, doc.routes[0].server())
	}
	return strings.TrimRight(address, "/")
}

func (r *route) server() string { return cmp.Or(firstServer(r.operation), firstServer(r.item)) }

// firstServer returns a URL with the defaults of its variables.
func firstServer(holder object) string {
	servers := as[[]any](holder["servers"])
	if len(servers) == 0 {
		return ""
	}
	server := as[object](servers[0])
	return strings.TrimRight(placeholder.ReplaceAllStringFunc(word(server["url"]), func(blank string) string {
		return cmp.Or(word(as[object](as[object](server["variables"])[strings.Trim(blank, "{}")])["default"]), blank)
	}), "/")
}
