package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
)

var (
	placeholder = regexp.MustCompile(`\{[^{}]*\}`)
	// loosePlaceholder is a blank as routers and URI templates write it: {+id}, {id*} or {id:[0-9]+}.
	loosePlaceholder = regexp.MustCompile(`\{[+*]*([^{}:=*+]+)([:=][^{}]*|[+*]*)\}`)
	pathEnd          = regexp.MustCompile(`\{[?&].*|#.*`)
	unsendablePath   = regexp.MustCompile(`[\x00-\x1f\x7f\\{}]|/\.\.?(/|$)`)
	// ownHeader matches the headers that carry credentials, frame or route a
	// request, or are set by the gateway or a proxy.
	ownHeader = regexp.MustCompile(`^(authorization|host|cookie2?|set-cookie|connection|keep-alive|` +
		`te|trailer|transfer-encoding|upgrade|expect|via|` +
		`proxy(-.*)?|content-(type|length|encoding)|accept(-encoding)?|user-agent|` +
		`x-request-id|traceparent|tracestate|idempotency-key|if-none-match|` +
		`forwarded|x-forwarded-.*|x-real-ip|x-(http-)?method(-override)?|x-(original|rewrite)-ur[il])$`)
)

// Draft is an operation as its document describes it, before plugin.yaml changes it.
type Draft struct {
	plugin.Operation
	Arguments []*Argument
	// Alternatives are the fields that each of the body's variants requires.
	Alternatives [][]string
	// OptionalBody says that the body's required fields are needed only with its others.
	OptionalBody bool
	// Streamed are the fields of an upload's body, which the gateway does not read.
	Streamed []string
	// Unfit is why it cannot be a tool, if it cannot.
	Unfit string
	// Notes say where it checks less than the document.
	Notes []string
}

// Argument is one of a draft's.
type Argument struct {
	plugin.Parameter
	Schema   tree.Object
	Required bool
	// Fixed is the value that is always sent, if there is one.
	Fixed any
}

// Fix has the argument always sent with a value.
func (a *Argument) Fix(value any) { a.Fixed, a.Preset = value, "fixed to "+schema.Text(value) }

// Request returns what two operations share if the backend cannot tell them apart.
func (d *Draft) Request() string { return d.Method + " " + placeholder.ReplaceAllString(d.Path, "{}") }

