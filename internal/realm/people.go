package realm

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// Person is someone whose email is vouched for, with their teams in the order that they joined.
type Person struct {
	Email       string
	Memberships []Membership
}

// Membership is a person's place in one team.
type Membership struct {
	Member
	Team Team
}

// Compare puts the older membership first, so that adding a person to a team
// does not change where they land.
func (m Membership) Compare(other Membership) int {
	return cmp.Or(m.CreatedAt.Compare(other.CreatedAt), cmp.Compare(m.ID, other.ID))
}

// Manages reports whether the member runs the team.
func (m Member) Manages() bool { return m.Role == policy.Owner || m.Role == policy.Admin }

// At returns the memberships whose teams may use an endpoint.
func (p *Person) At(endpoint *config.Endpoint) []Membership {
	return slices.DeleteFunc(slices.Clone(p.Memberships), func(m Membership) bool { return !endpoint.Admits(m.Team.Slug) })
}

// Person finds the teams of an email, which may be none.
func (r Realm) Person(ctx context.Context, email string) (*Person, error) {
	return r.View(ctx).FindPerson(email)
}

// FindPerson is [Realm.Person].
func (v View) FindPerson(email string) (*Person, error) {
	// Unicode folds some signs into ASCII letters, the kelvin sign into k for
	// one, which would let one verified address pass for another.
	person := &Person{Email: strings.Map(func(letter rune) rune {
		if lower := unicode.ToLower(letter); letter <= unicode.MaxASCII || lower > unicode.MaxASCII {
			return lower
		}
		return letter
	}, strings.TrimSpace(email))}
	if err := checkEmail(person.Email); err != nil {
		return nil, err
	}
	members, err := store.List[Member](v.Where("email = ?", person.Email))
	if err != nil {
		return nil, err
	}
	teams, err := store.List[Team](v.Where("id IN (SELECT team_id FROM members WHERE email = ?)", person.Email))
	for _, team := range teams {
		if i := slices.IndexFunc(members, func(m Member) bool { return m.TeamID == team.ID }); i >= 0 && team.Environment == v.Environment {
			person.Memberships = append(person.Memberships, Membership{members[i], team})
		}
	}
	slices.SortFunc(person.Memberships, Membership.Compare)
	return person, err
}

// StandIn returns a principal for a member who has no credential yet, as if they held a key with these scopes.
func (r Realm) StandIn(ctx context.Context, m Membership, product string, scopes []string) (*Principal, error) {
	p := &Principal{Team: &m.Team, Creator: &m.Member, Credential: &Credential{
		ID: m.ID, TeamID: m.TeamID, Product: product, Kind: plugin.Key, Name: "console", Scopes: scopes,
	}}
	return p, r.View(ctx).addRules(p)
}

// FirstOwner returns the owner who has been one of the realm's members the longest.
func (r Realm) FirstOwner(ctx context.Context) (*Member, error) {
	return store.Take[Member](r.db.WithContext(ctx).
		Where("role = ? AND team_id IN (SELECT id FROM teams WHERE environment = ?)", policy.Owner, r.Environment).
		Order("id"), "no team in %s has an owner", r.Environment)
}
