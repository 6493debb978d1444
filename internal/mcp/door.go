// Package mcp is the MCP door: stateless Streamable HTTP, for the protocol
// versions 2025-03-26 to 2026-07-28 on one URL. It serves tools and prompts,
// and splices each result into its reply without decoding it.
package mcp

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"
	mcpgo "github.com/mark3labs/mcp-go/mcp"

	"github.com/gatehouse-mcp/gatehouse/internal/edge"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
)

var (
	errNotPost = fault.New(fault.MethodNotAllowed,
		"This is an MCP endpoint. It takes JSON-RPC by POST, and has no event stream and no sessions.")
	errLargeWait = fault.New(fault.PayloadTooLarge,
		"A request that waits is limited to %d KiB, and to less if it has many objects.", edge.SmallBody>>10)
)

// Door serves one endpoint.
type Door struct {
	endpoint *edge.Edge
	version  string
	encoded  encoded
}

// New returns the endpoint's door. Version is the gateway's.
func New(endpoint *edge.Edge, version string) (*Door, error) {
	encoded, err := encodeOnce(endpoint.Endpoint, version)
	return &Door{endpoint: endpoint, version: version, encoded: encoded}, err
}

// exchange is one HTTP request's messages. Nothing in it points into Fiber's
// buffers, so it may outlive the handler.
type exchange struct {
	*edge.Request
	messages []message
	batch    bool
	// retryAfter is set if the one message was over a limit.
	retryAfter int
}

// calls reports whether any of the messages calls an operation of this sort.
func (x *exchange) calls(match func(*gateway.Operation) bool) bool {
	return slices.ContainsFunc(x.messages, func(m message) bool { return m.operation != nil && match(m.operation) })
}

// Serve answers one HTTP request.
func (d *Door) Serve(c *fiber.Ctx) error {
	e := d.endpoint
	x := exchange{Request: e.Receive(c, policy.MCP)}
	if answered, err := e.CheckOrigin(c, fiber.MethodPost); answered {
		return nil
	} else if err != nil {
		return e.Refuse(c, x.Request, err)
	}
	if c.Method() != fiber.MethodPost {
		c.Set(fiber.HeaderAllow, fiber.MethodPost)
		return e.SendError(c, x.Request, errNotPost)
	}
	if err := e.Admit(c, x.Request); err != nil {
		return e.Refuse(c, x.Request, err)
	}
	body, err := x.ReadBody(c)
	if err != nil {
		return e.Refuse(c, x.Request, err)
	}
	e.InTurn(&x.Request.Request, x.Large, func() { x.messages, x.batch = d.read(c, body.Bytes()) })
	body.Close()
	if x.Large && x.calls(func(tool *gateway.Operation) bool { return tool.MaxWaits > 0 }) {
		return e.Refuse(c, x.Request, errLargeWait)
	}

	c.Response().Header.SetContentType(fiber.MIMEApplicationJSON)
	if x.calls(func(tool *gateway.Operation) bool { return tool.Long && tool.Allows(x.Caller, policy.MCP) }) {
		long := x
		keepAlive(long.Context(), c, func(ctx context.Context) []byte {
			answer, _ := d.answerAll(ctx, &long)
			return answer
		})
		return nil
	}
	answer, status := d.answerAll(x.Context(), &x)
	if status == fiber.StatusTooManyRequests {
		c.Set(fiber.HeaderRetryAfter, strconv.Itoa(x.retryAfter))
	}
	x.Send(c.Status(status), answer)
	return nil
}

// answerAll returns the HTTP body and its status.
func (d *Door) answerAll(ctx context.Context, x *exchange) (out []byte, status int) {
	if !x.batch {
		return d.answer(ctx, nil, x, &x.messages[0])
	}
	for i := range x.messages {
		m := &x.messages[i]
		if m.failure == nil && m.ID == nil || ctx.Err() != nil {
			continue
		}
		if i > 0 {
			x.Start = time.Now()
			if err := d.endpoint.LimitAddress(x.Request); err != nil {
				m.failure = &failure{code: serverError, reason: "address_limit", message: err.Error()}
			}
		}
		if len(out) > maxBatchAnswer {
			m.failure = &failure{
				code: serverError, reason: "batch_too_large", message: "Not run: the batch's earlier results are already too large.",
			}
		}
		out, _ = d.answer(ctx, append(out, ','), x, m)
	}
	if len(out) == 0 {
		return out, fiber.StatusAccepted
	}
	out[0] = '['
	return append(out, ']'), fiber.StatusOK
}

// answer appends the reply to one message.
func (d *Door) answer(ctx context.Context, out []byte, x *exchange, m *message) (_ []byte, status int) {
	if m.failure == nil && m.ID == nil {
		// A notification, or a client's reply. Without sessions, a cancellation
		// cannot be matched safely to one caller's request.
		return out, fiber.StatusAccepted
	}
	if m.failure == nil {
		switch m.Method {
		case mcpgo.MethodToolsCall:
			out = d.callTool(ctx, out, x, m)
		case mcpgo.MethodToolsList:
			out, m.failure = d.list(ctx, out, x, m, &d.encoded.tools)
		case mcpgo.MethodPromptsGet:
			out, m.failure = d.getPrompt(ctx, out, x, m)
		case mcpgo.MethodPromptsList:
			out, m.failure = d.list(ctx, out, x, m, &d.encoded.prompts)
		default:
			out, m.failure = d.handshake(ctx, out, x, m)
		}
	}
	if m.failure == nil {
		return out, fiber.StatusOK
	}
	if m.failure.reason != "" {
		d.endpoint.Refused(x.Request, m.failure.reason, nil)
	}
	return appendFailure(out, m), m.failure.httpStatus(m.modern)
}

// refuse turns the refusal of a limit, which may be nil, into JSON-RPC's form.
func (x *exchange) refuse(err error) *failure {
	refusal := fault.From(err)
	if refusal == nil {
		return nil
	}
	x.retryAfter = refusal.RetrySeconds()
	return &failure{code: serverError, status: fiber.StatusTooManyRequests, reason: fault.Reason(refusal), message: refusal.Message}
}

// reserve takes the team's memory for a result that the door makes itself.
func (d *Door) reserve(ctx context.Context, x *exchange, size int) *failure {
	memory, err := d.endpoint.Reserve(ctx, &x.Request.Request, size/3) // it has no copies, as a backend's reply has
	x.Keep(memory)
	return x.refuse(err)
}
