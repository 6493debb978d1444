package realm

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

const maxAttributes = 16

var (
	slugPattern      = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,62}$`)
	attributePattern = regexp.MustCompile(`^[a-z][a-z0-9_.-]{0,39}$`)
)

// Team is a tenant.
type Team struct {
	ID          string `json:"id"`
	Environment string `json:"environment"`
	Slug        string `json:"slug"`
	// ExternalID is the product's own id for the team.
	ExternalID *string `json:"external_id"`
	// Attributes are set by operators and told to backends.
	Attributes map[string]string `gorm:"serializer:json" json:"attributes"`
	// Limits replace the endpoint's, by product.
	Limits      map[string]limit.Set `gorm:"serializer:json" json:"limits,omitempty"`
	SuspendedAt *time.Time           `json:"suspended_at"`
	CreatedAt   time.Time            `json:"created_at"`
}

// TeamSettings changes a team. What is nil or absent stays; what is empty is removed.
type TeamSettings struct {
	ExternalID *string
	Attributes map[string]string
	// Limits are rates as they are written, by product and then by "credential" or "team".
	Limits map[string]map[string]string
}

// Team finds a team by its slug.
func (r Realm) Team(ctx context.Context, slug string) (*Team, error) {
	return r.View(ctx).FindTeam(slug)
}

// FindTeam finds a team by its slug.
func (v View) FindTeam(slug string) (*Team, error) {
	team, err := store.Take[Team](v.Where("environment = ? AND slug = ?", v.Environment, fold(slug)),
		"%s has no team %.80q", v.Environment, slug)
	if pinned := v.pinned.team; err == nil && pinned != nil && pinned.ID != team.ID {
		return nil, errMoved
	}
	return team, err
}

// TeamByExternalID finds a team by the product's own id for it.
func (r Realm) TeamByExternalID(ctx context.Context, id string) (*Team, error) {
	if err := checkText("external_id", id); err != nil {
		return nil, err
	}
	return store.Take[Team](r.db.WithContext(ctx).Where("environment = ? AND external_id = ?", r.Environment, id),
		"%s has no team with the external id %q", r.Environment, id)
}

// Teams lists the teams by slug.
func (r Realm) Teams(ctx context.Context) ([]Team, error) {
	return store.List[Team](r.db.WithContext(ctx).Where("environment = ?", r.Environment).Order("slug"))
}

// ChangeTeam runs a change to the team with this slug.
func (r Realm) ChangeTeam(ctx context.Context, slug string, edit func(*Tx, *Team) error) error {
	return r.Change(ctx, func(c *Tx) error {
		team, err := c.FindTeam(slug)
		if err != nil {
			return err
		}
		return edit(c, team)
	})
}

// CreateTeam adds a team.
func (r Realm) CreateTeam(ctx context.Context, slug string, settings TeamSettings) (*Team, error) {
	team := &Team{ID: uuid.NewString(), Environment: r.Environment, Slug: fold(slug), Attributes: map[string]string{}}
	if err := team.apply(settings); err != nil {
		return nil, err
	}
	return team, r.Change(ctx, func(c *Tx) error {
		c.Record(team, "", "team.create", team.Slug)
		return team.explain(c.Create(team).Error)
	})
}

// SetTeam changes a team.
func (r Realm) SetTeam(ctx context.Context, slug string, settings TeamSettings) (changed *Team, _ error) {
	err := r.ChangeTeam(ctx, slug, func(c *Tx, team *Team) error {
		if err := team.apply(settings); err != nil {
			return err
		}
		changed = team
		c.announce(team, "", "team.set", team.Slug)
		return team.explain(c.Save(team).Error)
	})
	return changed, err
}

// Suspend refuses every call of a team, or lets it call again. Nothing is revoked.
func (r Realm) Suspend(ctx context.Context, slug string, suspended bool) (changed *Team, _ error) {
	err := r.ChangeTeam(ctx, slug, func(c *Tx, team *Team) error {
		changed = team
		if suspended == (team.SuspendedAt != nil) {
			return nil
		}
		operation := "team.resume"
		team.SuspendedAt = nil
		if suspended {
			operation, team.SuspendedAt = "team.suspend", new(store.Now())
		}
		c.announce(team, "", operation, team.Slug)
		return c.Save(team).Error
	})
	return changed, err
}

// DeleteTeam removes a team with its members, credentials and rules. Its audit
// trail and usage stay, and so does its data in the backends.
func (r Realm) DeleteTeam(ctx context.Context, slug string) error {
	return r.ChangeTeam(ctx, slug, func(c *Tx, team *Team) error {
		c.announce(team, "", "team.delete", team.Slug)
		return c.Delete(team).Error
	})
}

func (t *Team) apply(settings TeamSettings) error {
	if !slugPattern.MatchString(t.Slug) {
		return invalid("slug", "%.80q is not a slug: use up to 63 letters, digits, - and _", t.Slug)
	}
	if settings.ExternalID != nil {
		t.ExternalID = optional(*settings.ExternalID)
	}
	for name, value := range settings.Attributes {
		name, value = fold(name), strings.TrimSpace(value)
		if !attributePattern.MatchString(name) {
			return invalid("attributes", "%.80q is not an attribute's name: use up to 40 letters, digits and _ . -", name)
		}
		if err := checkText("attribute", value); err != nil {
			return err
		}
		t.Attributes[name] = value
		if value == "" {
			delete(t.Attributes, name)
		}
	}
	if len(t.Attributes) > maxAttributes {
		return invalid("attributes", "a team has at most %d attributes", maxAttributes)
	}
	return cmp.Or(t.applyLimits(settings.Limits), checkText("external_id", text(t.ExternalID)))
}

func (t *Team) applyLimits(limits map[string]map[string]string) error {
	for product, rates := range limits {
		set := t.Limits[product]
		for name, written := range rates {
			rate := map[string]*limit.Rate{"credential": &set.Credential, "team": &set.Team}[fold(name)]
			if rate == nil {
				return invalid("limits", "a team's limits are credential and team, not %.40q", name)
			}
			*rate = (limit.Rate{})
			if written == "" {
				continue
			}
			if err := rate.UnmarshalText([]byte(written)); err != nil {
				return invalid("limits", "the %s limit: %v", name, err)
			}
		}
		if t.Limits == nil {
			t.Limits = map[string]limit.Set{}
		}
		t.Limits[product] = set
		if set == (limit.Set{}) {
			delete(t.Limits, product)
		}
	}
	return nil
}

func (t *Team) explain(err error) error {
	switch {
	case !errors.Is(err, gorm.ErrDuplicatedKey):
		return err
	case t.ExternalID == nil:
		return fault.New(fault.Conflict, "%s already has a team %s", t.Environment, t.Slug)
	}
	return fault.New(fault.Conflict, "%s already has another team with the slug %s or the external id %q",
		t.Environment, t.Slug, *t.ExternalID)
}
