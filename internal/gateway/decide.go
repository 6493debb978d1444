package gateway

import (
	"cmp"
	"slices"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/caller"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// The checks around policy's three layers. They have a verdict only when they refuse.
const (
	credentialLayer policy.Layer = "credential"
	doorLayer       policy.Layer = "door"
	argumentsLayer  policy.Layer = "arguments"
)

// facts are all that a decision depends on.
type facts struct {
	now       time.Time
	caller    *caller.Caller
	operation *Operation
	door      policy.Door
	// offered says that the door has the operation.
	offered bool
	// arguments are validated. While they are nil, no rule on arguments holds.
	arguments schema.Arguments
	// invalid, if set, is why the arguments failed validation.
	invalid error
}

// decide returns why a call is refused, or nil, and the verdicts that led there.
// It reads and changes nothing else, so enforcing and explaining cannot disagree.
func decide(f facts) ([]policy.Verdict, error) {
	credential := cmp.Or(f.caller.Refusal, f.caller.Check(f.now), f.caller.CheckDoor(f.door))
	var door error
	if !f.offered {
		door = fault.New(fault.NotFound, "%s is not offered over %s", f.operation.Name, f.door)
	}
	layers, denied := f.caller.Grant.Decide(f.operation.index, f.operation.Operation, f.door, f.arguments)
	verdicts := slices.Concat(
		refusedBy(credentialLayer, cmp.Or(credential, f.caller.Blocked)),
		refusedBy(doorLayer, door),
		layers,
		refusedBy(argumentsLayer, f.invalid),
	)
	return verdicts, cmp.Or(credential, door, denied, f.caller.Blocked, f.invalid)
}

func refusedBy(layer policy.Layer, reason error) []policy.Verdict {
	if reason == nil {
		return nil
	}
	return []policy.Verdict{{Layer: layer, Reason: reason.Error()}}
}

func (e *Endpoint) facts(call *Call, now time.Time, arguments schema.Arguments) facts {
	offered := call.Operation.OverMCP()
	if call.Door == policy.REST {
		offered = e.RESTPath() != "" && call.Operation.Path != ""
	}
	return facts{
		now: now, caller: call.Caller, operation: call.Operation, door: call.Door,
		offered: offered || call.Internal, arguments: arguments,
	}
}

// Allows reports whether a caller may call the operation with some arguments, so that a list shows it.
func (o *Operation) Allows(c *caller.Caller, door policy.Door) bool {
	return c.Blocked == nil && c.Grant.Allows(o.index, door)
}

// authorize decides without the arguments, as things stand now. That may be long
// after the request was admitted: its body came slowly, or it waited. It brings the
// call up to date, and returns the endpoint that now serves it.
func (e *Endpoint) authorize(call *Call) (*Endpoint, error) {
	latest, now := e.latest(), time.Now()
	if latest != e {
		if latest == nil || latest.Operation(call.Operation.Name) == nil {
			return nil, fault.New(fault.NotFound, "%s is no longer served.", call.Operation.Name)
		}
		call.Operation = latest.Operation(call.Operation.Name)
	}
	current, err := latest.Callers.Refresh(call.Caller, now)
	if err != nil {
		return nil, err
	}
	call.Caller = current
	_, err = decide(latest.facts(call, now, nil))
	return latest, err
}

// decideOnArguments decides again, if there are rules on the operation's arguments.
func (e *Endpoint) decideOnArguments(call *Call) (err error) {
	grant, team, mayWait := call.Caller.Grant, call.Caller.Team.ID, call.Large
	if grant.Conditional(call.Operation.index, call.Door) {
		mayWait = mayWait || grant.Slow(team)
		now := time.Now()
		e.InTurn(&call.Request, mayWait, func() {
			start := time.Now()
			_, err = decide(e.facts(call, now, call.Arguments))
			grant.Took(team, time.Since(start))
		})
	}
	if err != nil || !mayWait {
		return err
	}
	return e.reauthorize(new(*call))
}

// reauthorize brings a call that was allowed, and has since waited, up to date. One
// that has a request prepared passes a copy, so that its operation stays that request's.
func (e *Endpoint) reauthorize(call *Call) error {
	before := call.Caller.Grant
	latest, err := e.authorize(call)
	if err != nil || call.Caller.Grant == before {
		return err
	}
	return latest.decideOnArguments(call)
}

// Explain returns each layer's verdict on a call, without making it. The call passes
// if all allow. With nil arguments, rules on arguments are named but not evaluated.
func (e *Endpoint) Explain(p *realm.Principal, operation *Operation, door policy.Door, args schema.Arguments) ([]policy.Verdict, error) {
	explaining, err := e.Callers.Explaining(p)
	if err != nil {
		return nil, err
	}
	call := &Call{Request: Request{Caller: explaining, Door: door, Account: &limit.Account{}}, Operation: operation, Arguments: args}
	known := e.facts(call, time.Now(), args)
	if args != nil && explaining.Refusal == nil {
		_, known.invalid = e.validate(call)
		if known.invalid != nil {
			known.arguments = nil
		}
	}
	verdicts, _ := decide(known)
	return verdicts, nil
}
