package openapi

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

const (
	jsonType      = "application/json"
	multipartType = "multipart/form-data"
	// maxAlternatives is how many of a body's variants are put into words.
	maxAlternatives = 20
)

// requestBody returns an operation's body in OpenAPI 3's form, whichever it has.
func (doc *document) requestBody(r *route, parameters []object) (object, error) {
	consumes := doc.mediaTypes(r, "consumes")
	fields, encoding, needed := object{}, object{}, false
	for _, parameter := range parameters {
		switch name := word(parameter["name"]); parameter["in"] {
		case "body":
			// Documents leave "consumes" at a form or a file where a whole object can only be JSON.
			consumes = slices.DeleteFunc(consumes, func(name string) bool { return name == multipartType })
			return overlay(parameter, object{"content": contentOf(consumes, object{"schema": parameter["schema"]})}, ""), nil
		case "formdata":
			fields[name], encoding[name] = overlay(as[object](parameter["schema"]), parameter, ""), parameter
			needed = needed || isTrue(parameter["required"])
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
func (doc *document) mediaTypes(r *route, key string) []string {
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
		content[jsonType] = media
	}
	return content
}

// essence returns a media type without its parameters.
func essence(mediaType string) string {
	name, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

// rank orders the media types that arguments can be sent as. Others have -1.
func rank(mediaType string) int {
	switch name := essence(mediaType); {
	case !httpguts.ValidHeaderFieldValue(mediaType):
		return -1
	case name == jsonType:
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
	usable := slices.DeleteFunc(sortedKeys(content), func(name string) bool { return rank(name) < 0 })
	if len(usable) == 0 {
		return ""
	}
	return slices.MinFunc(usable, func(a, b string) int { return rank(a) - rank(b) })
}

func isBinary(s object) bool { return s["format"] == "binary" || s["type"] == "file" }

func (d *draft) addBody(c *converter, body object) {
	content := as[object](body["content"])
	if len(content) == 0 {
		return
	}
	chosen := best(content)
	media := as[object](content[cmp.Or(chosen, sortedKeys(content)[0])])
	s := c.convert(media["schema"], 0)
	flat := isObject(s) && essence(chosen) != plugin.TextType
	if flat {
		s, d.alternatives = flatten(s)
	}
	properties := as[object](s["properties"])
	if chosen == "" || isBinary(s) {
		d.Upload, d.streamed = true, sortedKeys(properties)
		d.unfit = "it takes an upload, as " + strings.Join(sortedKeys(content), " or ")
		return
	}
	d.BodyType, d.BodyRequired = chosen, isTrue(body["required"])
	if strings.Contains(chosen, "*") {
		d.BodyType = jsonType
	}
	switch {
	case len(properties) == 0 && d.Method == http.MethodGet:
		d.BodyType, d.BodyRequired = "", false
	case flat && (len(properties) > 0 || s["additionalProperties"] == false):
		d.optionalBody = body["required"] == false
		d.addFields(s, as[object](media["encoding"]))
	default:
		if essence(chosen) == plugin.TextType && !slices.Contains(types(s), "string") {
			s = object{"type": "string"}
		}
		s["description"] = cmp.Or(prose(body["description"]), as[string](s["description"]), "The request's body.")
		d.arguments = append(d.arguments, &argument{Parameter: plugin.Parameter{Wire: "body", In: plugin.InBody}, schema: s, required: d.BodyRequired})
	}
}

// addFields makes an argument of each of the body's properties, and one for
// all others if the document says that there may be others.
func (d *draft) addFields(s, encoding object) {
	properties, needed := as[object](s["properties"]), map[string]bool{}
	for _, name := range required(s) {
		if needed[name] = true; properties[name] == nil && s["additionalProperties"] != false {
			properties[name] = object{}
		}
	}
	for _, name := range sortedKeys(properties) {
		if property := as[object](properties[name]); property[omitted] != true {
			a := &argument{Parameter: plugin.Parameter{Wire: name, In: plugin.InField}, schema: property, required: needed[name]}
			a.Style, a.Explode = styleOf(as[object](encoding[name]), plugin.InField)
			if schema.IsJSON(word(as[object](encoding[name])["contentType"])) && a.Style == "" {
				a.Style = plugin.StyleJSON
			}
			d.arguments = append(d.arguments, a)
		}
	}
	if isOpen(s) {
		d.arguments = append(d.arguments, &argument{
			Parameter: plugin.Parameter{Wire: "other_fields", In: plugin.InBody},
			schema:    object{"type": "object", "additionalProperties": s["additionalProperties"], "description": "More fields for the request's body."},
		})
	}
}

// hint says which of the body's fields go together, by the names that callers use.
func (d *draft) hint() string {
	offered := map[string]string{}
	for _, a := range d.arguments {
		if a.In == plugin.InField && !a.guarded() {
			offered[a.Wire] = a.Name
		}
	}
	var sets []string
	for _, demanded := range d.alternatives[:min(len(d.alternatives), maxAlternatives)] {
		var names []string
		for _, demand := range demanded {
			if wire, _, _ := strings.Cut(demand, "="); offered[wire] != "" {
				names = append(names, offered[wire]+demand[len(wire):])
			}
		}
		if len(names) == 0 {
			return ""
		}
		if set := strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", "); !slices.Contains(sets, set) {
			sets = append(sets, set)
		}
	}
	if len(sets) == 0 {
		return ""
	}
	return "Give " + strings.Join(sets, "; or ") + "."
}
