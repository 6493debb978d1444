package caller

import (
	"cmp"
	"context"
	"slices"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

// fewRules is the most with which working out a grant is light work.
const fewRules = 16

// StandIn returns a caller for one call, made for a member who has no credential yet.
func (c *Cache) StandIn(ctx context.Context, member realm.Membership, scopes []string) (*Caller, error) {
	principal, err := c.realm.StandIn(ctx, member, c.Plugin.Name, scopes)
	if err != nil {
		return nil, err
	}
	caller := &Caller{Principal: principal}
	_, err = c.buildCaller(ctx, caller)
	return caller, cmp.Or(err, caller.Refusal)
}

// Explaining returns a caller whose grant gives its reasons. It is not for making calls.
func (c *Cache) Explaining(principal *realm.Principal) (*Caller, error) {
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	caller := &Caller{Principal: principal}
	subject, err := c.buildCaller(ctx, caller)
	if err != nil {
		return nil, err
	}
	caller.Grant, err = c.Policy.Explaining(subject)
	return caller, err
}

// buildCaller works out, once, what every call of a principal needs. It returns what the rules were asked about.
func (c *Cache) buildCaller(ctx context.Context, caller *Caller) (subject policy.Subject, err error) {
	team := caller.Team
	if subject, err = caller.Subject(ctx, c.History); err != nil {
		return subject, err
	}
	if !c.Admits(team.Slug) && !caller.TeamUnknown() {
		caller.Refusal = forbidden("endpoint", "The team %s is not among this endpoint's teams.", team.Slug)
		return subject, nil
	}
	if err := c.resolveBackendAuth(ctx, caller, &subject); err != nil {
		return subject, err
	}
	heavy := len(subject.Rules) > fewRules && !c.Policy.Knows(subject)
	c.Shares.InTurn(team.ID, heavy, func() { caller.Grant, err = c.Policy.Grant(subject) })
	if err != nil {
		return subject, err
	}
	caller.Identity = caller.Principal.Identity(caller.Grant.Scopes)
	if c.Plugin.NeedsOwners {
		caller.Identity.Team.Owners, err = c.realm.OwnerEmails(ctx, team)
	}
	caller.Calls = c.Metrics.Team(team.Slug)
	caller.Log = c.Log.Calls(c.Environment, c.Plugin.Name, team.Slug, caller.Credential.ID)
	caller.Quotas, caller.Listings = c.quotas(caller, "", ""), c.quotas(caller, "_listing", "/listing")
	return subject, err
}

// quotas returns the caller's limits that are enforced, with these endings on their names and keys.
func (c *Cache) quotas(caller *Caller, name, key string) []limit.Quota {
	team, limits := caller.Team.ID, caller.Team.Limits[c.Plugin.Name].Or(c.Limits)
	return slices.Clip(slices.DeleteFunc([]limit.Quota{
		{Name: "credential" + name, Key: caller.Credential.ID + key, Team: team, Rate: limits.Credential},
		{Name: "team" + name, Key: team + ":" + c.Plugin.Name + key, Team: team, Rate: limits.Team},
	}, func(quota limit.Quota) bool { return !quota.Rate.Enforced() }))
}

func forbidden(layer, format string, args ...any) error {
	return fault.New(fault.Forbidden, format, args...).With("layer", layer)
}
