package manifest

import (
	"cmp"
	"net/http"

	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
)

// leftOut returns the operations of the document that are not tools, each with its reason.
func (b *builder) leftOut() []openapi.Candidate {
	var all []openapi.Candidate
	for i, c := range b.document.Candidates() {
		r := b.document.Routes[i]
		switch d := b.served[r]; {
		case d == nil:
			_ = b.document.Try(r, &c, b.taken) // the candidate has the reason
			c.Reason = cmp.Or(c.Reason, File+" does not list it")
		case d.Tool:
			continue
		case r.Method == http.MethodDelete:
			c.Name, c.Reason = d.Name, openapi.ReasonDelete
		default:
			c.Name, c.Reason = d.Name, cmp.Or(d.Unfit, File+` says "tool: false"`)
		}
		all = append(all, c)
	}
	return all
}
