package openapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
)

// reply is one of an operation's documented answers.
type reply struct {
	status  string
	content object
	// shape is the top of its schema, in the media type that the gateway asks for.
	shape object
}

func (r reply) schema() any { return tree.As[object](r.content[best(r.content)])["schema"] }

// replies returns an operation's answers that are not errors.
func (doc *Document) replies(r *Route) []reply {
	var all []reply
	responses := tree.As[object](r.operation["responses"])
	for _, status := range tree.SortedKeys(responses) {
		if status >= "4" || status == "304" {
			continue
		}
		response, _ := doc.follow(responses[status]) // a call works without knowing its answer
		answer := reply{status: status, content: tree.As[object](response["content"])}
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
func (d *Draft) readReplies(replies []reply) {
	succeeded := successes(replies)
	if len(succeeded) == 0 && len(replies) > 0 && d.Unfit == "" && d.Method == http.MethodGet {
		d.Unfit = "it answers only with " + replies[0].status + ", and the gateway follows no redirect or upgrade"
	}
	var files []string
	structured, other := 0, 0
	for _, r := range succeeded {
		for _, name := range tree.SortedKeys(r.content) {
			switch kinds := declaredTypes(r.shape); {
			case isBinary(r.shape) || !isReadable(name, tree.As[object](tree.As[object](r.content[name])["schema"])):
				files = append(files, name)
			case schema.IsJSON(name) && (slices.Equal(kinds, []string{"object"}) || slices.Equal(kinds, []string{"array"})):
				structured++
			default:
				other++
			}
		}
	}
	d.ReturnsJSON = structured > 0 && other+len(files) == 0
	d.Download = len(files) > 0 && structured+other == 0
	if d.Download && d.Unfit == "" {
		d.Unfit = "it answers with a download, as " + strings.Join(slices.Compact(files), " or ")
	}
}

// isReadable reports whether a reply is text that ends.
func isReadable(mediaType string, s object) bool {
	name := MediaType(mediaType)
	if name == "text/event-stream" || isBinary(s) {
		return false
	}
	if strings.Contains(name, "*") {
		return Rank(name) >= 0 && len(s) > 0
	}
	return Rank(name) >= 0 || strings.HasPrefix(name, "text/") ||
		slices.ContainsFunc([]string{"json", "/xml", "+xml", "yaml", "/jwt", "/javascript"}, func(end string) bool {
			return strings.HasSuffix(name, end)
		})
}

// ResultSchemas returns the schema of each JSON success, and nil for any other.
func (doc *Document) ResultSchemas(r *Route) (schemas []tree.Object, err error) {
	_, err = doc.bounded("writeOnly", func(c *converter) {
		schemas = nil
		for _, answer := range successes(doc.replies(r)) {
			schemas = append(schemas, nil)
			if answer.schema() != nil && MediaType(best(answer.content)) != plugin.TextType {
				schemas[len(schemas)-1] = schema.Publish(c.convert(answer.schema(), 0))
			}
		}
	})
	return schemas, err
}
