package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	mcpgo "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

// delegated are the methods that mcp-go answers. It is given no tools.
var delegated = []mcpgo.MCPMethod{
	mcpgo.MethodInitialize, mcpgo.MethodPing, mcpgo.MethodServerDiscover, mcpgo.MethodPromptsList, mcpgo.MethodPromptsGet,
}

func newLibrary(p *plugin.Plugin, version string) *server.MCPServer {
	hooks := &server.Hooks{}
	hooks.AddBeforeInitialize(func(_ context.Context, _ any, request *mcpgo.InitializeRequest) {
		if !slices.Contains(versions, request.Params.ProtocolVersion) { // mcp-go would also agree to 2024-11-05
			request.Params.ProtocolVersion = mcpgo.LATEST_LEGACY_PROTOCOL_VERSION
		}
	})
	library := server.NewMCPServer(p.Name, version,
		server.WithTitle(p.Title), server.WithInstructions(strings.TrimSpace(p.Instructions)), server.WithHooks(hooks),
		server.WithToolCapabilities(false), server.WithPromptCapabilities(false), server.WithCacheHints(listTTL, mcpgo.CacheScopePrivate))
	for _, prompt := range p.Prompts {
		described := mcpgo.Prompt{Name: prompt.Name, Title: prompt.Title, Description: prompt.Description}
		for _, name := range slices.Sorted(maps.Keys(prompt.Arguments)) {
			argument := prompt.Arguments[name]
			described.Arguments = append(described.Arguments, mcpgo.PromptArgument{Name: name, Description: argument.Description, Required: argument.Required})
		}
		library.AddPrompt(described, promptHandler(prompt))
	}
	return library
}

func promptHandler(prompt plugin.Prompt) server.PromptHandlerFunc {
	return func(_ context.Context, request mcpgo.GetPromptRequest) (*mcpgo.GetPromptResult, error) {
		for name, argument := range prompt.Arguments {
			if argument.Required && request.Params.Arguments[name] == "" {
				return nil, fmt.Errorf("the argument %s is required", name)
			}
		}
		if prompt.Compose != nil {
			messages, err := prompt.Compose(request.Params.Arguments)
			return mcpgo.NewGetPromptResult(prompt.Description, messages), err
		}
		var text strings.Builder
		if err := prompt.Text.Execute(&text, request.Params.Arguments); err != nil {
			return nil, err
		}
		return mcpgo.NewGetPromptResult(prompt.Description, []mcpgo.PromptMessage{
			mcpgo.NewPromptMessage(mcpgo.RoleUser, mcpgo.NewTextContent(text.String())),
		}), nil
	}
}

// delegate appends mcp-go's reply to a message whose headers are already checked.
func (d *Door) delegate(ctx context.Context, out []byte, x *exchange, m *message) (_ []byte, refusal *failure) {
	var result []byte
	d.endpoint.InTurn(&x.Request, x.Large(), func() { result, refusal = d.askLibrary(ctx, m) })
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
		refusal := &failure{code: reply.Error.Code, reason: "bad_request", message: fmt.Sprintf("%.300s", reply.Error.Message)}
		if refusal.code == mcpgo.INTERNAL_ERROR { // what mcp-go makes of a prompt's missing argument
			refusal.code = mcpgo.INVALID_PARAMS
		}
		return nil, refusal
	}
	return nil, badRequest("The message could not be understood.")
}
