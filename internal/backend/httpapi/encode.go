package httpapi

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// maxPairs bounds a query or a form, in which a long key is repeated for each value below it.
const maxPairs = 4 << 20

// request is an operation's arguments, laid out as the backend takes them.
type request struct {
	client      *Client
	operation   *plugin.Operation
	path        string
	query, form url.Values
	pairs       int // bytes in both
	headers     [][2]string
	body        any
	hasBody     bool
	encoded     []byte // the body

	// ids are the path's arguments.
	ids []string
}

// Prepare lays out validated arguments. What is absent stays absent.
func (c *Client) Prepare(operation *plugin.Operation, arguments schema.Arguments) (backend.Request, error) {
	r := &request{client: c, operation: operation, path: operation.Path}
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
	return r, cmp.Or(r.checkConflicts(), r.encodeBody())
}

func (r *request) Targets() []string { return r.ids }

func (r *request) add(parameter *plugin.Parameter, value any) error {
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

func (r *request) bodyIs(mediaType string) bool {
	written := r.operation.BodyType
	return strings.EqualFold(written[:min(len(written), len(mediaType))], mediaType)
}

// fields returns the body as an object, which is the request's own to change.
func (r *request) fields() map[string]any {
	fields, ok := r.body.(map[string]any)
	if !ok {
		fields = map[string]any{}
		r.body, r.hasBody = fields, true
	}
	return fields
}

func (r *request) addField(parameter *plugin.Parameter, value any) error {
	r.fields()[parameter.Wire] = value
	if r.bodyIs(plugin.FormType) {
		return r.addPairs(&r.form, parameter, value)
	}
	return nil
}

func (r *request) addPairs(to *url.Values, parameter *plugin.Parameter, value any) error {
	if *to == nil {
		*to = url.Values{}
	}
	guard := keyGuard{operation: r.operation, from: parameter}
	return eachPair(parameter, value, func(key, text string) error {
		r.pairs += len(key) + len(text)
		if r.pairs > maxPairs {
			return schema.Invalid(schema.Problem{
				Path: parameter.Name, Message: fmt.Sprintf("is over the limit of %d MiB once it is URL-encoded", maxPairs>>20),
			})
		}
		to.Add(key, text)
		if key == parameter.Wire {
			return nil
		}
		return guard.check(key)
	})
}

func (r *request) addHeader(parameter *plugin.Parameter, value any) error {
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
func (r *request) fillPath(parameter *plugin.Parameter, value any) error {
	text := joined(value, parameter.Explode, nil, ",")
	dots := func(part string) bool { return strings.Trim(part, ".") == "" }
	if value == nil || dots(text) || strings.Contains(text, ".") && slices.ContainsFunc(strings.FieldsFunc(text, isSlash), dots) {
		return schema.Invalid(schema.Problem{Path: parameter.Name, Message: "must not be empty or only dots"})
	}
	r.path, r.ids = strings.ReplaceAll(r.path, "{"+parameter.Wire+"}", segment(parameter, value)), append(r.ids, text)
	return nil
}

func isSlash(r rune) bool { return r == '/' || r == '\\' }

// checkConflicts refuses a path that the backend could take for another
// operation, which was never authorized.
func (r *request) checkConflicts() error {
	if len(r.operation.ConflictingRoutes) == 0 {
		return nil
	}
	decoded, _ := url.PathUnescape(r.path)
	segments := strings.FieldsFunc(decoded, isSlash)
	for _, other := range r.operation.ConflictingRoutes {
		if other.Match(segments, nil) {
			return schema.Invalid(schema.Problem{Message: "An id here spells the path of another operation; pass a real id"})
		}
	}
	return nil
}

func (r *request) encodeBody() error {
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
