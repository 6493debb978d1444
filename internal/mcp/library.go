package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	mcpgo "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

// delegated are the methods that mcp-go answers. It is given no tools and no prompts.
var delegated = []mcpgo.MCPMethod{mcpgo.MethodInitialize, mcpgo.MethodPing, mcpgo.MethodServerDiscover}

func newLibrary(p *plugin.Plugin, version string) *server.MCPServer {
	hooks := &server.Hooks{}
	hooks.AddBeforeInitialize(func(_ context.Context, _ any, request *mcpgo.InitializeRequest) {
		if !slices.Contains(versions, request.Params.ProtocolVersion) { // mcp-go would also agree to 2024-11-05
			request.Params.ProtocolVersion = mcpgo.LATEST_LEGACY_PROTOCOL_VERSION
		}
	})
	return server.NewMCPServer(p.Name, version,
		server.WithTitle(p.Title), server.WithInstructions(strings.TrimSpace(p.Instructions)), server.WithHooks(hooks),
		server.WithToolCapabilities(false), server.WithPromptCapabilities(false), server.WithCacheHints(listTTL, mcpgo.CacheScopePrivate))
}

// delegate appends mcp-go's reply to a message whose headers are already checked.
func (d *Door) delegate(ctx context.Context, out []byte, x *exchange, m *message) (_ []byte, refusal *failure) {
	var result []byte
	d.endpoint.InTurn(&x.Request.Request, x.Large, func() { result, refusal = d.askLibrary(ctx, m) })
	if refusal == nil {
		refusal = d.reserve(ctx, x, len(result))
	}
	if refusal != nil {
		return out, refusal
	}
	return append(append(appendHead(out, m, len(result)), result...), '}'), nil
}

func (d *Door) askLibrary(ctx context.Context, m *message) ([]byte, *failure) {
	if !slices.Contains(delegated, m.Method) {
		return nil, &failure{code: mcpgo.METHOD_NOT_FOUND, reason: "unknown_method", message: fmt.Sprintf("The method %.80q is not served here.", m.Method)}
	}
	switch reply := d.library.HandleMessage(server.WithSupportedProtocolVersions(ctx, versions), m.raw).(type) {
	case mcpgo.JSONRPCResponse:
		if result, err := json.Marshal(reply.Result); err == nil {
			return result, nil
		}
	case mcpgo.JSONRPCError:
		return nil, &failure{code: reply.Error.Code, reason: "bad_request", message: fmt.Sprintf("%.300s", reply.Error.Message)}
	}
	return nil, badRequest("The message could not be understood.")
}
