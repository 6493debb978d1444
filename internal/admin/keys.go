package admin

import (
	"cmp"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

const keyPage = 200

// teamAndCreator returns the path's team, and the email of its member with this external id, if one is given.
func (r *request) teamAndCreator(externalID string) (slug, email string, _ error) {
	team, err := r.team()
	if err != nil {
		return "", "", err
	}
	if externalID == "" {
		return team.Slug, "", nil
	}
	member, err := r.member(team, externalID)
	if err != nil {
		return "", "", err
	}
	return team.Slug, member.Email, nil
}

func listKeys(r *request, _ none) (keys list[realm.Credential], err error) {
	query := r.URL.Query()
	filter := realm.CredentialFilter{Product: query.Get("product"), Before: query.Get("before"), Limit: keyPage}
	if filter.Team, filter.Creator, err = r.teamAndCreator(query.Get("creator")); err != nil {
		return keys, err
	}
	return listOf(r.Credentials(r.ctx, filter))
}

type keyInput struct {
	Product    string             `json:"product"`
	Name       string             `json:"name,omitempty"`
	Creator    *string            `json:"creator,omitempty"    doc:"A member's external id. The key acts with their role; without one, with the role service"`
	Scopes     []string           `json:"scopes,omitempty"`
	AllScopes  bool               `json:"all_scopes,omitempty" doc:"Every scope that is not restricted"`
	Projects   []string           `json:"projects,omitempty"`
	Expires    *yamlfile.Duration `json:"expires,omitempty"    doc:"How long it works, such as 30d"`
	Enrollment bool               `json:"enrollment,omitempty"`
}

func createKey(r *request, in keyInput) (*realm.Issued, error) {
	endpoint, err := r.endpoint(in.Product)
	if err != nil {
		return nil, err
	}
	// An empty value is a caller's slip, and must not yield a stronger key.
	if in.Creator != nil && *in.Creator == "" || in.Expires != nil && *in.Expires == 0 {
		return nil, fault.New(fault.InvalidRequest, "creator and expires cannot be empty or zero; leave them out for none.")
	}
	spec := realm.KeySpec{Name: in.Name, Scopes: in.Scopes, AllScopes: in.AllScopes, Projects: in.Projects, Enrollment: in.Enrollment}
	if in.Expires != nil {
		spec.Lifetime = time.Duration(*in.Expires)
	}
	if spec.Team, spec.Creator, err = r.teamAndCreator(*cmp.Or(in.Creator, new(""))); err != nil {
		return nil, err
	}
	return r.CreateKey(r.ctx, endpoint, spec)
}

// key returns the id in the path, if the path's team owns that credential.
func (r *request) key() (id string, _ error) {
	team, err := r.team()
	if err != nil {
		return "", err
	}
	credential, err := r.Credential(r.ctx, r.PathValue("id"))
	if fault.Is(err, fault.NotFound) || err == nil && credential.TeamID != team.ID {
		return "", fault.New(fault.NotFound, "%s has no credential with this id", team.Slug)
	}
	return r.PathValue("id"), err
}

type rotationInput struct {
	Overlap yamlfile.Duration `json:"overlap,omitempty" doc:"How long the old secret keeps working, such as 1h. Default: not at all"`
}

func rotateKey(r *request, in rotationInput) (*realm.Issued, error) {
	id, err := r.key()
	if err != nil {
		return nil, err
	}
	return r.Rotate(r.ctx, id, realm.Rotation{Overlap: time.Duration(in.Overlap)})
}

// revokeKey reports an unknown id, so that a slip is not taken for a revocation.
func revokeKey(r *request, _ none) (none, error) {
	id, err := r.key()
	if err != nil {
		return none{}, err
	}
	return none{}, r.Revoke(r.ctx, id)
}
