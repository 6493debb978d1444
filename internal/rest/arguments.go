package rest

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/edge"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// reader gathers one request's arguments. Text from the URL stays text: the
// pipeline converts it as the schema says.
type reader struct {
	operation *plugin.Operation
	arguments schema.Arguments
}

// read fills in the call's arguments, and what passes beside them.
func (d *Door) read(c *fiber.Ctx, request *edge.Request, call *gateway.Call, template plugin.Template, segments []string) error {
	r := reader{call.Operation.Operation, schema.Arguments{}}
	call.Arguments = r.arguments
	header := func(name string) string { return string(c.Request().Header.Peek(name)) }
	call.Passed = backend.Passed{
		IdempotencyKey: header("Idempotency-Key"), IfNoneMatch: header(fiber.HeaderIfNoneMatch),
		TraceParent: header("Traceparent"), TraceState: header("Tracestate"),
	}
	if err := r.readPath(request.Caller.Identity, template, segments); err != nil {
		return err
	}
	for i := range r.operation.Parameters {
		parameter := &r.operation.Parameters[i]
		if parameter.In == plugin.InHeader && parameter.Preset == "" && header(parameter.Wire) != "" {
			r.arguments[parameter.Name] = r.fromText(parameter, []string{header(parameter.Wire)})
		}
	}
	if err := r.readPairs(plugin.InQuery, string(c.Request().URI().QueryString())); err != nil {
		return err
	}
	if r.operation.Upload {
		call.Upload = upload(c)
		if call.Upload.Length > backend.MaxUpload {
			return backend.ErrUploadTooLarge
		}
		return nil
	}
	body, err := request.ReadBody(c)
	if err != nil {
		return err
	}
	defer body.Close()
	d.endpoint.InTurn(&request.Request, request.Large, func() { err = r.readBody(body, c.Get(fiber.HeaderContentType)) })
	return err
}

// readPath lets a fixed or bound part of the path be only what it would be
// anyway, so that a request for another team's record is not answered with one's own.
func (r reader) readPath(who *sdk.Caller, template plugin.Template, segments []string) (err error) {
	template.Match(segments, func(name, value string) {
		i := slices.IndexFunc(r.operation.Parameters, func(p plugin.Parameter) bool { return p.In == plugin.InPath && p.Wire == name })
		if i < 0 || err != nil {
			return
		}
		parameter := &r.operation.Parameters[i]
		value = unstyled(parameter, value)
		if parameter.Preset == "" {
			r.arguments[parameter.Name] = r.fromText(parameter, []string{value})
			return
		}
		preset := schema.Arguments{}
		err = r.operation.Preset(preset, who)
		if err == nil && value != "-" && value != schema.Text(preset[parameter.Name]) {
			err = problem(name, `is not the caller's to choose; put "-" in its place`)
		}
	})
	return err
}

func upload(c *fiber.Ctx) *backend.Upload {
	upload := &backend.Upload{ContentType: strings.Clone(c.Get(fiber.HeaderContentType)), Body: bytes.NewReader(nil)}
	if stream := c.Request().BodyStream(); stream != nil {
		upload.Body, upload.Length = stream, c.Request().Header.ContentLength()
	}
	return upload
}

// find returns a parameter that the caller may set.
func (r reader) find(in plugin.Location, wire string) *plugin.Parameter {
	for i := range r.operation.Parameters {
		parameter := &r.operation.Parameters[i]
		if parameter.In == in && parameter.Preset == "" && (parameter.Wire == wire || slices.Contains(parameter.Aliases, wire)) {
			return parameter
		}
	}
	return nil
}

// set refuses a second value, which an alias could otherwise slip past a rule.
func (r reader) set(parameter *plugin.Parameter, value any) error {
	if _, twice := r.arguments[parameter.Name]; twice {
		return problem(parameter.Wire, "is given twice, under two of its names")
	}
	r.arguments[parameter.Name] = value
	return nil
}

// readPairs reads a query string or a form.
func (r reader) readPairs(in plugin.Location, encoded string) error {
	if encoded == "" {
		return nil
	}
	pairs, err := url.ParseQuery(encoded)
	if err != nil {
		return fault.New(fault.InvalidRequest, "The %s is not properly URL-encoded.", in)
	}
	for name, values := range pairs {
		if !utf8.ValidString(name + strings.Join(values, " ")) {
			err = problem(strings.ToValidUTF8(name, "?"), "is not UTF-8")
		} else if parameter := r.find(in, name); parameter != nil && !r.isSpread(parameter) {
			err = r.set(parameter, r.fromText(parameter, values))
		} else {
			err = r.readDeep(in, name, values)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r reader) readBody(body edge.Body, contentType string) error {
	switch data := body.Bytes(); {
	case len(data) == 0:
		return nil
	case strings.HasPrefix(contentType, fiber.MIMEApplicationForm) && strings.HasPrefix(r.operation.BodyType, fiber.MIMEApplicationForm):
		return r.readPairs(plugin.InField, string(data))
	case strings.HasPrefix(contentType, plugin.TextType) && strings.HasPrefix(r.operation.BodyType, plugin.TextType) && utf8.Valid(data):
		return r.readJSON(string(data))
	case !schema.IsJSON(contentType):
		return fault.New(fault.UnsupportedMediaType, `Send the body as JSON, with "Content-Type: application/json".`)
	default:
		value, err := schema.Decode(data)
		if err != nil {
			return fault.New(fault.InvalidRequest, "The body is not acceptable JSON: %s.", schema.Explain(err))
		}
		return r.readJSON(value)
	}
}

func (r reader) readJSON(body any) error {
	whole := r.wholeBody()
	fields, ok := body.(map[string]any)
	if !ok && whole != nil {
		return r.set(whole, body)
	} else if !ok {
		return fault.New(fault.InvalidRequest, "The body must be a JSON object.")
	}
	for name, value := range fields {
		if parameter := r.find(plugin.InField, name); parameter != nil {
			if err := r.set(parameter, value); err != nil {
				return err
			}
			delete(fields, name)
		}
	}
	if whole != nil {
		return r.set(whole, fields)
	}
	parameters := r.operation.Parameters
	for name := range fields {
		collector := slices.IndexFunc(parameters, func(p plugin.Parameter) bool { return p.CollectsUnknownFields && p.Preset == "" })
		if collector < 0 || r.set(&parameters[collector], fields) != nil {
			return problem(name, "is not a field of this operation's body")
		}
		break
	}
	return nil
}

// wholeBody returns the parameter that takes whatever of the body no field does, if there is one.
func (r reader) wholeBody() *plugin.Parameter {
	i := slices.IndexFunc(r.operation.Parameters, func(p plugin.Parameter) bool { return p.In == plugin.InBody && p.Preset == "" })
	if i < 0 {
		return nil
	}
	return &r.operation.Parameters[i]
}

func problem(name, message string) error {
	return schema.Invalid(schema.Problem{Path: fmt.Sprintf("%.120s", name), Message: message})
}
