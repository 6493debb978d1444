package gateway

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/identity"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// host is the [plugin.Host] of one call.
type host struct {
	endpoint *Endpoint
	call     Call // a copy, so that calls without a handler need not be on the heap
	// wrote says that the handler has made a change. It may make calls side by side.
	wrote atomic.Bool
	// refused says that one of its calls was denied, here or by the backend.
	refused atomic.Bool
}

// handle runs an operation's Go code in place of a backend request.
func (e *Endpoint) handle(ctx context.Context, call *Call, result *Result) (err error) {
	operation := call.Operation
	if operation.MaxWaits > 0 {
		if err := e.gateway.Waits.open(call.Caller, operation.MaxWaits); err != nil {
			return err
		}
		defer e.gateway.Waits.close(call.Caller)
	} else {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, e.backend.Timeout(operation.Operation))
		defer cancel()
	}
	defer func() { // a waiting call runs outside the server's own recovery
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("the handler panicked: %v\n%s", panicked, debug.Stack())
		}
	}()
	h := &host{endpoint: e, call: *call}
	defer func() { call.wrote = h.wrote.Load() }()
	reply, err := operation.Handler(ctx, h, call.Arguments)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.Canceled):
		return fault.New(fault.Canceled, "The client left before the answer.")
	case err != nil && ctx.Err() != nil:
		return backend.Uncertain(operation.Operation, fault.New(fault.Timeout, "The call did not finish within %s.", e.backend.Timeout(operation.Operation)))
	case err != nil:
		result.denied = classOf(fault.From(err)) == "denied" && !h.refused.Load()
		return err
	}
	var body bytes.Buffer
	contentType := "application/json"
	if reply.Content != nil {
		reply.Value, contentType = reply.Content, blocksType
	}
	if err := schema.Encode(&body, reply.Value); err != nil {
		return err
	}
	memory, err := e.Reserve(context.WithoutCancel(ctx), &call.Request, body.Len())
	if err != nil && operation.Access != plugin.Read {
		return backend.Uncertain(operation.Operation, fault.New(fault.BackendUnavailable, "The gateway had no room for the large result (buffer_mib)."))
	} else if err != nil {
		return err
	}
	result.Reply = backend.NewReply(cmp.Or(reply.Status, http.StatusOK), contentType, body.Bytes())
	result.Reply.Memory = memory
	return nil
}

func (h *host) Caller() *identity.Caller  { return h.call.Caller.identity }
func (h *host) Draining() context.Context { return h.endpoint.gateway.Draining }

func (h *host) Poll(ctx context.Context, operation string, arguments plugin.Arguments) (jsontext.Value, error) {
	done, err := h.endpoint.polls.take(ctx, h.call.Caller.Team.ID)
	if err != nil {
		return nil, err
	}
	defer done()
	return h.Call(ctx, operation, arguments)
}

func (h *host) Call(ctx context.Context, name string, arguments plugin.Arguments) (_ jsontext.Value, err error) {
	call := Call{Request: h.call.Request, Operation: h.endpoint.Operation(name), Arguments: plugin.Arguments{}}
	call.TraceParent, call.TraceState = h.call.TraceParent, h.call.TraceState
	maps.Copy(call.Arguments, arguments)
	if call.Operation == nil || call.Operation.Download {
		return nil, fmt.Errorf("a handler calls %q, which is not a JSON operation of its plugin", name)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var result Result
	defer result.Close()
	err = h.endpoint.perform(ctx, &call, &result)
	if result.audited && (err == nil || call.wrote || auditOutcome(fault.From(err)) == audit.Unknown) {
		h.wrote.Store(true)
	}
	if err != nil {
		result.Err = fault.From(err)
		h.endpoint.recordRefusal(&call, &result)
		if classOf(result.Err) == "denied" {
			h.refused.Store(true)
		}
		return nil, err
	}
	return bytes.Clone(result.Reply.Body()), nil
}

func (h *host) Issue(ctx context.Context, agent plugin.AgentSpec) (plugin.Token, error) {
	issued, err := h.realm().RegisterAgent(ctx, h.endpoint.Endpoint, h.call.Caller.Credential.ID, agent)
	return h.token(ctx, issued, agent.Lifetime, err)
}

func (h *host) Renew(ctx context.Context, lifetime time.Duration) (plugin.Token, error) {
	issued, err := h.realm().Renew(ctx, h.call.Caller.Credential.ID, lifetime)
	h.endpoint.callers.Invalidate(h.call.Caller.source.Ref) // the old secret now ends sooner
	return h.token(ctx, issued, lifetime, err)
}

func (h *host) Revoke(ctx context.Context) error {
	return h.settle(ctx, h.realm().Revoke(ctx, h.call.Caller.Credential.ID))
}

func (h *host) realm() realm.Realm {
	return h.endpoint.gateway.Realms.Realm(h.endpoint.Environment, realm.Actor{
		Name: h.call.Caller.actor(), CredentialID: h.call.Caller.Credential.ID, Tenant: h.call.Caller.Team.ID,
		Door: string(h.call.Door), Address: h.call.Address.String(), RequestID: h.call.ID,
	})
}

// settle makes a change hold in this process at once; the feed tells the others.
func (h *host) settle(ctx context.Context, err error) error {
	if _, refused := errors.AsType[*fault.Error](err); err != nil && !refused {
		return fault.Unavailable(err)
	} else if err == nil {
		h.wrote.Store(true)
		h.endpoint.gateway.Feed.Poll(ctx)
	}
	return err
}

func (h *host) token(ctx context.Context, issued *realm.Issued, lifetime time.Duration, err error) (plugin.Token, error) {
	if err := h.settle(ctx, err); err != nil {
		return plugin.Token{}, err
	}
	expiry := time.Now().Add(lifetime)
	if end := issued.ExpiresAt; end != nil && end.Before(expiry) {
		expiry = *end
	}
	return plugin.Token{
		Secret: issued.Secret, ExpiresAt: expiry.UTC().Truncate(time.Second),
		ID: issued.ID, Name: issued.Name, Scopes: issued.Scopes, Projects: issued.Projects,
	}, nil
}
