package gateway

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/identity"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
)

// Caller is one cache entry: all that a call needs to know of a credential.
type Caller struct {
	*realm.Principal

	ref   realm.Ref
	stamp realm.Stamp
	// refusal, if set, is why the credential is no good here, and all else is unset.
	refusal error

	grant    *policy.Grant
	identity *identity.Caller
	token    atomic.Pointer[signedToken]
	quotas   []limit.Quota
	calls    telemetry.Outcomes
	log      slog.Handler
}

type signedToken struct {
	header  string
	renewAt time.Time
}

// May reports whether the pipeline would authorize the caller.
func (c *Caller) May(operation *Operation, door policy.Door) bool {
	return c.grant.Allows(operation.index, door)
}

var errUnknownSecret = fault.New(fault.InvalidToken, "This credential is not valid. It may have been mistyped, replaced or deleted.")

func (e *Endpoint) authenticate(secret []byte, now time.Time) (*Caller, error) {
	ref := realm.Ref{Hash: realm.HashOf(secret)}
	cached, _ := e.callers.GetIfPresent(ref)
	if cached == nil {
		if err := e.screen(string(secret)); err != nil {
			return nil, err
		}
	}
	return e.current(ref, cached, now)
}

// Resolve returns a credential's caller as it stands now, or why it cannot call.
func (e *Endpoint) Resolve(ref realm.Ref) (*Caller, error) {
	cached, _ := e.callers.GetIfPresent(ref)
	return e.current(ref, cached, time.Now())
}

// screen refuses, without the database, a secret that cannot be this endpoint's.
func (e *Endpoint) screen(secret string) error {
	prefix, environment, ok := realm.ParseSecret(secret)
	owner := slices.IndexFunc(e.config.Endpoints, func(other *config.Endpoint) bool {
		return slices.Contains(slices.Collect(maps.Values(other.Plugin.KeyPrefixes)), prefix)
	})
	switch {
	case !ok || owner < 0:
		return fault.New(fault.InvalidToken, "This is not a credential for %s in %s: its keys start with %s_%s_.",
			e.Plugin.Title, e.Environment, e.Plugin.KeyPrefixes[plugin.Key], e.Environment)
	case e.config.Endpoints[owner].Plugin != e.Plugin:
		return fault.New(fault.InvalidToken, "This credential is for %s, but this endpoint is %s.", e.config.Endpoints[owner].Plugin.Name, e.Plugin.Name)
	case environment != e.Environment:
		return fault.New(fault.InvalidToken, "This credential is for the environment %.32s, but this endpoint is in %s.", environment, e.Environment)
	case !e.gateway.Realms.Genuine(secret):
		return errUnknownSecret
	}
	return nil
}

// current reads the caller afresh if its team has changed since it was cached.
func (e *Endpoint) current(ref realm.Ref, caller *Caller, now time.Time) (_ *Caller, err error) {
	if err := e.gateway.Feed.Check(now); err != nil {
		return nil, fault.Unavailable(err)
	}
	if caller == nil || !caller.stamp.Current() {
		if caller != nil {
			e.callers.Invalidate(ref)
		}
		if caller, err = e.callers.Get(context.Background(), ref, otter.LoaderFunc[realm.Ref, *Caller](e.load)); err != nil {
			return nil, err
		}
	}
	if caller.refusal != nil {
		return nil, caller.refusal
	}
	return caller, caller.Check(now)
}

func (e *Endpoint) load(ctx context.Context, ref realm.Ref) (_ *Caller, err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	c := &Caller{ref: ref}
	c.stamp = e.gateway.Feed.Read(e.Environment, func() string {
		if c.Principal, err = e.gateway.Realms.Realm(e.Environment, realm.Actor{}).Principal(ctx, e.Plugin.Name, ref); err != nil {
			return ""
		}
		return c.Team.ID
	})
	switch {
	case fault.Is(err, fault.NotFound):
		c.refusal = errUnknownSecret
		return c, nil
	case err != nil:
		return nil, fault.Unavailable(err)
	case !e.Admits(c.Team.Slug):
		c.refusal = fault.New(fault.Forbidden, "The team %s is not among this endpoint's teams.", c.Team.Slug).With("layer", "endpoint")
		return c, nil
	}
	if c.grant, err = e.policy.Grant(ctx, c.Subject()); err != nil {
		return nil, err
	}
	c.identity, c.calls = c.Identity(c.grant.Scopes), e.metrics.Team(c.Team.Slug)
	c.log = e.log.With("team", c.Team.Slug, "credential", c.Credential.ID).Handler()
	c.quotas = slices.Clip(slices.DeleteFunc([]limit.Quota{
		{Name: "credential", Key: c.Credential.ID, Rate: e.Limits.Credential},
		{Name: "team", Key: c.Team.ID + ":" + e.Plugin.Name, Rate: e.Limits.Team},
	}, func(quota limit.Quota) bool { return !quota.Rate.Enforced() }))
	return c, nil
}

// authorization returns the header that tells the backend who calls. A token
// is reused for most of its life, since signing costs as much as a whole call.
func (e *Endpoint) authorization(c *Caller, now time.Time) (string, error) {
	if e.Backend.Auth != config.AuthIdentity {
		return "", nil
	}
	token := c.token.Load()
	if token == nil || now.After(token.renewAt) {
		signed, err := e.Signer.Sign(e.Plugin.Name, c.identity, now)
		if err != nil {
			return "", err
		}
		token = &signedToken{"Bearer " + signed, now.Add(identity.Lifetime - 90*time.Second)}
		c.token.Store(token)
	}
	return token.header, nil
}
