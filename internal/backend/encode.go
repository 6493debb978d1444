package backend

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fasthttp"
	"golang.org/x/net/http/httpguts"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

const formType = "application/x-www-form-urlencoded"

// Request is an operation's arguments, laid out as the backend takes them.
type Request struct {
	operation *plugin.Operation
	path      string
	query     url.Values
	headers   [][2]string
	body      any
	hasBody   bool

	// IDs are the path's arguments: the only ones that are ever recorded.
	IDs []string
}

// Encode lays out validated arguments. What is absent stays absent.
func Encode(operation *plugin.Operation, arguments schema.Arguments) (*Request, error) {
	r := &Request{operation: operation, path: operation.Path}
	var fields map[string]any
	for i := range operation.Parameters {
		parameter := &operation.Parameters[i]
		value, given := arguments[parameter.Name]
		switch {
		case !given:
		case parameter.In == plugin.InPath:
			if err := r.fillPath(parameter, value); err != nil {
				return nil, err
			}
		case parameter.In == plugin.InQuery:
			if r.query == nil {
				r.query = url.Values{}
			}
			addPairs(r.query, parameter, value)
		case parameter.In == plugin.InHeader && value != nil:
			text := joined(value, ",")
			if !httpguts.ValidHeaderFieldValue(text) {
				return nil, schema.Invalid(schema.Problem{Path: parameter.Name, Message: "must not hold line breaks or control characters"})
			}
			r.headers = append(r.headers, [2]string{parameter.Wire, text})
		case parameter.In == plugin.InField:
			if fields == nil {
				fields = map[string]any{}
			}
			fields[parameter.Wire] = value
		case parameter.In == plugin.InBody:
			r.body, r.hasBody = value, true
		}
	}
	if fields != nil {
		r.body, r.hasBody = fields, true
	} else if !r.hasBody && operation.BodyRequired && operation.BodyType != "" {
		r.body, r.hasBody = map[string]any{}, true
	}
	return r, r.checkRivals()
}

// fillPath puts a value into the path as exactly one segment.
func (r *Request) fillPath(parameter *plugin.Parameter, value any) error {
	text := joined(value, ",")
	dots := func(part string) bool { return strings.Trim(part, ".") == "" }
	if dots(text) || strings.Contains(text, ".") && slices.ContainsFunc(strings.FieldsFunc(text, isSlash), dots) {
		return schema.Invalid(schema.Problem{Path: parameter.Name, Message: "must not be empty or only dots"})
	}
	r.path, r.IDs = strings.ReplaceAll(r.path, "{"+parameter.Wire+"}", url.PathEscape(text)), append(r.IDs, text)
	return nil
}

func isSlash(r rune) bool { return r == '/' || r == '\\' }

// checkRivals refuses a path that the backend could take for another
// operation, which was never authorized.
func (r *Request) checkRivals() error {
	if len(r.operation.Rivals) == 0 {
		return nil
	}
	decoded, _ := url.PathUnescape(r.path)
	segments := strings.FieldsFunc(decoded, isSlash)
	for _, rival := range r.operation.Rivals {
		if rival.Match(segments, nil) {
			return schema.Invalid(schema.Problem{Message: "An id here spells the path of another operation; pass a real id"})
		}
	}
	return nil
}

// addPairs writes a value in the parameter's OpenAPI style.
func addPairs(pairs url.Values, parameter *plugin.Parameter, value any) {
	object, isObject := value.(map[string]any)
	items, isList := value.([]any)
	switch {
	case value == nil:
	case parameter.Style == "deepObject":
		addDeep(pairs, parameter.Wire, value)
	case isList && (parameter.Explode || len(items) == 0):
		for _, item := range items {
			pairs.Add(parameter.Wire, schema.Text(item))
		}
	case isObject && parameter.Explode:
		for name, field := range object {
			pairs.Add(name, schema.Text(field))
		}
	default:
		pairs.Add(parameter.Wire, joined(value, parameter.Separator()))
	}
}

func addDeep(pairs url.Values, name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			addDeep(pairs, name+"["+key+"]", field)
		}
	case []any:
		for i, item := range value {
			addDeep(pairs, name+"["+strconv.Itoa(i)+"]", item)
		}
	case nil:
		pairs.Add(name, "")
	default:
		pairs.Add(name, schema.Text(value))
	}
}

// joined writes a list's items, or an object's keys and values, in one string.
func joined(value any, separator string) string {
	var parts []string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			parts = append(parts, schema.Text(item))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, key, schema.Text(value[key]))
		}
	default:
		return schema.Text(value)
	}
	return strings.Join(parts, separator)
}

// write fills in an HTTP request to the backend at base.
func (r *Request) write(base string, to *fasthttp.Request) error {
	to.Header.SetMethod(r.operation.Method)
	if len(r.query) == 0 {
		to.SetRequestURI(base + r.path)
	} else {
		to.SetRequestURI(base + r.path + "?" + strings.ReplaceAll(r.query.Encode(), "+", "%20"))
	}
	for _, header := range r.headers {
		to.Header.Set(header[0], header[1])
	}
	if !r.hasBody {
		return nil
	}
	to.Header.SetContentType(r.operation.BodyType)
	if !strings.HasPrefix(r.operation.BodyType, formType) {
		return schema.Encode(to.BodyWriter(), r.body)
	}
	form := url.Values{}
	fields, _ := r.body.(map[string]any)
	for name, value := range fields {
		parameter := &plugin.Parameter{Wire: name, Explode: true}
		if i := slices.IndexFunc(r.operation.Parameters, func(p plugin.Parameter) bool { return p.In == plugin.InField && p.Wire == name }); i >= 0 {
			parameter = &r.operation.Parameters[i]
		}
		addPairs(form, parameter, value)
	}
	to.SetBodyString(form.Encode())
	return nil
}
