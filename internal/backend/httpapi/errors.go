package httpapi

import (
	"context"
	"errors"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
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
		failure = backend.ClientLeft()
	case unsent:
		return fault.New(fault.BackendUnavailable, "The backend cannot be reached, so nothing was sent. Try again later.").Because(err)
	case ctx.Err() != nil || isTimeout(err):
		failure = fault.New(fault.Timeout, "The backend did not answer within %s.", c.TimeoutOf(operation)).Because(err)
	case errors.Is(err, errGaveUp):
		failure = fault.New(fault.BackendUnavailable, "The backend gave up on the request, with status 408.").Because(err)
	case errors.Is(err, errOutOfStep):
		failure = fault.New(fault.BackendUnavailable, "The backend sent the reply to another request.").Because(err)
	case errors.Is(err, limit.ErrNoMemory):
		return backend.NoRoom(operation)
	case errors.Is(err, limit.ErrTooLarge):
		failure = fault.New(fault.BackendUnavailable,
			"The backend's reply is over the limit of %d MiB. Ask for less.", backend.MaxReply>>20)
	default:
		failure = fault.New(fault.BackendUnavailable, "The backend's reply broke off or was not HTTP.").Because(err)
	}
	return backend.Uncertain(operation, failure)
}
