package gateway

import (
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// Explain returns each layer's verdict on a call, without making it. With nil
// arguments, rules on arguments are named but not evaluated.
func (e *Endpoint) Explain(principal *realm.Principal, operation *Operation, door policy.Door, _ schema.Arguments) ([]policy.Verdict, error) {
	return e.policy.Explain(principal.Subject(), operation.Operation, door)
}
