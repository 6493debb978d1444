package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"sync/atomic"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// maxDepth stops handlers that call each other without end, whose stack would end the process.
const maxDepth = 16

// host is the [sdk.Host] of one call. Its handler may make calls side by side.
type host struct {
	endpoint                *Endpoint
	request                 Request
	traceParent, traceState string
	depth                   int
	// wrote says that the handler has made a change, whatever it then returns.
	wrote atomic.Bool
	// failed says that one of its calls failed, and denied that one was denied.
	failed, denied atomic.Bool
}

// passesOn reports whether a call's failure is only that of a call which its
// handler made, and which has its own records. The host may be nil.
func (h *host) passesOn(failure *fault.Error) bool {
	return h != nil && (h.denied.Load() || h.failed.Load() && failure.Origin != sdk.FromPlugin)
}

func (h *host) Caller() *sdk.Caller       { return h.request.Caller.Identity }
func (h *host) Draining() context.Context { return h.endpoint.Gateway.Draining }

func (h *host) Poll(ctx context.Context, operation string, arguments sdk.Arguments) (answer json.RawMessage, _ error) {
	err := h.endpoint.polls.Run(ctx, h.request.Caller.Team.ID, func() (err error) {
		answer, err = h.Call(ctx, operation, arguments)
		return err
	})
	return answer, err
}

func (h *host) Call(ctx context.Context, name string, arguments sdk.Arguments) (json.RawMessage, error) {
	call := Call{
		Request: h.request, Passed: backend.Passed{TraceParent: h.traceParent, TraceState: h.traceState},
		Operation: h.endpoint.Operation(name), Arguments: sdk.Arguments{}, Internal: true, depth: h.depth + 1,
	}
	maps.Copy(call.Arguments, arguments)
	if call.Operation == nil || call.Operation.Download {
		return nil, fmt.Errorf("a handler calls %q, which is not a JSON operation of its plugin", name)
	}
	if call.depth > maxDepth {
		return nil, fmt.Errorf("handlers call each other over %d deep, at %q", maxDepth, name)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result, err := h.endpoint.Run(ctx, &call)
	defer result.Release()
	if call.mayHaveWritten(fault.From(err)) {
		h.wrote.Store(true)
	}
	if err == nil {
		return bytes.Clone(result.Body), nil
	}
	h.failed.Store(true)
	if classOf(fault.From(err)) == classDenied {
		h.denied.Store(true)
	}
	return nil, err
}

func (h *host) Issue(ctx context.Context, agent sdk.AgentSpec) (sdk.Token, error) {
	issued, err := h.realm().RegisterAgent(ctx, h.endpoint.Endpoint, h.request.Caller.Credential.ID, agent)
	return h.token(issued, agent.Lifetime, err)
}

func (h *host) Renew(ctx context.Context, lifetime time.Duration) (sdk.Token, error) {
	issued, err := h.realm().Renew(ctx, h.request.Caller.Credential.ID, lifetime)
	h.endpoint.Callers.Forget(h.request.Caller) // the old secret now ends sooner
	return h.token(issued, lifetime, err)
}

func (h *host) Revoke(ctx context.Context) error {
	return h.changed(h.realm().Revoke(ctx, h.request.Caller.Credential.ID))
}

func (h *host) realm() realm.Realm {
	who := h.request.Caller
	return h.endpoint.Gateway.Realms.Realm(h.endpoint.Environment, realm.Actor{
		Name: who.Actor(), CredentialID: who.Credential.ID, Tenant: who.Team.ID,
		Door: string(h.request.Door), Address: h.request.Address.String(), RequestID: h.request.ID,
	})
}

// changed notes how a change to a credential ended. A refusal of what the handler asked for is the handler's.
func (h *host) changed(err error) error {
	if err == nil {
		h.wrote.Store(true)
		return nil
	}
	failure := *fault.From(fault.OrUnavailable(err))
	if failure.Origin != sdk.FromGateway {
		failure.Origin = sdk.FromPlugin
	}
	return &failure
}

func (h *host) token(issued *realm.Issued, lifetime time.Duration, err error) (sdk.Token, error) {
	if err := h.changed(err); err != nil {
		return sdk.Token{}, err
	}
	expiry := time.Now().Add(lifetime)
	if end := issued.ExpiresAt; end != nil && end.Before(expiry) {
		expiry = *end
	}
	return sdk.Token{
		Secret: issued.Secret, ExpiresAt: expiry.UTC().Truncate(time.Second),
		ID: issued.ID, Name: issued.Name, Scopes: issued.Scopes, Projects: issued.Projects,
	}, nil
}