// Draft reads a route. Its error is why the route cannot be served at all.
func (doc *Document) Draft(r *Route) (*Draft, error) {
	if !slices.Contains(methods, r.Method) {
		return nil, fmt.Errorf("%s requests are not served", r.Method)
	}
	parameters, err := doc.parameters(r)
	if err != nil {
		return nil, err
	}
	body, err := doc.requestBody(r, parameters)
	if err != nil {
		return nil, err
	}
	path, query := splitPath(r.Path, parameters)
	if unsendablePath.MatchString(placeholder.ReplaceAllString(path, "x")) || strings.Contains(path, "{}") {
		return nil, errors.New("its path cannot be sent as it is written")
	}
	var d *Draft
	notes, err := doc.bounded("readOnly", func(c *converter) {
		d = &Draft{Operation: plugin.Operation{Method: r.Method, Path: path}}
		d.addParameters(c, parameters, query)
		d.addBody(c, body)
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(notes)
	d.Notes = notes
	if r.server() != "" && r.server() != doc.server() {
		d.Notes = append(d.Notes, "the document gives it a server of its own, but it is sent to backend.url")
	}
	nameArguments(d.Arguments)
	d.readReplies(doc.replies(r))
	return d, nil
}

// parameters returns an operation's, and those of its path that it does not replace.
func (doc *Document) parameters(r *Route) ([]object, error) {
	var all []object
	places := map[[2]string]int{}
	for _, raw := range slices.Concat(tree.As[[]any](r.item["parameters"]), tree.As[[]any](r.operation["parameters"])) {
		parameter, err := doc.follow(raw)
		if err != nil {
			return nil, err
		}
		in, name := strings.ToLower(tree.Word(parameter["in"])), tree.Word(parameter["name"])
		if name == "" && in != "body" {
			continue
		}
		parameter = tree.Overlay(parameter, object{"in": in, "name": name}, "")
		if in == "header" {
			name = strings.ToLower(name)
		}
		if i, again := places[[2]string{in, name}]; again {
			all[i] = parameter
		} else {
			places[[2]string{in, name}], all = len(all), append(all, parameter)
		}
	}
	return all, nil
}

// splitPath returns a path with plain {name} blanks, and the query that was written into it.
func splitPath(written string, parameters []object) (string, url.Values) {
	path, query, _ := strings.Cut(pathEnd.ReplaceAllString(written, ""), "?")
	segments := strings.Split(strings.ReplaceAll(path, " ", "%20"), "/")
	for _, parameter := range parameters {
		name := tree.Word(parameter["name"])
		if parameter["in"] == "path" {
			for i, segment := range strings.Split(path, "/") {
				if segment == ":"+name || segment == "{"+name+"}" {
					segments[i] = "{" + name + "}"
				}
			}
		}
	}
	values, _ := url.ParseQuery(query)
	return loosePlaceholder.ReplaceAllString(strings.Join(segments, "/"), "{$1}"), values
}

// addParameters puts the path's first, then the query's, then the headers.
func (d *Draft) addParameters(c *converter, parameters []object, query url.Values) {
	declared := func(name string, in ...string) object {
		for _, parameter := range parameters {
			if name == strings.Trim(tree.Word(parameter["name"]), "+*") && slices.Contains(in, tree.Word(parameter["in"])) {
				return parameter
			}
		}
		return nil
	}
	for _, blank := range placeholder.FindAllString(d.Path, -1) {
		if name := strings.Trim(blank, "{}"); !slices.ContainsFunc(d.Arguments, func(a *Argument) bool { return a.Wire == name }) {
			parameter := declared(name, "path", "")
			if parameter == nil {
				parameter = object{"type": "string"}
			}
			d.addParameter(c, plugin.InPath, name, parameter).Required = true
		}
	}
	for _, name := range tree.SortedKeys(query) {
		switch value := query.Get(name); {
		case !placeholder.MatchString(value):
			d.addParameter(c, plugin.InQuery, name, nil).Fix(value)
		case declared(name, "query") == nil:
			d.addParameter(c, plugin.InQuery, name, declared(strings.Trim(value, "{}"), "path"))
		}
	}
	for _, parameter := range parameters {
		in := tree.Word(parameter["in"])
		if !slices.Contains([]string{"path", "query", "header", "cookie", "body", "formdata"}, in) &&
			!strings.Contains(d.Path, "{"+tree.Word(parameter["name"])+"}") {
			c.note("the parameter %.80q is left out, as it is in %.80q, which is no part of a request", parameter["name"], in)
		}
	}
	credentials := c.credentialHeaders()
	for _, in := range []string{"query", "header", "cookie"} {
		for _, parameter := range parameters {
			name := tree.Word(parameter["name"])
			switch {
			case parameter["in"] != in || in == "query" && query.Has(name) && !placeholder.MatchString(query.Get(name)):
			case in == "query" || in == "header" && IsFreeHeader(name) && !containsFold(credentials, name):
				d.addParameter(c, plugin.Location(in), name, parameter)
			case tree.IsTrue(parameter["required"]) &&
				!containsFold([]string{"Accept", "Content-Type", "Content-Length", "Host", "User-Agent", "X-Request-Id"}, name):
				c.note("it requires the %s %s, which is no argument; backend.headers can send it", in, name)
			}
		}
	}
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// IsFreeHeader reports whether an argument may set a header. Many servers read _ as -.
func IsFreeHeader(name string) bool {
	return httpguts.ValidHeaderFieldName(name) && !ownHeader.MatchString(strings.ReplaceAll(strings.ToLower(name), "_", "-"))
}

func (d *Draft) addParameter(c *converter, in plugin.Location, name string, parameter object) *Argument {
	a := &Argument{Parameter: plugin.Parameter{Wire: name, In: in}, Required: tree.IsTrue(parameter["required"])}
	a.Style, a.Explode = StyleOf(parameter, in)
	source := parameter["schema"]
	if content := tree.As[object](parameter["content"]); source == nil && len(content) > 0 {
		source, a.Style = tree.As[object](content[tree.SortedKeys(content)[0]])["schema"], plugin.StyleJSON
	} else if source == nil { // in Swagger 2.0, a parameter is its own schema
		source = parameter
	}
	a.Schema = c.convert(source, 1)
	if description := schema.Prose(parameter["description"]); description != "" {
		a.Schema["description"] = description
	}
	d.Arguments = append(d.Arguments, a)
	return a
}

var collectionFormats = map[string]string{"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}

// StyleOf reads how a parameter, or a form's field, writes a list or an object.
func StyleOf(parameter object, in plugin.Location) (style string, explode bool) {
	format := strings.ToLower(tree.Word(parameter["collectionFormat"]))
	if format != "" || parameter["type"] == "array" && parameter["style"] == nil && parameter["explode"] == nil {
		return cmp.Or(collectionFormats[format], plugin.StyleForm), format == "multi"
	}
	style = tree.Word(parameter["style"])
	if parameter["explode"] != nil {
		return cmp.Or(style, plugin.StyleForm), tree.IsTrue(parameter["explode"])
	}
	return style, (style == "" || style == plugin.StyleForm) && in != plugin.InPath && in != plugin.InHeader
}
