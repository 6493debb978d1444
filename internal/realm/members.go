package realm

import (
	"cmp"
	"context"
	"slices"
	"time"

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
	// Source, such as "people.csv:12", starts the errors about this member.
	Source string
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

// SetMember adds a person to a team, or changes them. Their credentials act
// with the new role. A known external id with a new email is the same person.
func (r Realm) SetMember(ctx context.Context, slug string, settings MemberSettings) (member *Member, _ error) {
	if err := new(Member).apply(settings); err != nil {
		return nil, err
	}
	err := r.changeMembers(ctx, slug, settings.Force, "email = ? OR external_id = ?", []any{fold(settings.Email), optional(text(settings.ExternalID))},
		func(p *plan, team *Team, known []Member) error {
			members, err := p.reconcileMembers(team, known, []MemberSettings{settings}, func(Member) bool { return false })
			if err == nil {
				member = &members[0]
			}
			return err
		})
	return member, err
}

// RemoveMember takes a person out of a team and revokes their credentials for
// good. Force lets the team's last owner go.
func (r Realm) RemoveMember(ctx context.Context, slug, email string, force bool) error {
	leaves := func(member Member) bool { return member.Email == fold(email) }
	return r.changeMembers(ctx, slug, force, "email = ?", []any{fold(email)}, func(p *plan, team *Team, known []Member) error {
		if !slices.ContainsFunc(known, leaves) {
			return fault.New(fault.NotFound, "%.80q is not a member of %s", email, team.Slug)
		}
		_, err := p.reconcileMembers(team, known, nil, leaves)
		return err
	})
}

// MemberByExternalID finds a team's member by the product's own id for them.
func (r Realm) MemberByExternalID(ctx context.Context, team *Team, id string) (*Member, error) {
	if err := checkText("external_id", id); err != nil {
		return nil, err
	}
	return take[Member](r.db.WithContext(ctx).Where("team_id = ? AND external_id = ?", team.ID, id), "%s has no member with the external id %q", team.Slug, id)
}

// changeMembers plans and commits a change, given the team's owners and the
// members that the condition finds.
func (r Realm) changeMembers(ctx context.Context, slug string, force bool, where string, args []any, edit func(*plan, *Team, []Member) error) error {
	return r.changeTeam(ctx, slug, func(c *change, team *Team) error {
		known, err := list[Member](c.Where("team_id = ?", team.ID).Where("role = 'owner' OR "+where, args...))
		if err != nil {
			return err
		}
		p := &plan{change: c, ApplyOptions: ApplyOptions{Force: force}}
		if err := edit(p, team, known); err != nil {
			return err
		}
		return p.commit()
	})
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
