// Package handler is the kind of backend that is a plugin's own Go code.
package handler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Backend runs an operation's [sdk.Handler].
type Backend struct{ backend.Setup }

type request struct {
	*Backend
	operation *plugin.Operation
	arguments sdk.Arguments
}

// Prepare implements [backend.Backend].
func (b *Backend) Prepare(operation *plugin.Operation, arguments sdk.Arguments) (backend.Request, error) {
	return &request{b, operation, arguments}, nil
}

// Targets are the arguments that a REST path would hold.
func (r *request) Targets() (ids []string) {
	for _, parameter := range r.operation.Parameters {
		if parameter.In == plugin.InPath {
			ids = append(ids, schema.Text(r.arguments[parameter.Name]))
		}
	}
	return ids
}

func (r *request) Send(ctx context.Context, envelope *backend.Envelope) (result *backend.Result, err error) {
	if most := r.operation.MaxWaits; most > 0 {
		caller := envelope.Host.Caller()
		if err := r.Shares.Waits.Open(caller.Team.ID, caller.Credential.ID, most); err != nil {
			return nil, err
		}
		defer r.Shares.Waits.Close(caller.Team.ID, caller.Credential.ID)
	} else {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.TimeoutOf(r.operation))
		defer cancel()
	}
	heavy := envelope.Large && r.operation.IsPrompt() // other handlers may wait, which nothing may do in its turn
	r.Shares.InTurn(envelope.Account.Team, heavy, func() { result, err = r.run(ctx, envelope.Host) })
	if err != nil {
		return nil, r.explain(ctx, err)
	}
	result.Memory, err = r.Reserve(context.WithoutCancel(ctx), envelope.Account, len(result.Body))
	if err != nil {
		return nil, backend.NoRoom(r.operation)
	}
	return result, nil
}

func (r *request) run(ctx context.Context, host sdk.Host) (_ *backend.Result, err error) {
	defer func() { // a call that waits runs outside the server's own recovery
		if panicked := recover(); panicked != nil {
			err = r.broke("the handler panicked: %v\n%s", panicked, debug.Stack())
		}
	}()
	reply, err := r.operation.Handler(ctx, host, r.arguments)
	if failure, known := errors.AsType[*sdk.Error](err); known && !canBeSent(failure) {
		return nil, r.broke("the handler's error needs a platform code, a status of 400 or more, and JSON details: %#v", failure)
	} else if err != nil {
		return nil, err
	}
	result := &backend.Result{ContentType: plugin.JSONType, Status: reply.Status}
	if result.StatusCode()/100 != 2 {
		return nil, r.broke("the handler's reply has the status %d; return an error for a failure", reply.Status)
	}
	if reply.Content != nil {
		reply.Value, result.ContentType = reply.Content, backend.BlocksType
	}
	var body bytes.Buffer
	if err := schema.Encode(&body, reply.Value); err != nil {
		return nil, r.broke("the handler's reply is not JSON: %v", err)
	}
	result.Body = body.Bytes()
	return result, nil
}

func canBeSent(failure *sdk.Error) bool {
	return failure != nil && failure.Code.Status() != 0 && fault.StatusOf(failure) >= 400 && schema.JSON(failure.Details) != ""
}

// broke is the failure of a handler that gave no usable answer. It may have made its change first.
func (r *request) broke(format string, args ...any) error {
	return backend.Uncertain(r.operation, hidden(fmt.Errorf(format, args...)))
}

// hidden is a plugin's failure whose cause only the log sees.
func hidden(cause error) *fault.Error {
	return sdk.Errorf(sdk.Internal, "The gateway failed to handle this request.").Because(cause)
}

func (r *request) explain(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return backend.ClientLeft()
	}
	if ctx.Err() != nil {
		return backend.Uncertain(r.operation, fault.New(fault.Timeout, "The call did not finish within %s.", r.TimeoutOf(r.operation)))
	}
	if failure, known := errors.AsType[*fault.Error](err); known {
		return failure
	}
	return hidden(err)
}
