package mcp

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/gofiber/fiber/v2"
	mcpgo "github.com/mark3labs/mcp-go/mcp"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// describePrompt returns a prompt as prompts/list publishes it.
func describePrompt(prompt plugin.Prompt) []byte {
	described := mcpgo.Prompt{Name: prompt.Name, Title: prompt.Title, Description: prompt.Description}
	for _, name := range slices.Sorted(maps.Keys(prompt.Arguments)) {
		argument := mcpgo.PromptArgument{
			Name: name, Description: prompt.Arguments[name].Description, Required: prompt.Arguments[name].Required,
		}
		described.Arguments = append(described.Arguments, argument)
	}
	return []byte(schema.JSON(described))
}

// getPrompt fills in a prompt. Unlike a tool's, its failure is a JSON-RPC error.
func (d *Door) getPrompt(ctx context.Context, out []byte, x *exchange, m *message) ([]byte, *failure) {
	call := m.call()
	result, refusal := d.endpoint.Call(ctx, x.Request, &call)
	defer x.release(result)
	if refusal == nil {
		fields := bytes.TrimSuffix(bytes.TrimSpace(result.Body), []byte("}"))
		return d.appendEnd(append(appendHead(out, m, len(fields)), fields...), m, false), nil
	}
	failed := &failure{code: serverError, message: fault.Clip(refusal.Message, 300)}
	switch refusal.Code {
	case fault.InvalidRequest:
		failed.code = mcpgo.INVALID_PARAMS
	case fault.Internal:
		failed.code = mcpgo.INTERNAL_ERROR
	case fault.RateLimited:
		failed.status, x.retryAfter = fiber.StatusTooManyRequests, refusal.RetrySeconds()
	}
	return out, failed
}
