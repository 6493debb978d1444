package openapi

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
)

const (
	multipartType = "multipart/form-data"
)

// requestBody returns an operation's body in OpenAPI 3's form, whichever it has.
func (doc *Document) requestBody(r *Route, parameters []object) (object, error) {
	consumes := doc.mediaTypes(r, "consumes")
	fields, encoding, needed := object{}, object{}, false
	for _, parameter := range parameters {
		switch name := tree.Word(parameter["name"]); parameter["in"] {
		case "body":
			// Documents leave "consumes" at a form or a file where a whole object can only be JSON.
			consumes = slices.DeleteFunc(consumes, func(name string) bool { return name == multipartType })
			return tree.Overlay(parameter, object{"content": contentOf(consumes, object{"schema": parameter["schema"]})}, ""), nil
		case "formdata":
			fields[name], encoding[name] = tree.Overlay(tree.As[object](parameter["schema"]), parameter, ""), parameter
			needed = needed || tree.IsTrue(parameter["required"])
			if parameter["type"] == "file" {
				consumes = []string{multipartType}
			}
		}
	}
	if len(fields) == 0 {
		return doc.follow(r.operation["requestBody"])
	}
	if !slices.Contains(consumes, multipartType) || slices.Contains(consumes, plugin.FormType) {
		consumes = []string{plugin.FormType}
	}
	media := object{"schema": object{"type": "object", "properties": fields}, "encoding": encoding}
	return object{"required": needed, "content": contentOf(consumes, media)}, nil
}

// mediaTypes returns Swagger 2.0's "consumes" or "produces".
func (doc *Document) mediaTypes(r *Route, key string) []string {
	if own := schema.Strings(r.operation[key]); len(own) > 0 {
		return own
	}
	return schema.Strings(doc.root[key])
}

// contentOf gives each media type the same content. With none, it is JSON.
func contentOf(mediaTypes []string, media object) object {
	content := object{}
	for _, name := range mediaTypes {
		content[name] = media
	}
	if len(content) == 0 {
		content[plugin.JSONType] = media
	}
	return content
}

// MediaType returns a media type without its parameters.
func MediaType(mediaType string) string {
	name, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

// Rank orders the media types that arguments can be sent as. Others have -1.
func Rank(mediaType string) int {
	switch name := MediaType(mediaType); {
	case !httpguts.ValidHeaderFieldValue(mediaType):
		return -1
	case name == plugin.JSONType:
		return 0
	case name == "application/json-patch+json" || name == "text/json": // offered beside a plainer type
		return 2
	case schema.IsJSON(name) && !strings.Contains(name, "*"):
		return 1
	case name == plugin.FormType:
		return 3
	case strings.HasPrefix(name, "*") || strings.HasPrefix(name, "application/*"):
		return 4
	case name == plugin.TextType:
		return 5
	}
	return -1
}

// best returns the media type of a content map that suits arguments best, or "".
func best(content object) string {
	usable := slices.DeleteFunc(tree.SortedKeys(content), func(name string) bool { return Rank(name) < 0 })
	if len(usable) == 0 {
		return ""
	}
	return slices.MinFunc(usable, func(a, b string) int { return Rank(a) - Rank(b) })
}

func isBinary(s object) bool { return s["format"] == "binary" || s["type"] == "file" }

func (d *Draft) addBody(c *converter, body object) {
	content := tree.As[object](body["content"])
	if len(content) == 0 {
		return
	}
	chosen := best(content)
	media := tree.As[object](content[cmp.Or(chosen, tree.SortedKeys(content)[0])])
	s := c.convert(media["schema"], 0)
	flat := schema.IsObject(s) && MediaType(chosen) != plugin.TextType
	if flat {
		s, d.Alternatives = schema.Flatten(s)
	}
	properties := tree.As[object](s["properties"])
	if chosen == "" || isBinary(s) {
		d.Upload, d.Streamed = true, tree.SortedKeys(properties)
		d.Unfit = "it takes an upload, as " + strings.Join(tree.SortedKeys(content), " or ")
		return
	}
	d.BodyType, d.BodyRequired = chosen, tree.IsTrue(body["required"])
	if strings.Contains(chosen, "*") {
		d.BodyType = plugin.JSONType
	}
	switch {
	case len(properties) == 0 && d.Method == http.MethodGet:
		d.BodyType, d.BodyRequired = "", false
	case flat && (len(properties) > 0 || s["additionalProperties"] == false):
		d.OptionalBody = body["required"] == false
		d.addFields(s, tree.As[object](media["encoding"]))
	default:
		if MediaType(chosen) == plugin.TextType && !slices.Contains(schema.Types(s), "string") {
			s = object{"type": "string"}
		}
		s["description"] = cmp.Or(schema.Prose(body["description"]), tree.As[string](s["description"]), "The request's body.")
		d.Arguments = append(d.Arguments, &Argument{
			Parameter: plugin.Parameter{Wire: "body", In: plugin.InBody}, Schema: s, Required: d.BodyRequired,
		})
	}
}

// addFields makes an argument of each of the body's properties, and one for
// all others if the document says that there may be others.
func (d *Draft) addFields(s, encoding object) {
	properties, needed := tree.As[object](s["properties"]), map[string]bool{}
	for _, name := range schema.Required(s) {
		needed[name] = true
		if properties[name] == nil && s["additionalProperties"] != false {
			properties[name] = object{}
		}
	}
	for _, name := range tree.SortedKeys(properties) {
		if property := tree.As[object](properties[name]); property[schema.Omitted] != true {
			a := &Argument{Parameter: plugin.Parameter{Wire: name, In: plugin.InField}, Schema: property, Required: needed[name]}
			a.Style, a.Explode = StyleOf(tree.As[object](encoding[name]), plugin.InField)
			if schema.IsJSON(tree.Word(tree.As[object](encoding[name])["contentType"])) && a.Style == "" {
				a.Style = plugin.StyleJSON
			}
			d.Arguments = append(d.Arguments, a)
		}
	}
	if schema.IsOpen(s) {
		d.Arguments = append(d.Arguments, &Argument{
			Parameter: plugin.Parameter{Wire: "other_fields", In: plugin.InBody},
			Schema: object{
				"type": "object", "additionalProperties": s["additionalProperties"], "description": "More fields for the request's body.",
			},
		})
	}
}
