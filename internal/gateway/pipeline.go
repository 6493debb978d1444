package gateway

import (
	"cmp"
	"context"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
)

// Run is the pipeline. Every door hands every call to it, so no rule can hold
// at one door and not at another.
func (e *Endpoint) Run(ctx context.Context, call *Call) (result Result) {
	e.metrics.InFlight.Inc()
	defer e.metrics.InFlight.Dec()
	span := e.startSpan(call)
	if call.Door == policy.MCP {
		call.addMCPDefaults()
	}

	result.Limit = e.gateway.Limiter.Take(ctx, quotas(call))
	if result.Err = fault.From(OverLimit(result.Limit)); result.Err == nil {
		result.Err = fault.From(e.perform(ctx, call, &result))
	}
	if filter := call.Operation.MCPFilter; result.Err == nil && filter != nil && call.Door == policy.MCP {
		e.InTurn(&call.Request, result.Heavy(), func() { result.Err = fault.From(result.trim(filter)) })
	}
	e.record(call, &result, span)
	e.refusals.damp(&call.Request, result.Err)
	return result
}

// perform is the pipeline from authorization to the shaped result. The calls
// that a plugin's handler makes enter here.
func (e *Endpoint) perform(ctx context.Context, call *Call, result *Result) error {
	e, err := e.authorize(call)
	if err = cmp.Or(err, call.Malformed); err != nil {
		return err
	}
	var request *backend.Request
	e.InTurn(&call.Request, call.Large(), func() { request, err = prepare(call) })
	if err != nil {
		return err
	}
	if err := e.authorizeArguments(call); err != nil {
		return err
	}
	if call.Operation.Access != plugin.Read && call.IdempotencyKey != "" {
		return e.writeOnce(ctx, call, request, result)
	}
	call.IdempotencyKey = ""
	return e.execute(ctx, call, request, result)
}

// authorize decides as things stand now, which may be long after the request
// was admitted: its body came slowly, or it waited. It brings the call up to
// date, and returns the endpoint that now serves it.
func (e *Endpoint) authorize(call *Call) (*Endpoint, error) {
	now := e.latest()
	if now != e {
		if now == nil || now.Operation(call.Operation.Name) == nil {
			return nil, fault.New(fault.NotFound, "%s is no longer served.", call.Operation.Name)
		}
		call.Operation = now.Operation(call.Operation.Name)
	}
	caller, err := now.refresh(call.Caller)
	if err != nil {
		return nil, err
	}
	call.Caller = caller
	return now, cmp.Or(caller.grant.Authorize(call.Operation.index, call.Operation.Operation, call.Door), caller.blocked)
}

func (e *Endpoint) authorizeArguments(call *Call) (err error) {
	grant, team, operation := call.Caller.grant, call.Caller.Team.ID, call.Operation
	heavy := grant.Conditional(operation.index, call.Door) && (call.Large() || grant.Slow(team))
	e.InTurn(&call.Request, heavy, func() {
		err = grant.AuthorizeArguments(team, operation.index, operation.Operation, call.Door, call.Arguments)
	})
	if err == nil && (heavy || call.Large()) { // it may have waited long for its turns
		err = e.reauthorize(new(*call))
	}
	return err
}

// reauthorize brings a call that was authorized, and has since waited, up to date.
func (e *Endpoint) reauthorize(call *Call) error {
	before := call.Caller.grant
	now, err := e.authorize(call)
	if err != nil || call.Caller.grant == before {
		return err
	}
	return now.authorizeArguments(call)
}

// prepare validates the arguments, and leaves them as the backend will see them.
func prepare(call *Call) (*backend.Request, error) {
	operation := call.Operation
	if err := operation.Input.Check(call.Arguments); err != nil {
		return nil, err
	}
	if operation.Preset != nil {
		if err := operation.Preset(call.Arguments, call.Caller.identity); err != nil {
			return nil, err
		}
	}
	return backend.Encode(operation.Operation, call.Arguments)
}

// execute audits a write, calls the backend or the handler, and shapes the result.
func (e *Endpoint) execute(ctx context.Context, call *Call, request *backend.Request, result *Result) (err error) {
	if call.Operation.Access != plugin.Read {
		write, auditErr := e.gateway.Records.Begin(e.auditEntry(call, request.IDs))
		if auditErr != nil {
			return auditErr
		}
		result.audited = true
		defer func() { e.gateway.Records.Finish(write, auditOutcome(fault.From(err))) }()
		if call.Operation.MaxWaits == 0 { // a write runs to its end, whoever is left to hear of it
			ctx = context.WithoutCancel(ctx)
		}
	}
	start := time.Now()
	if call.isHandled() {
		err = e.handle(ctx, call, result)
	} else {
		result.Reply, err = e.send(ctx, call, request, start)
	}
	if result.inBackend = max(time.Since(start), 1); err != nil {
		return err
	}
	return e.shape(call, result)
}

func (e *Endpoint) shape(call *Call, result *Result) (err error) {
	e.InTurn(&call.Request, result.Heavy(), func() { err = result.shape(call.Operation.Operation) })
	return err
}

// quotas returns the limits that a call counts against.
func quotas(call *Call) []limit.Quota {
	if own := call.Operation.Limit; own.Enforced() {
		key := call.Caller.Credential.ID + ":" + call.Operation.Name
		return append(call.Caller.quotas, limit.Quota{Name: "operation", Key: key, Team: call.Caller.Team.ID, Rate: own})
	}
	return call.Caller.quotas
}

func (e *Endpoint) send(ctx context.Context, call *Call, request *backend.Request, now time.Time) (reply *backend.Reply, err error) {
	envelope := backend.Envelope{Account: call.account(), RequestID: call.ID, Passed: call.Passed}
	if !call.Caller.unattributed() {
		envelope.Team = call.Caller.Team.ID
	}
	if envelope.Auth, err = e.authorization(call.Caller, now); err != nil {
		return nil, err
	}
	if tracer := e.gateway.Tracer; tracer != nil {
		span := tracer.Start(call.Operation.Method+" "+call.Operation.Path, trace.SpanKindClient, call.TraceParent, call.TraceState,
			"http.request.method", call.Operation.Method, "url.template", call.Operation.Path)
		envelope.TraceParent, envelope.TraceState = span.Parent, span.State
		defer func() { span.End(exchangeOutcome(reply, err)) }()
	}
	return e.backend.Do(ctx, request, &envelope)
}

// startSpan continues the caller's trace, and makes the call its span's child.
// With traces off, the caller's trace headers go no further.
func (e *Endpoint) startSpan(call *Call) (span telemetry.Span) {
	if tracer := e.gateway.Tracer; tracer != nil {
		span = tracer.Start(string(call.Door)+" "+call.Operation.Name, trace.SpanKindServer, call.TraceParent, call.TraceState,
			"gen_ai.tool.name", call.Operation.Name, "deployment.environment.name", e.Environment,
			"gatehouse.product", e.Plugin.Name, "gatehouse.team", call.Caller.Team.Slug, "gatehouse.request_id", call.ID)
	}
	call.TraceParent, call.TraceState = span.Parent, span.State
	return span
}
