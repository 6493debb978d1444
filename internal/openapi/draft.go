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
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

var (
	placeholder = regexp.MustCompile(`\{[^{}]*\}`)
	// loosePlaceholder is a blank as routers and URI templates write it: {+id}, {id*} or {id:[0-9]+}.
	loosePlaceholder = regexp.MustCompile(`\{[+*]*([^{}:=*+]+)([:=][^{}]*|[+*]*)\}`)
	pathEnd          = regexp.MustCompile(`\{[?&].*|#.*`)
	unsendablePath   = regexp.MustCompile(`[\x00-\x1f\x7f\\{}]|/\.\.?(/|$)`)
	// ownHeader matches the headers that carry credentials, frame or route a
	// request, or are set by the gateway or a proxy.
	ownHeader = regexp.MustCompile(`^(authorization|host|cookie2?|set-cookie|connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect|via|` +
		`proxy(-.*)?|content-(type|length|encoding)|accept(-encoding)?|user-agent|x-request-id|traceparent|tracestate|idempotency-key|if-none-match|` +
		`forwarded|x-forwarded-.*|x-real-ip|x-(http-)?method(-override)?|x-(original|rewrite)-ur[il])$`)
)

// draft is an operation on its way from the document, through the manifest, to the plugin.
type draft struct {
	plugin.Operation
	route     *route
	arguments []*argument
	// alternatives are the fields that each of the body's variants requires.
	alternatives [][]string
	// optionalBody says that the body's required fields are needed only with its others.
	optionalBody bool
	// streamed are the fields of an upload's body, which the gateway does not read.
	streamed []string
	// unfit is why it cannot be a tool, if it cannot.
	unfit string
	notes []string
}

type argument struct {
	plugin.Parameter
	// original is its name before the manifest renames it.
	original string
	schema   object
	required bool

	at             yamlfile.Place // of its entry, if it is listed
	listed, hidden bool           // by the manifest
	fixed          any
	mcpDefault     any
	bound          binding
}

