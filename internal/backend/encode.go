package backend

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"
	"golang.org/x/net/http/httpguts"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// maxPairs bounds a query or a form, in which a long key is repeated for each value below it.
const maxPairs = 4 << 20

// Request is an operation's arguments, laid out as the backend takes them.
type Request struct {
	operation   *plugin.Operation
	path        string
	query, form url.Values
	pairs       int // bytes in both
	headers     [][2]string
	body        any
	hasBody     bool
	encoded     []byte // the body

	// IDs are the path's arguments: the only ones that are ever recorded.
	IDs []string
}

// Encode lays out validated arguments. What is absent stays absent.
func Encode(operation *plugin.Operation, arguments schema.Arguments) (*Request, error) {
	r := &Request{operation: operation, path: operation.Path}
	for i := range operation.Parameters {
		parameter := &operation.Parameters[i]
		if value, given := arguments[parameter.Name]; given {
			if err := r.add(parameter, value); err != nil {
				return nil, err
			}
		}
	}
	if !r.hasBody && operation.BodyRequired && operation.BodyType != "" {
		r.body, r.hasBody = map[string]any{}, true
	}
	return r, cmp.Or(r.checkRivals(), r.encodeBody())
}

func (r *Request) add(parameter *plugin.Parameter, value any) error {
	if err := checkNested(r.operation, parameter, value); err != nil {
		return err
	}
	if parameter.Style == plugin.StyleJSON && value != nil && (parameter.In != plugin.InField || r.bodyIs(plugin.FormType)) {
		value = schema.JSON(value)
	}
	switch parameter.In {
	case plugin.InPath:
		return r.fillPath(parameter, value)
	case plugin.InQuery:
		return r.addPairs(&r.query, parameter, value)
	case plugin.InHeader:
		return r.addHeader(parameter, value)
	case plugin.InField:
		return r.addField(parameter, value)
	}
	fields, isObject := value.(map[string]any)
	if !isObject {
		r.body, r.hasBody = value, true
		return nil
	}
	r.fields()
	guard := keyGuard{operation: r.operation, from: parameter}
	for name, field := range fields {
		if err := guard.check(name); err != nil {
			return err
		}
		own := plugin.Parameter{
			Name: parameter.Name, Wire: name, In: plugin.InField, Explode: true, Preset: parameter.Preset, Free: parameter.Free,
		}
		if err := r.addField(&own, field); err != nil {
			return err
		}
	}
	return nil
}

func (r *Request) bodyIs(mediaType string) bool {
	written := r.operation.BodyType
	return strings.EqualFold(written[:min(len(written), len(mediaType))], mediaType)
}

// fields returns the body as an object, which is the request's own to change.
func (r *Request) fields() map[string]any {
	fields, ok := r.body.(map[string]any)
	if !ok {
		fields = map[string]any{}
		r.body, r.hasBody = fields, true
	}
	return fields
}

func (r *Request) addField(parameter *plugin.Parameter, value any) error {
	if r.fields()[parameter.Wire] = value; r.bodyIs(plugin.FormType) {
		return r.addPairs(&r.form, parameter, value)
	}
	return nil
}

func (r *Request) addPairs(to *url.Values, parameter *plugin.Parameter, value any) error {
	if *to == nil {
		*to = url.Values{}
	}
	guard := keyGuard{operation: r.operation, from: parameter}
	return eachPair(parameter, value, func(key, text string) error {
		if r.pairs += len(key) + len(text); r.pairs > maxPairs {
			return schema.Invalid(schema.Problem{Path: parameter.Name, Message: fmt.Sprintf("is over the limit of %d MiB once it is URL-encoded", maxPairs>>20)})
		}
		if to.Add(key, text); key == parameter.Wire {
			return nil
		}
		return guard.check(key)
	})
}

func (r *Request) addHeader(parameter *plugin.Parameter, value any) error {
	text := joined(value, parameter.Explode, nil, parameter.Separator())
	if !httpguts.ValidHeaderFieldValue(text) {
		return schema.Invalid(schema.Problem{Path: parameter.Name, Message: "must not hold line breaks or control characters"})
	}
	if value != nil {
		r.headers = append(r.headers, [2]string{parameter.Wire, text})
	}
	return nil
}

// fillPath puts a value into the path as exactly one segment.
func (r *Request) fillPath(parameter *plugin.Parameter, value any) error {
	text := joined(value, parameter.Explode, nil, ",")
	dots := func(part string) bool { return strings.Trim(part, ".") == "" }
	if value == nil || dots(text) || strings.Contains(text, ".") && slices.ContainsFunc(strings.FieldsFunc(text, isSlash), dots) {
		return schema.Invalid(schema.Problem{Path: parameter.Name, Message: "must not be empty or only dots"})
	}
	r.path, r.IDs = strings.ReplaceAll(r.path, "{"+parameter.Wire+"}", segment(parameter, value)), append(r.IDs, text)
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

// write fills in an HTTP request to the backend at base.
func (r *Request) write(base string, to *fasthttp.Request) {
	to.Header.SetMethod(r.operation.Method)
	if len(r.query) == 0 {
		to.SetRequestURI(base + r.path)
	} else {
		to.SetRequestURI(base + r.path + "?" + strings.ReplaceAll(r.query.Encode(), "+", "%20"))
	}
	to.URI().DisablePathNormalizing = true
	for _, header := range r.headers {
		to.Header.Set(header[0], header[1])
	}
	if r.hasBody {
		to.Header.SetContentType(r.operation.BodyType)
		to.SetBodyRaw(r.encoded)
	}
}

func (r *Request) encodeBody() error {
	switch {
	case !r.hasBody:
	case r.bodyIs(plugin.FormType):
		r.encoded = []byte(r.form.Encode())
	case r.bodyIs(plugin.TextType):
		r.encoded = []byte(schema.Text(r.body))
	default:
		var body bytes.Buffer
		err := schema.Encode(&body, r.body)
		r.encoded = body.Bytes()
		return err
	}
	return nil
}
