package console

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

var (
	errNoCredential  = fault.New(fault.NotFound, "You have no such credential here.")
	errViewerEnrolls = fault.New(fault.Forbidden, "A viewer cannot have an enrollment secret.")
)

// search finds credentials among those that the member may see: the team's for
// an admin or owner, and otherwise their own.
func (v *visit) search(search realm.CredentialSearch, limit int) ([]realm.Credential, error) {
	search.TeamID, search.Product = v.Team.ID, v.Endpoint.Plugin.Name
	if !v.Manages() {
		search.CreatorID = v.ID
	}
	return v.realm.SearchCredentials(v.r.Ctx, search, limit)
}

func (v *visit) credential(id string) (*realm.Credential, error) {
	found, err := v.search(realm.CredentialSearch{IDs: []string{id}, Ended: true}, 1)
	if err != nil || len(found) == 0 {
		return nil, cmp.Or[error](err, errNoCredential)
	}
	return &found[0], nil
}

// Holds reports whether the member may rotate a credential that they can see.
// Another person's acts in that person's name and role, so it can only be revoked.
func (v *visit) Holds(credential realm.Credential) bool {
	return credential.CreatorID == nil || *credential.CreatorID == v.ID
}

func (v *visit) keys() error   { return v.list("keys", plugin.Key, plugin.Enrollment) }
func (v *visit) agents() error { return v.list("agents", plugin.OAuth, plugin.Agent) }

func (v *visit) list(name string, kinds ...plugin.Kind) (err error) {
	page := struct {
		*visit
		Rows     []realm.Credential
		Next     string
		Filtered bool
	}{visit: v}
	query := v.r.Query
	search := realm.CredentialSearch{Kinds: kinds, Text: query.Get("q"), Ended: query.Has("ended"), Before: query.Get("before")}
	if page.Rows, err = v.search(search, pageSize+1); err != nil {
		return err
	}
	page.Filtered = search.Text+search.Before != ""
	if len(page.Rows) > pageSize {
		page.Rows, page.Next = page.Rows[:pageSize], page.Rows[pageSize-1].ID
	}
	return v.render(name, v.Section.Title, page)
}

func (v *visit) revoke() error {
	credential, err := v.credential(v.r.Form.Get("id"))
	if err != nil {
		return err
	}
	return v.done("revoked", v.realm.Revoke(v.r.Ctx, credential.ID))
}

func (v *visit) changeKey() error {
	if v.r.Form.Get("action") == "revoke" {
		return v.revoke()
	}
	credential, err := v.credential(v.r.Form.Get("id"))
	switch {
	case err != nil:
		return err
	case !v.Holds(*credential):
		return fault.New(fault.Forbidden, "Only its creator can rotate this key, since it acts in their name. You can revoke it.")
	case credential.Kind == plugin.Enrollment && v.Role == policy.Viewer:
		return errViewerEnrolls
	}
	overlap, err := v.duration("overlap")
	if err := cmp.Or(v.Suspension(), err); err != nil {
		return err
	}
	return v.showSecret(v.realm.Rotate(v.r.Ctx, credential.ID, realm.Rotation{Overlap: overlap}))
}

// duration reads a field such as 30d. An empty one is zero.
func (v *visit) duration(field string) (time.Duration, error) {
	var length yamlfile.Duration
	if err := length.UnmarshalText([]byte(cmp.Or(v.r.Form.Get(field), "0"))); err != nil {
		return 0, web.Invalid(field, "%s", err)
	}
	return time.Duration(length), nil
}

func (v *visit) keyForm() error {
	scopeForm, err := v.r.ScopeForm(v.TeamEndpoint, plugin.Key)
	if err != nil {
		return err
	}
	scopeForm.ListProjects(v.r)
	return v.render("new-key", "New key", struct {
		*visit
		ScopeForm *web.ScopeForm
		Enrolls   bool
	}{v, scopeForm, v.Endpoint.Plugin.Prefix(plugin.Enrollment) != "" && v.Role != policy.Viewer})
}

func (v *visit) createKey() error {
	form := v.r.Form
	spec := realm.KeySpec{
		Team: v.Team.Slug, Creator: v.Email, Name: form.Get("name"), Enrollment: plugin.Kind(form.Get("kind")) == plugin.Enrollment,
	}
	if spec.Enrollment && v.Role == policy.Viewer {
		return errViewerEnrolls
	}
	if strings.TrimSpace(spec.Name) == "" {
		return web.Invalid("name", "Give the key a name, so that you know it later.")
	}
	scopeForm, err := v.r.ScopeForm(v.TeamEndpoint, plugin.Key)
	if err != nil {
		return err
	}
	if spec.Scopes, spec.Projects, err = scopeForm.Accept(v.r); err != nil {
		return err
	}
	if spec.Lifetime, err = v.duration("expires"); err != nil {
		return err
	}
	return v.showSecret(v.realm.CreateKey(v.r.Ctx, v.Endpoint.Endpoint, spec))
}

// showSecret is the one page that ever holds a secret, so it cannot be a redirect.
func (v *visit) showSecret(issued *realm.Issued, err error) error {
	if err != nil {
		return err
	}
	return v.render("secret", "Copy your secret", struct {
		*visit
		Issued *realm.Issued
	}{v, issued})
}

// choices returns the newest live credentials for a form's list, and the one that it already names.
func (v *visit) choices(search realm.CredentialSearch, named string) ([]realm.Credential, error) {
	found, err := v.search(search, pageSize)
	if err != nil || named == "" || slices.ContainsFunc(found, func(c realm.Credential) bool { return c.ID == named }) {
		return found, err
	}
	own, err := v.search(realm.CredentialSearch{IDs: []string{named}}, 1)
	return append(own, found...), err
}
