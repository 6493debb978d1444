package gateway

import (
	"context"
	"net/netip"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/caller"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
)

// Request is what is known of a request, which may carry several calls.
type Request struct {
	ID      string
	Door    policy.Door
	Address netip.Addr
	Start   time.Time
	Caller  *caller.Caller
	// Account says whose shares of memory and cores it takes.
	Account *limit.Account
	// Large says that it is large enough for work on it to wait its turn.
	Large bool
}

// Call is one operation, as a door has read it from an admitted request.
type Call struct {
	Request
	backend.Passed
	Operation *Operation
	Arguments schema.Arguments
	// Malformed, if set, is why the door could not read the arguments. The
	// caller is told only if the call passes its limits and is authorized.
	Malformed error
	// Internal says that the gateway or a handler makes the call for the caller. It is
	// authorized and audited, but is not limited, counted as usage or fitted to a model.
	Internal bool
	// Limit is set to what the rate limiter said.
	Limit limit.Verdict

	// depth is how many handlers it is made within.
	depth int

	// The stages leave these for [Endpoint.record].
	span      telemetry.Span
	claim     *claim
	write     *audit.Write
	host      *host
	inBackend time.Duration
}

// isHandled reports whether Go code answers the call. Handlers with a route look
// after credentials, which for a key of the product's own is the backend's job.
func (c *Call) isHandled() bool {
	return c.Operation.Handler != nil && (!c.Caller.HasExistingKey() || c.Operation.Path == "")
}

// forModel reports whether a model makes the call, and reads its result.
func (c *Call) forModel() bool { return c.Door == policy.MCP && !c.Internal }

// mayHaveWritten reports whether a call that ended this way may have changed something.
func (c *Call) mayHaveWritten(failure *fault.Error) bool {
	return c.write != nil && (failure == nil || isUncertain(failure) || c.host != nil && c.host.wrote.Load())
}

// InTurn does work at once or, if it is heavy, in the team's turn: see [limit.Shares.InTurn].
func (e *Endpoint) InTurn(request *Request, heavy bool, work func()) {
	e.Gateway.Shares.InTurn(request.Account.Team, heavy, work)
}

// Reserve returns the team's memory for a reply of this size that the gateway makes itself.
func (e *Endpoint) Reserve(ctx context.Context, request *Request, size int) (*limit.Hold, error) {
	return e.handlers.Reserve(ctx, request.Account, size)
}
