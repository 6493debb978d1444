package gateway

import (
	"strings"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// The coarse outcomes by which teams' calls are counted, besides ok and rate_limited.
const (
	classDenied = "denied"
	classError  = "error"
)

// begin starts a call's span, which continues the caller's trace. With traces
// off, the caller's trace headers go no further.
func (e *Endpoint) begin(call *Call) {
	if call.Account == nil {
		call.Account = &limit.Account{Team: call.Caller.Team.ID}
	}
	if call.Internal {
		return
	}
	e.Metrics.InFlight.Inc()
	if tracer := e.Gateway.Tracer; tracer != nil {
		call.span = tracer.Start(string(call.Door)+" "+call.Operation.Name, trace.SpanKindServer, call.TraceParent, call.TraceState,
			"gen_ai.tool.name", call.Operation.Name, "deployment.environment.name", e.Environment,
			"gatehouse.product", e.Plugin.Name, "gatehouse.team", call.Caller.Team.Slug, "gatehouse.request_id", call.ID)
	}
	call.TraceParent, call.TraceState = call.span.Parent, call.span.State
}

// record ends what the stages have begun, however the call ended: its audit
// row, its idempotency key, its metrics, its usage, its span and its log line.
func (e *Endpoint) record(call *Call, result *backend.Result, err error) {
	failure := fault.From(err)
	if result == nil && err == nil { // a stage has panicked
		failure = backend.Uncertain(call.Operation.Operation, fault.New(fault.Internal, "The gateway failed."))
	}
	if call.write != nil && isUncertain(failure) {
		e.Gateway.Records.Finish(*call.write, audit.Unknown)
	} else if call.write != nil {
		e.Gateway.Records.Finish(*call.write, outcomeOf(failure))
	}
	if call.claim != nil {
		call.settleClaim(result, failure)
	}
	if failure != nil {
		e.recordRefusal(call, failure)
	}
	if !call.Internal {
		e.recordUsage(call, result, failure)
	}
}

func (e *Endpoint) recordUsage(call *Call, result *backend.Result, failure *fault.Error) {
	now, who, size := time.Now(), call.Caller, -1
	line := telemetry.Call{
		Tool: call.Operation.Name, Outcome: outcomeOf(failure), Door: string(call.Door), RequestID: call.ID, Address: call.Address,
		Took: now.Sub(call.Start), InBackend: call.inBackend, Replayed: result != nil && result.Replayed, TraceID: call.span.TraceID(),
	}
	if failure == nil {
		size = result.Size()
	} else {
		line.Cause = failure.Cause
	}
	e.Metrics.InFlight.Dec()
	call.Operation.metrics.Observe(line.Outcome, line.Took, line.InBackend, size)
	who.Calls.Count(classOf(failure))
	e.Gateway.Records.Count(audit.Use{
		Environment: e.Environment, Product: e.Plugin.Name, TeamID: who.Team.ID, Team: who.Team.Slug,
		CredentialID: who.Credential.ID, Tool: line.Tool, Outcome: line.Outcome,
	}, now, line.Took)
	call.span.End(line.Outcome)
	who.Log.Write(now, &line)
}

// recordRefusal counts a call that the gateway refused, or a handler denied or limited. One that was
// denied or limited also gets an audit row. A backend's words must never become labels.
func (e *Endpoint) recordRefusal(call *Call, failure *fault.Error) {
	class := classOf(failure)
	switch {
	case failure.Origin == sdk.FromBackend || failure.Code == fault.Canceled || call.host.passesOn(failure):
		return
	case failure.Origin != sdk.FromPlugin || failure.Code == fault.RateLimited:
		e.Metrics.Refused(fault.Reason(failure))
	case class == classDenied:
		e.Metrics.Refused("handler_policy")
	default:
		return
	}
	if class != classError && call.write == nil {
		denial := e.auditEntry(call, nil)
		denial.Outcome = outcomeOf(failure)
		e.Gateway.Records.Deny(denial)
	}
}

func (e *Endpoint) auditEntry(call *Call, targets []string) audit.Entry {
	who := call.Caller
	return audit.Entry{
		Environment: e.Environment, Product: e.Plugin.Name, TeamID: who.Team.ID, Team: who.Team.Slug,
		Actor: who.Actor(), CredentialID: who.Credential.ID,
		Address: call.Address.String(), RequestID: call.ID, Door: string(call.Door),
		Operation: call.Operation.Name, Target: fault.Clip(strings.Join(targets, " "), 200),
	}
}

func outcomeOf(failure *fault.Error) string {
	if failure == nil {
		return audit.OK
	}
	return string(failure.Code)
}

// isUncertain reports whether a write that failed this way may have taken effect.
func isUncertain(failure *fault.Error) bool {
	return failure != nil && failure.Status/100 != 4 && failure.Details["outcome"] == audit.Unknown
}

// classOf is the coarse outcome by which teams' calls are counted.
func classOf(failure *fault.Error) string {
	switch outcome := outcomeOf(failure); fault.Code(outcome) {
	case audit.OK, fault.RateLimited:
		return outcome
	case fault.InsufficientScope, fault.Forbidden, fault.WrongTokenType:
		return classDenied
	}
	return classError
}
