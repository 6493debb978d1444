package gateway

import (
	"strconv"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
)

// record gives a call its metrics, usage count, log line and span and, if the
// gateway denied it, its audit row.
func (e *Endpoint) record(call *Call, result *Result, span telemetry.Span) {
	now := time.Now()
	caller, took, outcome, size := call.Caller, now.Sub(call.Start), outcomeOf(result.Err), -1
	if result.Err == nil {
		size = result.Reply.Length()
	}
	class := classOf(result.Err)
	e.recordRefusal(call, result)
	call.Operation.metrics.Observe(outcome, took, result.inBackend, size)
	caller.calls.Count(class)
	e.gateway.Records.Count(audit.Use{
		Environment: e.Environment, Product: e.Plugin.Name, TeamID: caller.Team.ID, Team: caller.Team.Slug,
		CredentialID: caller.Credential.ID, Tool: call.Operation.Name, Outcome: outcome,
	}, now, took)
	span.End(outcome)

	line := telemetry.Call{
		Tool: call.Operation.Name, Outcome: outcome, Door: string(call.Door), RequestID: call.ID, Address: call.Address,
		Took: took, InBackend: result.inBackend, Replayed: result.Replayed, TraceID: span.TraceID(),
	}
	if result.Err != nil {
		line.Cause = result.Err.Cause
	}
	caller.log.Write(now, &line)
}

// recordRefusal counts a call that the gateway or a handler refused and, if it
// was denied, gives it an audit row.
func (e *Endpoint) recordRefusal(call *Call, result *Result) {
	switch {
	case result.denied:
		e.metrics.Refused("handler_policy")
	case result.refusedByGateway():
		e.metrics.Refused(RefusalReason(result.Err))
	default:
		return
	}
	if classOf(result.Err) != "error" && !result.audited {
		denial := e.auditEntry(call, nil)
		denial.Outcome = outcomeOf(result.Err)
		e.gateway.Records.Deny(denial)
	}
}

// refusedByGateway tells the gateway's refusals from a backend's, whose details
// must never become labels. Only the concurrency and wait limits come so late
// that the backend's clock has started.
func (r *Result) refusedByGateway() bool {
	return r.Err != nil && r.Reply == nil && (r.inBackend == 0 || r.Err.Code == fault.RateLimited && r.Err.Status == 0)
}

func (e *Endpoint) auditEntry(call *Call, ids []string) audit.Entry {
	caller := call.Caller
	return audit.Entry{
		Environment: e.Environment, Product: e.Plugin.Name, TeamID: caller.Team.ID, Team: caller.Team.Slug,
		Actor: caller.actor(), CredentialID: caller.Credential.ID,
		Address: call.Address.String(), RequestID: call.ID, Door: string(call.Door),
		Operation: call.Operation.Name, Target: clip(strings.Join(ids, " "), 200),
	}
}

// actor names the person behind a credential or, failing that, the credential.
func (c *Caller) actor() string {
	if c.Creator != nil {
		return c.Creator.Email
	}
	return c.Credential.Name
}

func outcomeOf(failure *fault.Error) string {
	if failure == nil {
		return audit.OK
	}
	return string(failure.Code)
}

// auditOutcome stays "unknown" for a write that may have taken effect.
func auditOutcome(failure *fault.Error) string {
	if failure != nil && failure.Status/100 != 4 && failure.Details["outcome"] == audit.Unknown {
		return audit.Unknown
	}
	return outcomeOf(failure)
}

// classOf is the coarse outcome by which teams' calls are counted.
func classOf(failure *fault.Error) string {
	switch outcome := outcomeOf(failure); fault.Code(outcome) {
	case audit.OK, fault.RateLimited:
		return outcome
	case fault.InsufficientScope, fault.Forbidden, fault.WrongTokenType:
		return "denied"
	}
	return "error"
}

// exchangeOutcome is that of one HTTP exchange, as OpenTelemetry names it.
func exchangeOutcome(reply *backend.Reply, err error) string {
	if err == nil && reply.Status() >= 400 {
		return strconv.Itoa(reply.Status())
	}
	return outcomeOf(fault.From(err))
}
