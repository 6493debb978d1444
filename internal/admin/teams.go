package admin

import (
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

func listTeams(r *request, _ *none, _ none) (*reply[list[realm.Team]], error) {
	return sendList(r.Teams(r.ctx))
}

func getTeam(r *request, _ *none, _ none) (*reply[*realm.Team], error) { return send(r.team()) }

//nolint:lll // a tag cannot be wrapped
type teamInput struct {
	Slug       string                       `json:"slug"`
	Attributes map[string]string            `json:"attributes,omitempty" doc:"Replace all the team's attributes"`
	Limits     map[string]map[string]string `json:"limits,omitempty"     doc:"Replace a product's limits, as {PRODUCT: {team: 30000/m}}; an empty rate removes one. Those left out stay"`
}

func putTeam(r *request, _ *none, in teamInput) (*reply[*realm.Team], error) {
	for product := range in.Limits {
		if _, err := r.endpoint(product); err != nil {
			return nil, err
		}
	}
	spec := realm.TeamSpec{
		Slug: in.Slug, TeamSettings: realm.TeamSettings{ExternalID: new(r.PathValue("team")), Attributes: in.Attributes, Limits: in.Limits},
	}
	if strings.TrimSpace(*spec.ExternalID) != *spec.ExternalID {
		return nil, fault.New(fault.InvalidRequest, "An external id has no space around it.")
	}
	if _, err := r.Apply(r.ctx, []realm.TeamSpec{spec}, realm.ApplyOptions{Replace: true}); err != nil {
		return nil, err
	}
	return send(r.team())
}

func deleteTeam(r *request, _ *none, _ none) (*none, error) {
	slug, err := r.slug()
	if err == nil {
		err = r.DeleteTeam(r.ctx, slug)
	}
	return gone(err)
}

func suspend(suspended bool) func(*request, *none, none) (*reply[*realm.Team], error) {
	return func(r *request, _ *none, _ none) (*reply[*realm.Team], error) {
		slug, err := r.slug()
		if err != nil {
			return nil, err
		}
		return send(r.Suspend(r.ctx, slug, suspended))
	}
}

func listMembers(r *request, _ *none, _ none) (*reply[list[realm.Member]], error) {
	slug, err := r.slug()
	if err != nil {
		return nil, err
	}
	return sendList(r.Members(r.ctx, slug))
}

type memberInput struct {
	Email string      `json:"email" doc:"A new email keeps the member's keys"`
	Role  policy.Role `json:"role"  enum:"owner,admin,member,viewer"`
}

type memberParams struct {
	Member string `path:"member" doc:"The member's external id"`
	Force  string `query:"force" doc:"true lets a team lose its last owner"`
}

func putMember(r *request, params *memberParams, in memberInput) (*reply[*realm.Member], error) {
	slug, err := r.slug()
	if err != nil {
		return nil, err
	}
	settings := realm.MemberSettings{Email: in.Email, Role: in.Role, ExternalID: &params.Member, Force: params.Force == "true"}
	return send(r.SetMember(r.ctx, slug, settings))
}

func deleteMember(r *request, params *memberParams, _ none) (*none, error) {
	team, err := r.team()
	if err != nil {
		return gone(err)
	}
	member, err := r.member(team, params.Member)
	if err != nil {
		return gone(err)
	}
	return gone(r.RemoveMember(r.ctx, team.Slug, member.Email, params.Force == "true"))
}
