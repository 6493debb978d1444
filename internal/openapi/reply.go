package openapi

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// reply is one of an operation's documented answers.
type reply struct {
	status  string
	content object
	// shape is the top of its schema, in the media type that the gateway asks for.
	shape object
}

func (r reply) schema() any { return as[object](r.content[best(r.content)])["schema"] }

// replies returns an operation's answers that are not errors.
func (doc *document) replies(r *route) []reply {
	var all []reply
	responses := as[object](r.operation["responses"])
	for _, status := range sortedKeys(responses) {
		if status >= "4" || status == "304" {
			continue
		}
		response, _ := doc.follow(responses[status]) // a call works without knowing its answer
		answer := reply{status: status, content: as[object](response["content"])}
		if response["schema"] != nil {
			answer.content = contentOf(doc.mediaTypes(r, "produces"), response)
		}
		answer.shape, _ = doc.follow(answer.schema())
		all = append(all, answer)
	}
	return all
}

func successes(replies []reply) []reply {
	return slices.DeleteFunc(slices.Clone(replies), func(r reply) bool { return !strings.HasPrefix(r.status, "2") })
}

// readReplies settles whether the operation answers with JSON, text or a file.
func (d *draft) readReplies(replies []reply) {
	succeeded := successes(replies)
	if len(succeeded) == 0 && len(replies) > 0 && d.unfit == "" && d.Method == http.MethodGet {
		d.unfit = "it answers only with " + replies[0].status + ", and the gateway follows no redirect or upgrade"
	}
	var files []string
	structured, other := 0, 0
	for _, r := range succeeded {
		for _, name := range sortedKeys(r.content) {
			switch kinds := declaredTypes(r.shape); {
			case isBinary(r.shape) || !isReadable(name, as[object](as[object](r.content[name])["schema"])):
				files = append(files, name)
			case schema.IsJSON(name) && (slices.Equal(kinds, []string{"object"}) || slices.Equal(kinds, []string{"array"})):
				structured++
			default:
				other++
			}
		}
	}
	d.ReturnsJSON = structured > 0 && other+len(files) == 0
	if d.Download = len(files) > 0 && structured+other == 0; d.Download && d.unfit == "" {
		d.unfit = "it answers with a download, as " + strings.Join(slices.Compact(files), " or ")
	}
}

// isReadable reports whether a reply is text that ends.
func isReadable(mediaType string, s object) bool {
	name := essence(mediaType)
	if name == "text/event-stream" || isBinary(s) {
		return false
	}
	if strings.Contains(name, "*") {
		return rank(name) >= 0 && len(s) > 0
	}
	return rank(name) >= 0 || strings.HasPrefix(name, "text/") ||
		slices.ContainsFunc([]string{"json", "/xml", "+xml", "yaml", "/jwt", "/javascript"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

// resultSchemas returns the schema of each JSON success, and nil for any other.
func (doc *document) resultSchemas(r *route) (schemas []object, err error) {
	_, err = doc.bounded("writeOnly", func(c *converter) {
		schemas = nil
		for _, answer := range successes(doc.replies(r)) {
			if schemas = append(schemas, nil); answer.schema() != nil && essence(best(answer.content)) != plugin.TextType {
				schemas[len(schemas)-1] = publish(c.convert(answer.schema(), 0))
			}
		}
	})
	return schemas, err
}

// outputSchema describes structuredContent: the backend's object with the
// notice in it or, for anything else, an object that has it as "result".
func outputSchema(results []object) (object, error) {
	if !slices.ContainsFunc(results, func(s object) bool { return s != nil }) {
		return nil, errors.New("the document gives no schema for its result")
	}
	var forms []object
	for _, s := range results {
		if s == nil {
			s = object{"type": "string"}
		}
		if !isObject(s) {
			if len(types(s)) == 0 || slices.Contains(types(s), "object") {
				forms = append(forms, object{}) // it may be an object after all
			}
			s = object{"properties": object{"result": s}, "required": []any{"result"}}
		} else if slices.Contains(types(s), "null") || slices.ContainsFunc(variants(s), isNull) {
			forms = append(forms, object{})
		}
		forms = append(forms, s)
	}
	flat, _ := flatten(object{"anyOf": list(forms)})
	root := object{"type": "object", "properties": overlay(as[object](flat["properties"]), object{plugin.NoticeKey: object{"type": "string"}}, "")}
	setRequired(root, append(required(flat), plugin.NoticeKey))
	return loosen(root), nil
}

// loosen takes out what clients would check differently, or refuse a newer backend for.
func loosen(s object) object {
	delete(s, "format")
	delete(s, "pattern")
	if s["additionalProperties"] == false {
		delete(s, "additionalProperties")
	}
	for _, part := range schema.Parts(s) {
		loosen(as[object](part))
	}
	return s
}