// draft reads a route. Its error is why the route cannot be served at all.
func (doc *document) draft(r *route) (*draft, error) {
	if !slices.Contains(methods, r.method) {
		return nil, fmt.Errorf("%s requests are not served", r.method)
	}
	parameters, err := doc.parameters(r)
	if err != nil {
		return nil, err
	}
	body, err := doc.requestBody(r, parameters)
	if err != nil {
		return nil, err
	}
	path, query := splitPath(r.path, parameters)
	if unsendablePath.MatchString(placeholder.ReplaceAllString(path, "x")) || strings.Contains(path, "{}") {
		return nil, errors.New("its path cannot be sent as it is written")
	}
	var d *draft
	notes, err := doc.bounded("readOnly", func(c *converter) {
		d = &draft{route: r, Operation: plugin.Operation{Method: r.method, Path: path}}
		d.addParameters(c, parameters, query)
		d.addBody(c, body)
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(notes)
	if d.notes = notes; r.server() != "" && r.server() != doc.server() {
		d.notes = append(d.notes, "the document gives it a server of its own, but it is sent to backend.url")
	}
	nameArguments(d.arguments)
	d.readReplies(doc.replies(r))
	return d, nil
}

// parameters returns an operation's, and those of its path that it does not replace.
func (doc *document) parameters(r *route) ([]object, error) {
	var all []object
	places := map[[2]string]int{}
	for _, raw := range slices.Concat(as[[]any](r.item["parameters"]), as[[]any](r.operation["parameters"])) {
		parameter, err := doc.follow(raw)
		if err != nil {
			return nil, err
		}
		in, name := strings.ToLower(word(parameter["in"])), word(parameter["name"])
		if name == "" && in != "body" {
			continue
		}
		parameter = overlay(parameter, object{"in": in, "name": name}, "")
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
		if name := word(parameter["name"]); parameter["in"] == "path" {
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
func (d *draft) addParameters(c *converter, parameters []object, query url.Values) {
	declared := func(name string, in ...string) object {
		for _, parameter := range parameters {
			if name == strings.Trim(word(parameter["name"]), "+*") && slices.Contains(in, word(parameter["in"])) {
				return parameter
			}
		}
		return nil
	}
	for _, blank := range placeholder.FindAllString(d.Path, -1) {
		if name := strings.Trim(blank, "{}"); !slices.ContainsFunc(d.arguments, func(a *argument) bool { return a.Wire == name }) {
			parameter := declared(name, "path", "")
			if parameter == nil {
				parameter = object{"type": "string"}
			}
			d.addParameter(c, plugin.InPath, name, parameter).required = true
		}
	}
	for _, name := range sortedKeys(query) {
		switch value := query.Get(name); {
		case !placeholder.MatchString(value):
			a := d.addParameter(c, plugin.InQuery, name, nil)
			a.fixed, a.Preset = value, fixedAs(value)
		case declared(name, "query") == nil:
			d.addParameter(c, plugin.InQuery, name, declared(strings.Trim(value, "{}"), "path"))
		}
	}
	for _, parameter := range parameters {
		if in := word(parameter["in"]); !slices.Contains([]string{"path", "query", "header", "cookie", "body", "formdata"}, in) && !strings.Contains(d.Path, "{"+word(parameter["name"])+"}") {
			c.note("the parameter %.80q is left out, as it is in %.80q, which is no part of a request", parameter["name"], in)
		}
	}
	credentials := c.credentialHeaders()
	for _, in := range []string{"query", "header", "cookie"} {
		for _, parameter := range parameters {
			name := word(parameter["name"])
			switch {
			case parameter["in"] != in || in == "query" && query.Has(name) && !placeholder.MatchString(query.Get(name)):
			case in == "query" || in == "header" && isFreeHeader(name) && !containsFold(credentials, name):
				d.addParameter(c, plugin.Location(in), name, parameter)
			case isTrue(parameter["required"]) && !containsFold([]string{"Accept", "Content-Type", "Content-Length", "Host", "User-Agent", "X-Request-Id"}, name):
				c.note("it requires the %s %s, which is no argument; backend.headers can send it", in, name)
			}
		}
	}
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// isFreeHeader reports whether an argument may set a header. Many servers read _ as -.
func isFreeHeader(name string) bool {
	return httpguts.ValidHeaderFieldName(name) && !ownHeader.MatchString(strings.ReplaceAll(strings.ToLower(name), "_", "-"))
}

func (d *draft) addParameter(c *converter, in plugin.Location, name string, parameter object) *argument {
	a := &argument{Parameter: plugin.Parameter{Wire: name, In: in}, required: isTrue(parameter["required"])}
	a.Style, a.Explode = styleOf(parameter, in)
	source := parameter["schema"]
	if content := as[object](parameter["content"]); source == nil && len(content) > 0 {
		source, a.Style = as[object](content[sortedKeys(content)[0]])["schema"], plugin.StyleJSON
	} else if source == nil { // in Swagger 2.0, a parameter is its own schema
		source = parameter
	}
	a.schema = c.convert(source, 1)
	if description := prose(parameter["description"]); description != "" {
		a.schema["description"] = description
	}
	d.arguments = append(d.arguments, a)
	return a
}

var collectionFormats = map[string]string{"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}

// styleOf reads how a parameter, or a form's field, writes a list or an object.
func styleOf(parameter object, in plugin.Location) (style string, explode bool) {
	format := strings.ToLower(word(parameter["collectionFormat"]))
	if format != "" || parameter["type"] == "array" && parameter["style"] == nil && parameter["explode"] == nil {
		return cmp.Or(collectionFormats[format], plugin.StyleForm), format == "multi"
	}
	style = word(parameter["style"])
	if parameter["explode"] != nil {
		return cmp.Or(style, plugin.StyleForm), isTrue(parameter["explode"])
	}
	return style, (style == "" || style == plugin.StyleForm) && in != plugin.InPath && in != plugin.InHeader
}
