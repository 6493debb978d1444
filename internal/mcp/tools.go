package mcp

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	mcpgo "github.com/mark3labs/mcp-go/mcp"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/edge"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

// encoded holds the parts of replies that never change.
type encoded struct {
	tools, prompts catalog
	// noticeField is the notice as a field of an object. noticeLine is the start
	// of a JSON string that holds the notice and a newline.
	noticeField, noticeLine []byte
	// modernEnd is the last fields of a result in 2026-07-28, with _meta left open.
	modernEnd []byte
}

func encodeOnce(endpoint *gateway.Endpoint, version string) (e encoded, err error) {
	e.tools.name, e.prompts.name = "tools", "prompts"
	for _, tool := range endpoint.Plugin.Tools() {
		described, err := Describe(tool)
		if err != nil {
			return e, fmt.Errorf("%s: %w", tool.Name, err)
		}
		e.tools.entries = append(e.tools.entries, entry{endpoint.Operation(tool.Name), described})
	}
	byName := func(a, b plugin.Prompt) int { return cmp.Compare(a.Name, b.Name) }
	for _, prompt := range slices.SortedFunc(slices.Values(endpoint.Plugin.Prompts), byName) {
		e.prompts.entries = append(e.prompts.entries, entry{endpoint.Operation(prompt.Operation.Name), describePrompt(prompt)})
	}
	e.noticeField = appendQuote([]byte(`"`+plugin.NoticeKey+`":`), endpoint.Plugin.Notice)
	e.noticeLine = bytes.TrimSuffix(appendQuote(nil, endpoint.Plugin.Notice+"\n"), []byte(`"`))
	e.modernEnd = fmt.Appendf(nil, `,"resultType":"complete","_meta":{%q:{"name":%s,"version":%s}`,
		mcpgo.MetaKeyServerInfo, appendQuote(nil, endpoint.Plugin.Name), appendQuote(nil, version))
	return e, nil
}

func (d *Door) callTool(ctx context.Context, out []byte, x *exchange, m *message) []byte {
	call := m.call()
	result, failure := d.endpoint.Call(ctx, x.Request, &call)
	defer x.release(result)
	if failure != nil {
		text := edge.ErrorJSON(d.endpoint.Plugin, failure, x.ID)
		out = append(appendHead(out, m, 2*len(text)), `{"isError":true,"content":[{"type":"text","text":`...)
		out = append(appendQuote(out, text), "}]"...)
	} else {
		d.endpoint.InTurn(&call.Request, result.Heavy(), func() {
			out = d.appendSuccess(appendHead(out, m, len(result.Body)*5/2+512), result)
		})
	}
	return d.appendEnd(out, m, result != nil && result.Replayed)
}

// release frees a result, which may be nil, once it has been copied. Its memory stays reserved for the copy.
func (x *exchange) release(result *backend.Result) {
	if result != nil {
		x.Keep(result.Memory)
		result.Memory = nil
		result.Release()
	}
}

// appendEnd closes a result and its reply.
func (d *Door) appendEnd(out []byte, m *message, replayed bool) []byte {
	const mark = `"gatehouse/replayed":true`
	switch {
	case m.modern && replayed:
		out = append(append(out, d.encoded.modernEnd...), ","+mark+"}"...)
	case m.modern:
		out = append(append(out, d.encoded.modernEnd...), '}')
	case replayed:
		out = append(out, `,"_meta":{`+mark+"}"...)
	}
	return append(out, "}}"...)
}
