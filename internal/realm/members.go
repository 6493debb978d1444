package realm

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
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
	return store.List[Member](r.db.WithContext(ctx).Where("team_id = ?", team.ID).Order("email"))
}

// maxOwnerEmails keeps an identity token small.
const maxOwnerEmails = 5

// OwnerEmails returns those of a team's longest-standing owners.
func (r Realm) OwnerEmails(ctx context.Context, team *Team) (emails []string, _ error) {
	owners := r.db.WithContext(ctx).Model(&Member{}).Where("team_id = ? AND role = ?", team.ID, policy.Owner)
	err := owners.Order("created_at, email").Limit(maxOwnerEmails).Pluck("email", &emails).Error
	return emails, err
}

func (c *Tx) member(team *Team, email string) (*Member, error) {
	return store.Take[Member](c.Where("team_id = ? AND email = ?", team.ID, fold(email)), "%.80q is not a member of %s", email, team.Slug)
}

// SetMember adds a person to a team, or changes them. Their credentials act
// with the new role. A known external id with a new email is the same person.
func (r Realm) SetMember(ctx context.Context, slug string, settings MemberSettings) (member *Member, _ error) {
	if err := new(Member).apply(settings); err != nil {
		return nil, err
	}
	err := r.changeMembers(ctx, slug, settings.Force, "email = ? OR external_id = ?",
		[]any{fold(settings.Email), optional(text(settings.ExternalID))},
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

// MemberAction is what one member does to another.
type MemberAction string

// The actions of [Realm.Administer].
const (
	ActionAdd    MemberAction = "add"
	ActionSet    MemberAction = "set"
	ActionRemove MemberAction = "remove"
)

// Roles returns those that the member may give, and whose holders they may change.
func (m Member) Roles() []policy.Role { return MemberRoles[slices.Index(MemberRoles, m.Role):] }

// Outranked reports whether a role is none of the member's [Member.Roles].
func (m Member) Outranked(role policy.Role) bool { return !slices.Contains(m.Roles(), role) }

// Administer changes a team's members on behalf of one of them. Both people's
// roles are taken as they are within the change, not as a form showed them.
func (r Realm) Administer(ctx context.Context, by Membership, action MemberAction, email string, role policy.Role) error {
	meant := func(m Member) bool { return m.Email == fold(email) }
	return r.changeMembers(ctx, by.Team.Slug, false, "email = ? OR id = ?",
		[]any{fold(email), by.ID}, func(p *plan, team *Team, known []Member) (err error) {
			actor, target := slices.IndexFunc(known, func(m Member) bool { return m.ID == by.ID }), slices.IndexFunc(known, meant)
			switch {
			case actor < 0 || !known[actor].Manages():
				return fault.New(fault.Forbidden, "Only the admins and owners of %s change its members.", team.Slug)
			case action == ActionAdd && target >= 0:
				return invalid("email", "%s is a member already. Change their role in the list", fold(email))
			case action != ActionAdd && target < 0:
				return fault.New(fault.NotFound, "%.80q is not a member of %s", email, team.Slug)
			case target >= 0 && known[actor].Outranked(known[target].Role):
				return fault.New(fault.Forbidden, "Only an owner can change or remove an owner.")
			case action == ActionRemove:
				_, err = p.reconcileMembers(team, known, nil, meant)
			case known[actor].Outranked(role):
				return fault.New(fault.Forbidden, "You can give only your own role or a lower one.").With("field", "role")
			default:
				_, err = p.reconcileMembers(team, known, []MemberSettings{{Email: email, Role: role}}, func(Member) bool { return false })
			}
			return err
		})
}

// MemberByExternalID finds a team's member by the product's own id for them.
func (r Realm) MemberByExternalID(ctx context.Context, team *Team, id string) (*Member, error) {
	if err := checkText("external_id", id); err != nil {
		return nil, err
	}
	return store.Take[Member](r.db.WithContext(ctx).
		Where("team_id = ? AND external_id = ?", team.ID, id), "%s has no member with the external id %q", team.Slug, id)
}

// changeMembers plans and commits a change, given the team's owners and the
// members that the condition finds.
func (r Realm) changeMembers(
	ctx context.Context, slug string, force bool, where string, args []any, edit func(*plan, *Team, []Member) error,
) error {
	return r.ChangeTeam(ctx, slug, func(c *Tx, team *Team) error {
		known, err := store.List[Member](c.Where("team_id = ?", team.ID).Where("role = 'owner' OR "+where, args...))
		if err != nil {
			return err
		}
		p := &plan{Tx: c, ApplyOptions: ApplyOptions{Force: force}}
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
