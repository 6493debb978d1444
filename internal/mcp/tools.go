package mcp

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"strconv"

	mcpgo "github.com/mark3labs/mcp-go/mcp"

	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// listTTL is how many milliseconds a client may keep a list. Calls are always
// authorized afresh, so a stale list grants nothing.
const listTTL = 60_000

// encoded holds the parts of replies that never change.
type encoded struct {
	tools [][]byte // by operation; nil for one that is not a tool
	// noticeField is the notice as a field of an object. noticeLine is the start
	// of a JSON string that holds the notice and a newline.
	noticeField, noticeLine []byte
	// modernEnd is the last fields of a result in 2026-07-28, with _meta left open.
	modernEnd []byte
}

func encodeOnce(endpoint *gateway.Endpoint, version string) (e encoded, err error) {
	e.tools = make([][]byte, len(endpoint.Operations))
	for i, operation := range endpoint.Operations {
		if !operation.Tool {
			continue
		}
		if e.tools[i], err = Describe(operation.Operation); err != nil {
			return e, fmt.Errorf("%s: %w", operation.Name, err)
		}
	}
	e.noticeField = appendQuote([]byte(`"`+plugin.NoticeKey+`":`), endpoint.Plugin.Notice)
	e.noticeLine = bytes.TrimSuffix(appendQuote(nil, endpoint.Plugin.Notice+"\n"), []byte(`"`))
	e.modernEnd = fmt.Appendf(nil, `,"resultType":"complete","_meta":{%q:{"name":%s,"version":%s}`,
		mcpgo.MetaKeyServerInfo, appendQuote(nil, endpoint.Plugin.Name), appendQuote(nil, version))
	return e, nil
}

// listTools shows exactly what the pipeline would authorize, in one page.
func (d *Door) listTools(ctx context.Context, out []byte, x *exchange, m *message) ([]byte, *failure) {
	size := 0
	for tool := range d.offered(x.Caller) {
		size += len(tool) + 1
	}
	if refusal := d.reserve(ctx, x, size); refusal != nil {
		return out, refusal
	}
	out = append(appendHead(out, m, size), `{"tools":[`...)
	for tool := range d.offered(x.Caller) {
		out = append(append(out, tool...), ',')
	}
	if out = append(bytes.TrimSuffix(out, []byte(",")), ']'); m.modern {
		out = append(strconv.AppendInt(append(out, `,"ttlMs":`...), listTTL, 10), `,"cacheScope":"private"`...)
	}
	return d.appendEnd(out, m, false), nil
}

func (d *Door) offered(caller *gateway.Caller) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i, operation := range d.endpoint.Operations {
			if operation.Tool && caller.May(operation, policy.MCP) && !yield(d.encoded.tools[i]) {
				return
			}
		}
	}
}

func (d *Door) callTool(ctx context.Context, out []byte, x *exchange, m *message) []byte {
	call := gateway.Call{Request: x.Request, Operation: m.tool}
	call.TraceParent, call.TraceState = m.Params.Meta.TraceParent, m.Params.Meta.TraceState
	call.Arguments, call.Malformed = m.Params.Arguments.object()
	if key, given := call.Arguments[gateway.IdempotencyArgument]; given && m.tool.Access != plugin.Read {
		if delete(call.Arguments, gateway.IdempotencyArgument); key != nil {
			call.IdempotencyKey = schema.Text(key)
		}
	}
	result := d.endpoint.Run(ctx, &call)
	defer result.Close()
	x.Damped = call.Damped
	x.Keep(result.TakeMemory())
	if result.Err != nil {
		text := d.endpoint.ErrorJSON(&x.Request, result.Err)
		out = append(appendHead(out, m, 2*len(text)), `{"isError":true,"content":[{"type":"text","text":`...)
		out = append(appendQuote(out, text), "}]"...)
	} else {
		d.endpoint.InTurn(&x.Request, result.Heavy(), func() {
			out = d.appendSuccess(appendHead(out, m, len(result.Reply.Body())*5/2+512), &result)
		})
	}
	return d.appendEnd(out, m, result.Replayed)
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
