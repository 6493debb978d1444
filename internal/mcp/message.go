package mcp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofiber/fiber/v2"
	mcpgo "github.com/mark3labs/mcp-go/mcp"

	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// maxBatch is the most messages in one batch.
const maxBatch = 20

// maxBatchAnswer is how large a batch's answer may grow before the rest is not run.
const maxBatchAnswer = 4 << 20

// versions are those that the door speaks, newest first.
var versions = []string{
	mcpgo.ProtocolVersion20260728, mcpgo.ProtocolVersion20251125, mcpgo.ProtocolVersion20250618, mcpgo.ProtocolVersion20250326,
}

// message is one JSON-RPC message. Decoding refuses duplicate keys and matches
// names exactly, so nothing after it can read the bytes another way.
type message struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      jsontext.Value  `json:"id"`
	Method  mcpgo.MCPMethod `json:"method"`
	Params  params          `json:"params"`
	Result  jsontext.Value  `json:"result"`
	Error   jsontext.Value  `json:"error"`

	modern    bool               // it is of 2026-07-28
	operation *gateway.Operation // the tool or the prompt that it names
	failure   *failure
}

type params struct {
	Name            string    `json:"name"`
	Arguments       arguments `json:"arguments"`
	ProtocolVersion string    `json:"protocolVersion"`
	Meta            struct {
		Version      string         `json:"io.modelcontextprotocol/protocolVersion"`
		Capabilities jsontext.Value `json:"io.modelcontextprotocol/clientCapabilities"`
		TraceParent  string         `json:"traceparent"`
		TraceState   string         `json:"tracestate"`
	} `json:"_meta"`
}

// read returns the body's messages, each checked against the headers. A body
// that cannot be read is one failed message.
func (d *Door) read(c *fiber.Ctx, body []byte) (_ []message, batch bool) {
	if err := schema.CheckDepth(body); err != nil {
		return []message{{failure: unreadable(err)}}, false
	}
	if !bytes.HasPrefix(body, []byte("[")) {
		messages := make([]message, 1)
		d.readOne(c, body, &messages[0])
		return messages, false
	}
	if version := c.Get(mcpgo.HeaderProtocolVersion); version != "" && version != mcpgo.ProtocolVersion20250326 {
		return []message{
			{failure: badRequest("Only the protocol version 2025-03-26 has batches. Send one message in each request.")},
		}, false
	}
	var entries []jsontext.Value
	if err := json.Unmarshal(body, &entries); err != nil {
		return []message{{failure: unreadable(err)}}, false
	}
	if len(entries) == 0 || len(entries) > maxBatch {
		return []message{{failure: badRequest("A batch holds from 1 to %d messages.", maxBatch)}}, false
	}
	messages := make([]message, len(entries))
	for i, entry := range entries {
		d.readOne(c, entry, &messages[i])
	}
	return messages, true
}

func (d *Door) readOne(c *fiber.Ctx, data []byte, m *message) {
	m.failure = m.decode(data)
	if m.failure != nil || m.ID == nil {
		return
	}
	m.failure = m.checkVersion(c)
	if m.failure != nil {
		return
	}
	if m.Method == mcpgo.MethodToolsCall || m.Method == mcpgo.MethodPromptsGet {
		if meta := &m.Params.Meta; meta.TraceParent == "" {
			meta.TraceParent, meta.TraceState = strings.Clone(c.Get("Traceparent")), strings.Clone(c.Get("Tracestate"))
		}
		m.operation, m.failure = d.find(m.Method, m.Params.Name)
	}
}

// find returns the tool or the prompt that a message names.
func (d *Door) find(method mcpgo.MCPMethod, name string) (*gateway.Operation, *failure) {
	if method == mcpgo.MethodPromptsGet {
		if prompt := d.endpoint.Operation(plugin.PromptPrefix + name); prompt != nil {
			return prompt, nil
		}
		return nil, &failure{code: mcpgo.INVALID_PARAMS, reason: "bad_request", message: fmt.Sprintf("Unknown prompt %.80q.", name)}
	}
	if tool := d.endpoint.Operation(name); tool != nil && tool.Tool {
		return tool, nil
	}
	return nil, &failure{
		code: mcpgo.INVALID_PARAMS, reason: "unknown_tool",
		message: fmt.Sprintf("Unknown tool %.80q. tools/list gives the tools that this credential may call.", name),
	}
}

