package caller

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/config"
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
	// A cache has cacheSize bytes, or its part of one memoryShare of a limited
	// process's memory. An entry takes about entrySize besides its grant.
	cacheSize, memoryShare, entrySize = 256 << 20, 8, 3 << 10
)

var errUnknownSecret = fault.New(fault.InvalidToken, "This credential is not valid. It may have been mistyped, replaced or deleted.")

// Setup is what one endpoint's callers are read from.
type Setup struct {
	*config.Endpoint
	Config  *config.Config
	Realms  *realm.Store
	Feed    *realm.Feed
	Shares  *limit.Shares
	Metrics *telemetry.Endpoint
	Log     *telemetry.Log
	// Server is the endpoint's backend, which is asked about the keys that it issued.
	Server backend.Backend
}

// Cache holds one endpoint's callers. An entry is used only until its team changes.
type Cache struct {
	Setup
	Policy  *policy.Policy
	History *realm.History
	Signer  *identity.Signer

	realm   realm.Realm
	entries *otter.Cache[realm.Ref, *Caller]
}

// NewCache returns an empty cache.
func NewCache(setup Setup) (_ *Cache, err error) {
	size := cacheSize
	if memory, limited := limit.ProcessMemory(); limited {
		size = min(size, memory/memoryShare/len(setup.Config.Endpoints))
	}
	c := &Cache{Setup: setup, realm: setup.Realms.Realm(setup.Environment, realm.Actor{})}
	c.entries = otter.Must(&otter.Options[realm.Ref, *Caller]{MaximumWeight: uint64(size), Weigher: weigh, Logger: &otter.NoopLogger{}})
	c.History = c.realm.History(c.Plugin)
	if c.Signer, err = identity.NewSigner(c.Environment, c.Config.Secrets); err != nil {
		return nil, err
	}
	c.Policy, err = policy.New(c.Config.Platform, c.Environment, c.Plugin)
	return c, err
}

func weigh(_ realm.Ref, caller *Caller) uint32 {
	if caller.Grant == nil {
		return entrySize
	}
	return uint32(entrySize + caller.Grant.Size)
}

// Authenticate returns the caller whose secret this is, or why it cannot call.
func (c *Cache) Authenticate(secret []byte, now time.Time) (*Caller, error) {
	from := source{Ref: realm.Ref{Hash: realm.HashOf(secret)}}
	cached, _ := c.entries.GetIfPresent(from.Ref)
	if cached != nil {
		from = cached.source
	} else if c.isExistingKey(string(secret)) {
		from.existing = string(secret)
	} else if err := c.screen(string(secret)); err != nil {
		return nil, err
	}
	return c.current(from, cached, now)
}

// Resolve is [Cache.Authenticate] for a credential that is named, and not shown.
func (c *Cache) Resolve(ref realm.Ref) (*Caller, error) {
	cached, _ := c.entries.GetIfPresent(ref)
	return c.current(source{Ref: ref}, cached, time.Now())
}

// Refresh returns an authenticated caller as it stands now. A rotated key may have
// leaked, so its calls end. Other credentials replace their secrets as a matter
// of course, and theirs go on.
func (c *Cache) Refresh(caller *Caller, now time.Time) (*Caller, error) {
	if caller.cache == nil || caller.cache == c && caller.fresh(now) && cmp.Or(c.Feed.Check(now), caller.Check(now)) == nil {
		return caller, nil
	}
	from, kind := caller.source, caller.Credential.Kind
	if (kind == plugin.Agent || kind == plugin.OAuth) && !caller.HasExistingKey() {
		from.Ref = realm.Ref{ID: caller.Credential.ID}
	}
	cached, _ := c.entries.GetIfPresent(from.Ref)
	return c.current(from, cached, now)
}

// Forget has a caller read again at its next call.
func (c *Cache) Forget(caller *Caller) { c.entries.Invalidate(caller.source.Ref) }

// screen refuses, without the database, a secret that cannot be this endpoint's.
func (c *Cache) screen(secret string) error {
	prefix, environment, ok := realm.ParseSecret(secret)
	var owner *plugin.Plugin
	for _, p := range c.Config.Loaded {
		if slices.Contains(slices.Collect(maps.Values(p.KeyPrefixes)), prefix) {
			owner = p
		}
	}
	switch {
	case !ok || owner == nil:
		return fault.New(fault.InvalidToken, "This is not a credential for %s in %s: its keys start with %s_%s_.",
			c.Plugin.Title, c.Environment, c.Plugin.Prefix(plugin.Key), c.Environment)
	case owner != c.Plugin:
		return fault.New(fault.InvalidToken, "This credential is for %s, but this endpoint is %s.", owner.Name, c.Plugin.Name)
	case environment != c.Environment && realm.LooksIssued(secret):
		return fault.New(fault.InvalidToken,
			"This credential is for the environment %.32s, but this endpoint is in %s.", environment, c.Environment)
	case environment != c.Environment || !c.Realms.Genuine(secret):
		return errUnknownSecret
	}
	return nil
}

// current reads the caller afresh if its team has changed since it was cached.
func (c *Cache) current(from source, caller *Caller, now time.Time) (_ *Caller, err error) {
	if err := c.Feed.Check(now); err != nil {
		return nil, fault.Unavailable(err)
	}
	if caller == nil || !caller.fresh(now) {
		caller, err = c.reload(from, caller)
		if err == nil && !caller.stamp.Current() { // it changed while the read waited its turn
			caller, err = c.reload(from, caller)
		}
		if err != nil {
			return nil, err
		}
	}
	if caller.Refusal != nil {
		return nil, caller.Refusal
	}
	return caller, caller.Check(now)
}

// reload replaces a cache entry, which may be nil. Calls that come together share one read.
func (c *Cache) reload(from source, stale *Caller) (*Caller, error) {
	if stale != nil {
		c.entries.Invalidate(from.Ref)
	}
	load := func(ctx context.Context, _ realm.Ref) (*Caller, error) { return c.load(ctx, from) }
	return c.entries.Get(context.Background(), from.Ref, otter.LoaderFunc[realm.Ref, *Caller](load))
}

func (c *Cache) load(ctx context.Context, from source) (_ *Caller, err error) {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	c.Metrics.Loads.Inc()
	caller, started := &Caller{cache: c, source: from}, time.Now()
	caller.stamp = c.Feed.Read(c.Environment, func() (teamID, credentialID string) {
		err = c.readPrincipal(ctx, caller)
		if err != nil || caller.Refusal != nil {
			return "", ""
		}
		_, err = c.buildCaller(ctx, caller)
		caller.Rules = nil // they are most of an entry's size, and its grant has their answers
		caller.limitAge(started)
		return caller.Team.ID, caller.Credential.ID
	})
	return caller, fault.OrUnavailable(err)
}

// readPrincipal sets the caller's principal, or its refusal.
func (c *Cache) readPrincipal(ctx context.Context, caller *Caller) (err error) {
	if caller.HasExistingKey() {
		return c.readExistingKey(ctx, caller)
	}
	caller.Principal, err = c.realm.Principal(ctx, c.Plugin.Name, caller.source.Ref)
	if fault.Is(err, fault.NotFound) {
		caller.Refusal, err = errUnknownSecret, nil
	}
	return err
}
