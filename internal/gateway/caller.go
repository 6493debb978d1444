package gateway

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/identity"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
)

const (
	loadTimeout = 5 * time.Second
	// fewRules is the most with which working out a grant is light work.
	fewRules = 16
)

// Caller is one cache entry: all that a call needs to know of a credential.
type Caller struct {
	*realm.Principal

	// endpoint is the one that cached it, or nil for a stand-in that was made for one call.
	endpoint *Endpoint
	source   source
	stamp    realm.Stamp
	// until, if set, is when the entry must be read again even if nothing changed.
	until time.Time
	// refusal, if set, is why the credential is no good here, and what follows is unset.
	refusal error

	grant    *policy.Grant
	identity *identity.Caller
	// secret is what the backend gets in place of an identity token. Blocked, if
	// set, is why the backend cannot safely be called for this credential.
	secret           backend.Header
	blocked          error
	token            atomic.Pointer[signedToken]
	quotas, listings []limit.Quota
	calls            telemetry.Outcomes
	log              telemetry.CallLog
}

// An endpoint's cache of credentials has callersSize bytes, or its part of
// callersShare of a limited process's memory. An entry takes about callerSize besides its grant.
const callersSize, callersShare, callerSize = 256 << 20, 8, 3 << 10

func newCallerCache(endpoints int) *otter.Cache[realm.Ref, *Caller] {
	size := callersSize
	if memory, limited := limit.ProcessMemory(); limited {
		size = min(size, memory/callersShare/endpoints)
	}
	return otter.Must(&otter.Options[realm.Ref, *Caller]{
		MaximumWeight: uint64(size), Logger: &otter.NoopLogger{},
		Weigher: func(_ realm.Ref, c *Caller) uint32 {
			if c.grant == nil {
				return callerSize
			}
			return uint32(callerSize + c.grant.Size)
		},
	})
}

// source is what a caller is read from.
type source struct {
	realm.Ref
	// existing is the secret of a key that the product issued.
	existing string
}

// May reports whether the pipeline would authorize the caller.
func (c *Caller) May(operation *Operation, door policy.Door) bool {
	return c.blocked == nil && c.grant.Allows(operation.index, door)
}

// unattributed reports whether the caller's team is unknown, as that of the
// product's own enrollment secret is. Its agents are checked when they call.
func (c *Caller) unattributed() bool {
	return c.source.existing != "" && c.Credential.Kind == plugin.Enrollment
}

var errUnknownSecret = fault.New(fault.InvalidToken, "This credential is not valid. It may have been mistyped, replaced or deleted.")

func (e *Endpoint) authenticate(secret []byte, now time.Time) (*Caller, error) {
	from := source{Ref: realm.Ref{Hash: realm.HashOf(secret)}}
	cached, _ := e.callers.GetIfPresent(from.Ref)
	switch {
	case cached != nil:
		from = cached.source
	case e.isExistingKey(string(secret)):
		from.existing = string(secret)
	default:
		if err := e.screen(string(secret)); err != nil {
			return nil, err
		}
	}
	return e.current(from, cached, now)
}

// Resolve returns a credential's caller as it stands now, or why it cannot call.
func (e *Endpoint) Resolve(ref realm.Ref) (*Caller, error) {
	cached, _ := e.callers.GetIfPresent(ref)
	return e.current(source{Ref: ref}, cached, time.Now())
}

// refresh returns an admitted caller as it stands now. A rotated key may have
// leaked, so its calls end. Other credentials replace their secrets as a matter
// of course, and theirs go on.
func (e *Endpoint) refresh(caller *Caller) (*Caller, error) {
	now, from := time.Now(), caller.source
	if caller.endpoint == nil || caller.endpoint == e && caller.fresh(now) && cmp.Or(e.gateway.Feed.Check(now), caller.Check(now)) == nil {
		return caller, nil
	}
	if kind := caller.Credential.Kind; (kind == plugin.Agent || kind == plugin.OAuth) && from.existing == "" {
		from.Ref = realm.Ref{ID: caller.Credential.ID}
	}
	cached, _ := e.callers.GetIfPresent(from.Ref)
	return e.current(from, cached, now)
}

func (c *Caller) fresh(now time.Time) bool {
	return c.stamp.Current() && (c.until.IsZero() || now.Before(c.until))
}

// screen refuses, without the database, a secret that cannot be this endpoint's.
func (e *Endpoint) screen(secret string) error {
	prefix, environment, ok := realm.ParseSecret(secret)
	var owner *plugin.Plugin
	for _, p := range e.config.Loaded {
		if slices.Contains(slices.Collect(maps.Values(p.KeyPrefixes)), prefix) {
			owner = p
		}
	}
	switch {
	case !ok || owner == nil:
		return fault.New(fault.InvalidToken, "This is not a credential for %s in %s: its keys start with %s_%s_.",
			e.Plugin.Title, e.Environment, e.Plugin.Prefix(plugin.Key), e.Environment)
	case owner != e.Plugin:
		return fault.New(fault.InvalidToken, "This credential is for %s, but this endpoint is %s.", owner.Name, e.Plugin.Name)
	case environment != e.Environment && realm.LooksIssued(secret):
		return fault.New(fault.InvalidToken, "This credential is for the environment %.32s, but this endpoint is in %s.", environment, e.Environment)
	case environment != e.Environment || !e.gateway.Realms.Genuine(secret):
		return errUnknownSecret
	}
	return nil
}

