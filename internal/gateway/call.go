package gateway

import (
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// Call is one operation, as a door has read it from an admitted request.
type Call struct {
	Request
	backend.Passed

	Operation *Operation
	Arguments schema.Arguments
	// Malformed, if set, is why the door could not read the arguments. The
	// caller is told only if the call passes its limits and is authorized.
	Malformed error

	// wrote says that a handler has made a change, whatever it then returned.
	wrote bool
}

// Result is a call's outcome. The door must close it.
type Result struct {
	// Err is nil for a success.
	Err *fault.Error
	// Reply is the backend's own answer, if the caller may see it: a success, or
	// the refusal that Err was read from.
	Reply *backend.Reply
	// Form says what a success's body is.
	Form Form
	// Replayed says that this is the answer to an earlier call with the same idempotency key.
	Replayed bool
	// Limit is what the rate limiter said.
	Limit limit.Verdict

	inBackend time.Duration
	audited   bool
	// denied says that a handler refused the call itself, and whole that no filter is for the reply.
	denied, whole bool
}

// Close frees the reply.
func (r *Result) Close() {
	r.Reply.Close()
	r.Reply = nil
}

// Heavy reports whether the reply is large enough for work on it to wait its turn.
func (r *Result) Heavy() bool { return r.Reply != nil && len(r.Reply.Body()) > backend.HeavyReply }

// TakeMemory hands over what is reserved for the reply, or nil. A door that has
// copied the reply keeps it until the copy is sent: see [Request.Keep].
func (r *Result) TakeMemory() (memory *limit.Hold) {
	if r.Reply != nil {
		memory, r.Reply.Memory = r.Reply.Memory, nil
	}
	return memory
}

// isHandled reports whether Go code answers the call. Handlers with a route look
// after credentials, which for a key of the product's own is the backend's job.
func (c *Call) isHandled() bool {
	return c.Operation.Handler != nil && (c.Caller.source.existing == "" || c.Operation.Path == "")
}

// addMCPDefaults fills in the arguments that a model left out, or passed as null.
func (c *Call) addMCPDefaults() {
	for name, value := range c.Operation.MCPDefaults {
		if c.Arguments != nil && c.Arguments[name] == nil {
			c.Arguments[name] = value
		}
	}
}
