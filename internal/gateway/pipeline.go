package gateway

import (
	"context"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/transform"
)

// Run is the pipeline. Every call goes through it, so no rule can hold for one door,
// or for one kind of backend, and not for another. Its caller must release the result,
// which is a success or, beside an error, the backend's own refusal.
func (e *Endpoint) Run(ctx context.Context, call *Call) (result *backend.Result, err error) {
	e.begin(call)
	defer func() { e.record(call, result, err) }()

	if err := e.limit(ctx, call); err != nil {
		return nil, err
	}
	latest, err := e.authorize(call) // a reload may have replaced the endpoint
	if err != nil {
		return nil, err
	}
	request, err := latest.validate(call)
	if err != nil {
		return nil, err
	}
	if err := latest.decideOnArguments(call); err != nil {
		return nil, err
	}
	if result, err = latest.deduplicate(ctx, call); err != nil {
		return nil, err
	}
	if result == nil { // it is not a repeat
		if err := latest.audit(call, request); err != nil {
			return nil, err
		}
		if result, err = latest.send(ctx, call, request); err != nil {
			return result, err
		}
	}
	return latest.transform(call, result)
}

// limit counts the call against its rate limits.
func (e *Endpoint) limit(ctx context.Context, call *Call) error {
	if call.Internal {
		return nil
	}
	quotas := call.Caller.Quotas
	if call.Operation.IsPrompt() {
		quotas = call.Caller.Listings
	}
	if own := call.Operation.Limit; own.Enforced() {
		key := call.Caller.Credential.ID + ":" + call.Operation.Name
		quotas = append(quotas, limit.Quota{Name: "operation", Key: key, Team: call.Caller.Team.ID, Rate: own})
	}
	call.Limit = e.Gateway.Limiter.Take(ctx, quotas)
	return call.Limit.Err()
}

// validate checks the arguments, leaves them as the backend will get them, and prepares its request.
func (e *Endpoint) validate(call *Call) (request backend.Request, err error) {
	if call.Malformed != nil {
		return nil, call.Malformed
	}
	for name, value := range call.Operation.MCPDefaults {
		if call.forModel() && call.Arguments[name] == nil {
			call.Arguments[name] = value
		}
	}
	target := e.server
	if call.isHandled() {
		target = e.handlers
	}
	e.InTurn(&call.Request, call.Large, func() {
		if err = call.Operation.Validate(call.Arguments, call.Caller.Identity); err == nil {
			request, err = target.Prepare(call.Operation.Operation, call.Arguments)
		}
	})
	return request, err
}

// audit commits a write's row before the write is sent.
func (e *Endpoint) audit(call *Call, request backend.Request) error {
	if call.Operation.Access == plugin.Read {
		return nil
	}
	write, err := e.Gateway.Records.Begin(e.auditEntry(call, request.Targets()))
	if err == nil {
		call.write = &write
	}
	return err
}

// send calls the backend. A read or a wait ends when its client leaves. A write runs to its end.
func (e *Endpoint) send(ctx context.Context, call *Call, request backend.Request) (_ *backend.Result, err error) {
	if call.write != nil && call.Operation.MaxWaits == 0 {
		ctx = context.WithoutCancel(ctx)
	}
	start := time.Now()
	envelope := &backend.Envelope{RequestID: call.ID, Account: call.Account, Large: call.Large, Passed: call.Passed}
	if !call.Caller.TeamUnknown() {
		envelope.Team = call.Caller.Team.ID
	}
	if call.isHandled() {
		call.host = &host{endpoint: e, request: call.Request, traceParent: call.TraceParent, traceState: call.TraceState, depth: call.depth}
		envelope.Host = call.host
	} else if envelope.Auth, err = e.Callers.BackendAuth(call.Caller, start); err != nil {
		return nil, err
	}
	result, err := request.Send(ctx, envelope)
	call.inBackend = time.Since(start)
	return result, err
}

// transform checks a success, and takes out what the caller may not see or does not need.
func (e *Endpoint) transform(call *Call, result *backend.Result) (_ *backend.Result, err error) {
	if result.Form != backend.Unchecked { // the gateway's own words
		return result, nil
	}
	e.InTurn(&call.Request, result.Heavy(), func() {
		err = transform.Check(result, call.Operation.Operation)
		if call.claim != nil {
			call.claim.body = result.Body // a repeat may come through another door
		}
		if err == nil && call.forModel() {
			err = transform.ForModel(result, call.Operation.Operation)
		}
	})
	if err != nil {
		result.Release()
		return nil, err
	}
	return result, nil
}
