package backend

import (
	"context"
	"errors"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

func (c *Client) explain(ctx context.Context, operation *plugin.Operation, err error) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return refusal
	}
	_, unsent := errors.AsType[unsentError](err)
	var failure *fault.Error
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		failure = fault.New(fault.Canceled, "The client left before the answer.")
	case unsent:
		return fault.New(fault.BackendUnavailable, "The backend cannot be reached, so nothing was sent. Try again later.").Because(err)
	case ctx.Err() != nil || isTimeout(err):
		failure = fault.New(fault.Timeout, "The backend did not answer within %s.", c.Timeout(operation)).Because(err)
	case errors.Is(err, errGaveUp):
		failure = fault.New(fault.BackendUnavailable, "The backend gave up on the request, with status 408.").Because(err)
	case errors.Is(err, errOutOfStep):
		failure = fault.New(fault.BackendUnavailable, "The backend sent the reply to another request.").Because(err)
	case errors.Is(err, limit.ErrNoMemory) && operation.Access == plugin.Read:
		return Overloaded("replies")
	case errors.Is(err, limit.ErrNoMemory): // clients repeat a 429 by themselves
		failure = fault.New(fault.BackendUnavailable, "The gateway had no room for the backend's large reply (buffer_mib).")
	case errors.Is(err, limit.ErrTooLarge):
		failure = fault.New(fault.BackendUnavailable, "The backend's reply is over the limit of %d MiB. Ask for less.", MaxReply>>20)
	default:
		failure = fault.New(fault.BackendUnavailable, "The backend's reply broke off or was not HTTP.").Because(err)
	}
	return Uncertain(operation, failure)
}

// Overloaded sheds a call for which there is no memory.
func Overloaded(what string) *fault.Error {
	return &fault.Error{
		Code: fault.RateLimited, RetryAfter: 5 * time.Second, Details: map[string]any{"limited_by": "memory"},
		Message: "The gateway is busy with other large " + what + " (buffer_mib). Try again shortly, or with less.",
	}
}

// Uncertain adds to the failure of a write that it may have taken effect.
func Uncertain(operation *plugin.Operation, failure *fault.Error) *fault.Error {
	if operation.Access != plugin.Read {
		failure.Message += " The outcome is unknown: the change may have been made, so check before trying again."
		return failure.With("outcome", "unknown")
	}
	return failure
}
