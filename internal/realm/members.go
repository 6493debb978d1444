package realm

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
)

// MemberRoles are the roles that a person can have, highest first.
var MemberRoles = []policy.Role{policy.Owner, policy.Admin, policy.Member, policy.Viewer}

// ErrLastOwner refuses a change that would leave a team without an owner.
var ErrLastOwner = fault.New(fault.Conflict, "a team cannot lose its last owner; make someone else an owner first")

// Member is a person in a team.
type Member struct {
	ID         string      `json:"id"`
	TeamID     string      `json:"team_id"`
	Email      string      `json:"email"`
	ExternalID *string     `json:"external_id"`
	Role       policy.Role `json:"role"`
	CreatedAt  time.Time   `json:"created_at"`
}

// MemberSettings adds or changes a member. A nil ExternalID stays as it is.
type MemberSettings struct {
	Email      string
	Role       policy.Role
	ExternalID *string
	// Force lets the team's last owner step down.
	Force bool
}

// Members lists a team's members by email.
func (r Realm) Members(ctx context.Context, slug string) ([]Member, error) {
	team, err := r.Team(ctx, slug)
	if err != nil {
		return nil, err
	}
	return list[Member](r.db.WithContext(ctx).Where("team_id = ?", team.ID).Order("email"))
}

func (c *change) member(team *Team, email string) (*Member, error) {
	return take[Member](c.Where("team_id = ? AND email = ?", team.ID, fold(email)), "%.80q is not a member of %s", email, team.Slug)
}

// SetMember adds a person to a team, or changes their role. Their credentials
// act with the new role.
func (r Realm) SetMember(ctx context.Context, slug string, settings MemberSettings) (member *Member, _ error) {
	err := r.changeTeam(ctx, slug, func(c *change, team *Team) (err error) {
		if member, err = c.member(team, settings.Email); fault.Is(err, fault.NotFound) {
			member = &Member{ID: newID(), TeamID: team.ID}
		} else if err != nil {
			return err
		}
		wasOwner := member.Role == policy.Owner
		if err := member.apply(settings); err != nil {
			return err
		}
		if err := c.Save(member).Error; errors.Is(err, gorm.ErrDuplicatedKey) {
			return fault.New(fault.Conflict, "another member of %s has the external id %q", team.Slug, text(member.ExternalID))
		} else if err != nil {
			return err
		}
		c.announce(team, "", "member.set", member.Email+" "+string(member.Role))
		return c.keepOwner(team, wasOwner && !settings.Force)
	})
	return member, err
}

// RemoveMember takes a person out of a team and revokes their credentials for
// good. Force lets the team's last owner go.
func (r Realm) RemoveMember(ctx context.Context, slug, email string, force bool) error {
	return r.changeTeam(ctx, slug, func(c *change, team *Team) error {
		member, err := c.member(team, email)
		if err != nil {
			return err
		}
		if err := errors.Join(c.revoke("creator_id = ?", member.ID), c.Delete(member).Error); err != nil {
			return err
		}
		c.announce(team, "", "member.remove", member.Email)
		return c.keepOwner(team, member.Role == policy.Owner && !force)
	})
}

// keepOwner fails if the team needs an owner and has none left.
func (c *change) keepOwner(team *Team, needed bool) error {
	var owners int64
	if !needed {
		return nil
	}
	if err := c.Model(&Member{}).Where("team_id = ? AND role = ?", team.ID, policy.Owner).Count(&owners).Error; err != nil || owners > 0 {
		return err
	}
	return ErrLastOwner
}

func (m *Member) apply(settings MemberSettings) error {
	m.Email, m.Role = fold(settings.Email), policy.Role(fold(string(settings.Role)))
	if settings.ExternalID != nil {
		m.ExternalID = optional(*settings.ExternalID)
	}
	if !slices.Contains(MemberRoles, m.Role) {
		return invalid("role", "%.80q is not a role: use owner, admin, member or viewer", settings.Role)
	}
	return cmp.Or(checkEmail(m.Email), checkText("external_id", text(m.ExternalID)))
}
