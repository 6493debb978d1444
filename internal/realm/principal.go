package realm

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Ref names a credential by the hash of one secret or, if ID is set, whatever
// its secrets.
type Ref struct {
	Hash Hash
	ID   string
}

// Principal is all that the realm knows of a credential at one moment.
type Principal struct {
	Credential *Credential
	Team       *Team
	// Creator is nil for a service key.
	Creator *Member
	Rules   []Rule
	// SecretExpiry is when the secret, or the credential's last one, ends.
	SecretExpiry *time.Time

	// role is that of a key which the product issued.
	role policy.Role
}

// Principal reads a credential of a product. One that does not exist there is
// a not_found error; one that is revoked or expired fails [Principal.Check].
func (r Realm) Principal(ctx context.Context, product string, ref Ref) (*Principal, error) {
	db := r.db.WithContext(ctx)
	query := db.Where("hash = ?", ref.Hash[:])
	if ref.ID != "" {
		query = db.Where("credential_id = ?", fold(ref.ID)).Order("expires_at DESC NULLS FIRST")
	}
	secret, err := store.Take[secretRow](query, "%s has no such credential", r.Environment)
	if err != nil {
		return nil, err
	}
	p := &Principal{SecretExpiry: secret.ExpiresAt}
	if p.Credential, err = store.Take[Credential](db.Where("id = ? AND product = ?", secret.CredentialID, product),
		"%s has no such credential", product); err != nil {
		return nil, err
	}
	if p.Team, err = store.Take[Team](db.Where("id = ? AND environment = ?", p.Credential.TeamID, r.Environment),
		"%s has no such credential", r.Environment); err != nil {
		return nil, err
	}
	if id := p.Credential.CreatorID; id != nil {
		p.Creator, err = store.Take[Member](db.Where("id = ?", *id), "the creator has left")
		if err != nil && !fault.Is(err, fault.NotFound) {
			return nil, err
		}
	}
	return p, r.View(ctx).addRules(p)
}

// ExistingKey is what a product says of a key that it issued itself.
type ExistingKey struct {
	// Org is the external id of its team. An enrollment secret, whose team the
	// product does not tell, has none.
	Org, ID, Name string
	Kind          plugin.Kind
	Role          policy.Role
	Scopes        []string
}

// ExistingPrincipal returns the principal of a key that the product issued.
func (r Realm) ExistingPrincipal(ctx context.Context, product string, key ExistingKey) (_ *Principal, err error) {
	p := &Principal{role: key.Role, Team: &Team{ID: r.Environment, Slug: "(unknown)"}}
	if key.Kind != plugin.Enrollment {
		if p.Team, err = r.TeamByExternalID(ctx, key.Org); err != nil {
			return nil, err
		}
	}
	p.Credential = &Credential{
		ID:     uuid.NewSHA1(uuid.Nil, fmt.Appendf(nil, "%s %s %s", p.Team.ID, product, key.ID)).String(),
		TeamID: p.Team.ID, Product: product, Kind: key.Kind, Name: key.Name, Scopes: set(key.Scopes, fold),
	}
	return p, r.View(ctx).addRules(p)
}

func (v View) addRules(p *Principal) (err error) {
	product := p.Credential.Product
	p.Rules, err = store.List[Rule](v.Where("(team_id = ? AND product = ?) OR (team_id IS NULL AND product = ? AND environment = ?)",
		p.Team.ID, product, product, v.Environment).Order("id"))
	return err
}

// Check returns why the credential cannot be used at now, or nil.
func (p *Principal) Check(now time.Time) error {
	switch {
	case p.Credential.RevokedAt != nil || p.Credential.CreatorID != nil && p.Creator == nil:
		return fault.New(fault.TokenRevoked, "This credential has been revoked.")
	case passed(p.Credential.ExpiresAt, now):
		return fault.New(fault.TokenExpired, "This credential has expired.")
	case passed(p.SecretExpiry, now):
		return fault.New(fault.TokenExpired, "This secret has expired or been replaced.")
	case p.Team.SuspendedAt != nil:
		return fault.New(fault.Forbidden, "The team %s is suspended.", p.Team.Slug).With("layer", "suspension")
	}
	return nil
}

// Role is the creator's current role, or service.
func (p *Principal) Role() policy.Role {
	if p.Creator == nil {
		return cmp.Or(p.role, policy.Service)
	}
	return p.Creator.Role
}

// Subject returns what policy sees of the credential.
func (p *Principal) Subject(ctx context.Context, history *History) (policy.Subject, error) {
	rules, err := history.Enforce(ctx, p.Rules)
	return policy.Subject{Role: p.Role(), Kind: p.Credential.Kind, Scopes: p.Credential.Scopes, Rules: rules}, err
}

// Identity returns what a backend is told, given the scopes that policy leaves.
func (p *Principal) Identity(scopes []string) *sdk.Caller {
	caller := &sdk.Caller{
		Credential: sdk.Credential{ID: p.Credential.ID, Name: p.Credential.Name, Kind: string(p.Credential.Kind)},
		Team:       sdk.Team{ID: p.Team.ID, Slug: p.Team.Slug, ExternalID: text(p.Team.ExternalID), Attributes: p.Team.Attributes},
		Role:       string(p.Role()), Scopes: scopes, Projects: p.Credential.Projects,
	}
	for _, end := range []*time.Time{p.Credential.ExpiresAt, p.SecretExpiry} {
		if first := &caller.Credential.ExpiresAt; end != nil && (*first == 0 || end.Unix() < *first) {
			*first = end.Unix()
		}
	}
	if p.Creator != nil {
		caller.Creator = &sdk.Creator{ID: p.Creator.ID, Email: p.Creator.Email, ExternalID: text(p.Creator.ExternalID)}
	}
	return caller
}
