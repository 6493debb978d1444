package gateway

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// The checks around policy's three layers, which show only when they refuse.
const (
	credentialLayer policy.Layer = "credential"
	doorLayer       policy.Layer = "door"
	argumentsLayer  policy.Layer = "arguments"
)

// Explain returns each layer's verdict on a call, from the code that enforces
// it, without making the call. It passes if all allow. With nil arguments,
// rules on arguments are named but not evaluated.
func (e *Endpoint) Explain(principal *realm.Principal, operation *Operation, door policy.Door, arguments schema.Arguments) ([]policy.Verdict, error) {
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	caller := &Caller{Principal: principal}
	subject, err := e.equip(ctx, caller)
	if err != nil {
		return nil, err
	}
	var verdicts []policy.Verdict
	refuse := func(layer policy.Layer, reason error) {
		if reason != nil {
			verdicts = append(verdicts, policy.Verdict{Layer: layer, Reason: reason.Error()})
		}
	}
	refuse(credentialLayer, cmp.Or(caller.refusal, caller.Check(time.Now()), checkDoor(caller, door), caller.blocked))
	if door == policy.MCP && !operation.Tool || door == policy.REST && (e.RESTPath() == "" || operation.Path == "") {
		refuse(doorLayer, fmt.Errorf("%s is not offered over %s", operation.Name, door))
	}
	var invalid error
	if arguments != nil && caller.refusal == nil {
		if _, invalid = prepare(&Call{Request: Request{Caller: caller}, Operation: operation, Arguments: arguments}); invalid != nil {
			arguments = nil
		}
	}
	layers, err := e.policy.Explain(subject, operation.Operation, door, arguments)
	verdicts = append(verdicts, layers...)
	refuse(argumentsLayer, invalid)
	return verdicts, err
}