// current reads the caller afresh if its team has changed since it was cached.
func (e *Endpoint) current(from source, caller *Caller, now time.Time) (_ *Caller, err error) {
	if err := e.gateway.Feed.Check(now); err != nil {
		return nil, fault.Unavailable(err)
	}
	if caller == nil || !caller.fresh(now) {
		caller, err = e.reload(from, caller)
		if err == nil && !caller.stamp.Current() { // it changed while the read waited its turn
			caller, err = e.reload(from, caller)
		}
		if err != nil {
			return nil, err
		}
	}
	if caller.refusal != nil {
		return nil, caller.refusal
	}
	return caller, caller.Check(now)
}

// reload replaces a cache entry, which may be nil. Calls that come together share one read.
func (e *Endpoint) reload(from source, stale *Caller) (*Caller, error) {
	if stale != nil {
		e.callers.Invalidate(from.Ref)
	}
	load := func(ctx context.Context, _ realm.Ref) (*Caller, error) { return e.load(ctx, from) }
	return e.callers.Get(context.Background(), from.Ref, otter.LoaderFunc[realm.Ref, *Caller](load))
}

func (e *Endpoint) realm() realm.Realm { return e.gateway.Realms.Realm(e.Environment, realm.Actor{}) }

func (e *Endpoint) load(ctx context.Context, from source) (_ *Caller, err error) {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	e.metrics.Loads.Inc()
	c, started := &Caller{endpoint: e, source: from}, time.Now()
	c.stamp = e.gateway.Feed.Read(e.Environment, func() (teamID, credentialID string) {
		if from.existing != "" {
			err = e.readExistingKey(ctx, c)
		} else if c.Principal, err = e.realm().Principal(ctx, e.Plugin.Name, from.Ref); fault.Is(err, fault.NotFound) {
			c.refusal, err = errUnknownSecret, nil
		}
		if err != nil || c.refusal != nil {
			return "", ""
		}
		_, err = e.equip(ctx, c)
		c.Rules = nil // they are most of an entry's size, and its grant has their answers
		c.limitAge(started)
		return c.Team.ID, c.Credential.ID
	})
	if _, known := errors.AsType[*fault.Error](err); err != nil && !known {
		return nil, fault.Unavailable(err)
	}
	return c, err
}

// limitAge has an entry read again in time to see what a renewal, which is not
// announced, has changed.
func (c *Caller) limitAge(read time.Time) {
	if c.source.existing != "" {
		return
	}
	if c.Credential.Kind == plugin.Agent {
		c.until = read.Add(realm.RenewalOverlap)
	}
	// An entry by id stands for the newest secret, and there may be a newer one by then.
	if end := c.SecretExpiry; c.source.ID != "" && end != nil && (c.until.IsZero() || end.Before(c.until)) {
		c.until = *end
	}
}

// equip works out, once, what every call of a principal needs. It returns what the rules were asked about.
func (e *Endpoint) equip(ctx context.Context, c *Caller) (subject policy.Subject, err error) {
	if subject, err = c.Subject(ctx, e.History); err != nil {
		return subject, err
	}
	if !e.Admits(c.Team.Slug) && !c.unattributed() {
		c.refusal = fault.New(fault.Forbidden, "The team %s is not among this endpoint's teams.", c.Team.Slug).With("layer", "endpoint")
		return subject, nil
	}
	if err := e.introduce(ctx, c, &subject); err != nil {
		return subject, err
	}
	heavy := len(subject.Rules) > fewRules && !e.policy.Knows(subject)
	e.InTurn(&Request{Caller: c}, heavy, func() { c.grant, err = e.policy.Grant(subject) })
	if err != nil {
		return subject, err
	}
	c.identity, c.calls = c.Identity(c.grant.Scopes), e.metrics.Team(c.Team.Slug)
	if e.Plugin.NeedsOwners {
		if c.identity.Team.Owners, err = e.realm().OwnerEmails(ctx, c.Team); err != nil {
			return subject, err
		}
	}
	c.log = e.gateway.Log.Calls(e.Environment, e.Plugin.Name, c.Team.Slug, c.Credential.ID)
	limits := c.Team.Limits[e.Plugin.Name].Or(e.Limits)
	c.quotas = slices.Clip(slices.DeleteFunc([]limit.Quota{
		{Name: "credential", Key: c.Credential.ID, Team: c.Team.ID, Rate: limits.Credential},
		{Name: "team", Key: c.Team.ID + ":" + e.Plugin.Name, Team: c.Team.ID, Rate: limits.Team},
	}, func(quota limit.Quota) bool { return !quota.Rate.Enforced() }))
	for _, quota := range c.quotas {
		quota.Name, quota.Key = quota.Name+"_listing", quota.Key+"/listing"
		c.listings = append(c.listings, quota)
	}
	return subject, nil
}