// call returns what a tools/call or a prompts/get asks for.
func (m *message) call() gateway.Call {
	call := gateway.Call{Operation: m.operation}
	call.TraceParent, call.TraceState = m.Params.Meta.TraceParent, m.Params.Meta.TraceState
	call.Arguments, call.Malformed = m.Params.Arguments.object()
	if m.operation.Access != plugin.Read {
		if key := call.Arguments[plugin.IdempotencyArgument]; key != nil {
			call.IdempotencyKey = schema.Text(key)
		}
		delete(call.Arguments, plugin.IdempotencyArgument)
	}
	return call
}

func (m *message) decode(data []byte) *failure {
	err := json.Unmarshal(data, m)
	mismatch, wrongType := errors.AsType[*json.SemanticError](err)
	if wrongType { // decoding stopped early, perhaps before the id
		var only struct {
			ID jsontext.Value `json:"id"`
		}
		_ = json.Unmarshal(data, &only)
		m.ID = only.ID
	}
	hadID := m.ID != nil
	if kind := m.ID.Kind(); kind != '"' && kind != '0' {
		m.ID = nil
	}
	switch {
	case wrongType && strings.HasPrefix(string(mismatch.JSONPointer), "/params"):
		return &failure{
			code: mcpgo.INVALID_PARAMS, reason: "bad_request", message: fmt.Sprintf("%.120s has the wrong type.", mismatch.JSONPointer),
		}
	case wrongType:
		return badRequest(`A message is an object with "jsonrpc" and "method" as strings.`)
	case err != nil:
		return unreadable(err)
	case m.JSONRPC != mcpgo.JSONRPC_VERSION:
		return badRequest(`"jsonrpc" must be "2.0".`)
	case m.Method == "" && (m.Result != nil || m.Error != nil):
		m.ID = nil // a client's reply needs none
	case m.Method == "":
		return badRequest(`"method" is missing.`)
	case hadID && m.ID == nil:
		return badRequest(`"id" must be a string or a number.`)
	}
	return nil
}

// checkVersion settles the message's era. Before 2026-07-28, Mcp-* headers
// other than the version mean nothing.
func (m *message) checkVersion(c *fiber.Ctx) *failure {
	header, meta := c.Get(mcpgo.HeaderProtocolVersion), &m.Params.Meta
	if meta.Version == "" && m.Method == mcpgo.MethodInitialize {
		return nil // the handshake negotiates for itself
	}
	version := cmp.Or(meta.Version, header)
	m.modern = version == mcpgo.ProtocolVersion20260728
	switch {
	case meta.Version != "" && header != meta.Version && (header != "" || !slices.Contains(versions[1:], version)):
		return mismatch(fmt.Sprintf("The header MCP-Protocol-Version must be %.40q, as in _meta.", meta.Version))
	case version != "" && !slices.Contains(versions, version):
		requested := fmt.Sprintf("%.40s", version)
		return &failure{
			code: mcpgo.UNSUPPORTED_PROTOCOL_VERSION, reason: "bad_version", status: fiber.StatusBadRequest,
			message: fmt.Sprintf("The protocol version %q is not supported.", requested),
			data:    &versionData{Supported: versions, Requested: requested},
		}
	case !m.modern:
		return nil
	case meta.Version == "" || meta.Capabilities.Kind() != '{':
		return &failure{
			code: mcpgo.INVALID_PARAMS, reason: "bad_request", status: fiber.StatusBadRequest,
			message: fmt.Sprintf("params._meta must hold %s and %s.", mcpgo.MetaKeyProtocolVersion, mcpgo.MetaKeyClientCapabilities),
		}
	case m.Method != mcpgo.MethodResourcesRead: // which has a URI for a name, and is not served
		get := func(name string) string { return c.Get(name) }
		if err := mcpgo.ValidateStandardHeadersFunc(get, version, m.Method,
			func() (string, bool) { return m.Params.Name, true }); err != nil {
			return mismatch(fmt.Sprintf("%.300s", err))
		}
	}
	return nil
}
