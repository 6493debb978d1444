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

func (r *request) Send(ctx context.Context, envelope *backend.Envelope) (*backend.Result, error) {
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
	var result *backend.Result
	var err error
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
			err = fmt.Errorf("the handler panicked: %v\n%s", panicked, debug.Stack())
		}
	}()
	reply, err := r.operation.Handler(ctx, host, r.arguments)
	if err != nil {
		return nil, err
	}
	result := &backend.Result{ContentType: plugin.JSONType, Status: reply.Status}
	if result.StatusCode()/100 != 2 {
		return nil, fmt.Errorf("the handler's reply has the status %d; return an error for a failure", reply.Status)
	}
	if reply.Content != nil {
		reply.Value, result.ContentType = reply.Content, backend.BlocksType
	}
	var body bytes.Buffer
	err = schema.Encode(&body, reply.Value)
	result.Body = body.Bytes()
	return result, err
}

func (r *request) explain(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return backend.ClientLeft()
	}
	if ctx.Err() != nil {
		return backend.Uncertain(r.operation, fault.New(fault.Timeout, "The call did not finish within %s.", r.TimeoutOf(r.operation)))
	}
	failure, known := errors.AsType[*fault.Error](err)
	if !known {
		failure = fault.From(err)
		failure.Origin = sdk.FromPlugin
	}
	return failure
}
