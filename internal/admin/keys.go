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

type keyQuery struct {
	Product string `query:"product" doc:"Only this product's"`
	Creator string `query:"creator" doc:"Only those of the member with this external id"`
	Before  string `query:"before"  doc:"The id of the last item of the page before. A page has 200 items, newest first"`
}

func listKeys(r *request, query *keyQuery, _ none) (_ *reply[list[realm.Credential]], err error) {
	filter := realm.CredentialFilter{Product: query.Product, Before: query.Before, Limit: keyPage}
	if filter.Team, filter.Creator, err = r.teamAndCreator(query.Creator); err != nil {
		return nil, err
	}
	return sendList(r.Credentials(r.ctx, filter))
}

type keyInput struct {
	Product    string             `json:"product"`
	Name       string             `json:"name,omitempty"`
	Creator    *string            `json:"creator,omitempty"    doc:"A member's external id. It has their role, or else the role service"`
	Scopes     []string           `json:"scopes,omitempty"`
	AllScopes  bool               `json:"all_scopes,omitempty" doc:"Every scope that is not restricted"`
	Projects   []string           `json:"projects,omitempty"`
	Expires    *yamlfile.Duration `json:"expires,omitempty"    doc:"How long it works, such as 30d"`
	Enrollment bool               `json:"enrollment,omitempty"`
}

func createKey(r *request, _ *none, in keyInput) (*reply[*realm.Issued], error) {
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
	return send(r.CreateKey(r.ctx, endpoint, spec))
}

type idPath struct {
	ID string `path:"id"`
}

// checkKey refuses a credential that the path's team does not own.
func (r *request) checkKey(id string) error {
	team, err := r.team()
	if err != nil {
		return err
	}
	credential, err := r.Credential(r.ctx, id)
	if fault.Is(err, fault.NotFound) || err == nil && credential.TeamID != team.ID {
		return fault.New(fault.NotFound, "%s has no credential with this id", team.Slug)
	}
	return err
}

type rotationInput struct {
	Overlap yamlfile.Duration `json:"overlap,omitempty" doc:"How long the old secret keeps working, such as 1h. Default: not at all"`
}

func rotateKey(r *request, path *idPath, in rotationInput) (*reply[*realm.Issued], error) {
	if err := r.checkKey(path.ID); err != nil {
		return nil, err
	}
	return send(r.Rotate(r.ctx, path.ID, realm.Rotation{Overlap: time.Duration(in.Overlap)}))
}

// revokeKey reports an unknown id, so that a slip is not taken for a revocation.
func revokeKey(r *request, path *idPath, _ none) (*none, error) {
	if err := r.checkKey(path.ID); err != nil {
		return nil, err
	}
	return nil, r.Revoke(r.ctx, path.ID)
}
