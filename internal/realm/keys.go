package realm

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

const (
	maxProjects = 50
	// maxAgents is how many agents with a live token one enrollment secret may have.
	maxAgents = 5000
)

// KeySpec asks for a key or an enrollment secret.
type KeySpec struct {
	Team string
	// Creator is a member's email. Without one, the key has the role service.
	Creator string
	Name    string
	Scopes  []string
	// AllScopes adds every scope that is not restricted.
	AllScopes  bool
	Projects   []string
	Lifetime   time.Duration
	Enrollment bool
}

// CreateKey issues a key for one of the realm's endpoints.
func (r Realm) CreateKey(ctx context.Context, endpoint *config.Endpoint, spec KeySpec) (issued *Issued, _ error) {
	credential := &Credential{
		Kind: plugin.Key, Name: spec.Name, Scopes: spec.Scopes, Projects: spec.Projects, ExpiresAt: after(spec.Lifetime),
	}
	if spec.Enrollment {
		credential.Kind = plugin.Enrollment
	}
	if spec.AllScopes {
		credential.Scopes = append(endpoint.Plugin.OpenScopes(), spec.Scopes...)
	}
	err := r.ChangeTeam(ctx, spec.Team, func(c *Tx, team *Team) (err error) {
		if spec.Creator != "" {
			creator, err := c.member(team, spec.Creator)
			if err != nil {
				return err
			}
			credential.CreatorID, credential.Creator = &creator.ID, creator.Email
		}
		issued, err = c.CreateCredential(endpoint, team, credential, 0)
		return err
	})
	return issued, err
}

// RegisterAgent issues an agent credential under an enrollment secret. The
// agent has the secret's creator and expiry, and at most its scopes and projects.
func (r Realm) RegisterAgent(
	ctx context.Context, endpoint *config.Endpoint, parentID string, spec sdk.AgentSpec,
) (issued *Issued, _ error) {
	err := r.ChangeCredential(ctx, parentID, func(c *Tx, parent *Credential) (err error) {
		if parent.Kind != plugin.Enrollment || parent.Status() != "active" {
			return fault.New(fault.WrongTokenType, "Only a live enrollment secret can register an agent.")
		}
		agent := &Credential{
			Kind: plugin.Agent, Name: spec.Name, ParentID: &parent.ID, CreatorID: parent.CreatorID, ExpiresAt: parent.ExpiresAt,
		}
		if agent.Scopes, err = narrow("scope", parent.Scopes, spec.Scopes); err != nil {
			return err
		}
		if agent.Projects, err = narrow("project", parent.Projects, spec.Projects); err != nil {
			return err
		}
		var live int64
		if err := c.Model(&Credential{}).Where("parent_id = ? AND revoked_at IS NULL", parent.ID).
			Where("EXISTS (SELECT 1 FROM secrets WHERE credential_id = credentials.id AND secrets.expires_at > ?)", store.Now()).
			Count(&live).Error; err != nil {
			return err
		}
		if live >= maxAgents {
			refusal := fault.New(fault.RateLimited, "This enrollment secret already has %d live agents. Retire some first.", maxAgents)
			refusal.RetryAfter = time.Minute
			return refusal.With("limit", maxAgents)
		}
		issued, err = c.CreateCredential(endpoint, parent.team(), agent, spec.Lifetime)
		return err
	})
	return issued, err
}

// narrow returns what is asked of what is held. Nothing asked means all that
// is held; an empty held list, which only projects can be, holds everything.
func narrow(what string, held, asked []string) ([]string, error) {
	if len(asked) == 0 {
		return held, nil
	}
	for _, value := range asked {
		if len(held) > 0 && !slices.Contains(held, value) {
			return nil, fault.New(fault.Forbidden, "The enrollment secret does not have the %s %.80q.", what, value)
		}
	}
	return asked, nil
}

// CreateCredential checks a new credential against its endpoint, and issues it.
func (c *Tx) CreateCredential(endpoint *config.Endpoint, team *Team, credential *Credential, lifetime time.Duration) (*Issued, error) {
	p := endpoint.Plugin
	if endpoint.Environment != c.Environment || !endpoint.Admits(team.Slug) {
		return nil, fault.New(fault.Forbidden, "%s is not among the teams of %s in %s", team.Slug, p.Name, c.Environment)
	}
	credential.ID, credential.TeamID, credential.Team, credential.Product = newID(), team.ID, team.Slug, p.Name
	credential.CreatedAt = store.Now()
	credential.Name = cmp.Or(strings.TrimSpace(credential.Name), string(credential.Kind))
	credential.Scopes, credential.Projects = set(credential.Scopes, fold), set(credential.Projects, strings.TrimSpace)
	if err := credential.check(p); err != nil {
		return nil, err
	}
	c.Record(team, p.Name, string(credential.Kind)+".create", credential.ID)
	return c.Issue(credential, p.Prefix(credential.Kind), lifetime)
}

func (c *Credential) check(p *plugin.Plugin) error {
	switch {
	case p.Prefix(c.Kind) == "":
		return invalid("kind", "%s has no %s credentials", p.Name, c.Kind)
	case len(c.Scopes) == 0 && len(p.Scopes) > 0:
		return invalid("scopes", "choose at least one scope")
	case len(c.Projects) > 0 && !p.Projects:
		return invalid("projects", "%s does not limit credentials to projects", p.Name)
	case len(c.Projects) > maxProjects || slices.Contains(c.Projects, ""):
		return invalid("projects", "list up to %d projects, none of them empty", maxProjects)
	}
	for _, name := range c.Scopes {
		scope, known := p.Scopes[name]
		if !known {
			return invalid("scopes", "%s has no scope %.80q; it has %s", p.Name, name, strings.Join(p.ScopeNames(), ", "))
		}
		if scope.Restricted && c.Kind != plugin.Key {
			return invalid("scopes", "%s is restricted: only a key can have it", name)
		}
	}
	for _, project := range c.Projects {
		if err := checkText("projects", project); err != nil {
			return err
		}
	}
	return checkText("name", c.Name)
}
