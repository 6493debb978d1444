package oauth

import (
	"embed"
	"net/url"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/grant"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/signin"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

var (
	//go:embed pages
	files embed.FS
	pages = web.ParsePages(files)
)

// consentPage asks first where the client may act, if there is a choice, and then what it may do.
type consentPage struct {
	*authorization
	TeamEndpoints []web.TeamEndpoint
	ScopeForm     *web.ScopeForm
}

// At returns the address of the page for one place.
func (p consentPage) At(place web.TeamEndpoint) string {
	return p.Here() + "&" + url.Values{"team": {place.Team.Slug}, "product": {place.Endpoint.Plugin.Name}}.Encode()
}

func (s *Server) consent(a *authorization) (err error) {
	if a.Posted() && a.Form.Get("decision") != "approve" {
		return a.Redirect(a.refusal(refuse("access_denied", "The person did not approve.")))
	}
	// With form-action, Chromium would silently block the redirect to the client.
	a.Fiber.Set(fiber.HeaderContentSecurityPolicy, web.ContentPolicy)
	page := consentPage{authorization: a, TeamEndpoints: web.TeamEndpoints(a.Person, a.endpoints)}
	chosen := slices.IndexFunc(page.TeamEndpoints, func(place web.TeamEndpoint) bool {
		return place.Team.Slug == a.Query.Get("team") && place.Endpoint.Plugin.Name == a.Query.Get("product")
	})
	switch {
	case len(page.TeamEndpoints) == 0:
		return signin.NoTeam(a.Request, a.Person.Email, a.Here())
	case chosen < 0 && a.Posted():
		return web.ErrNoPage
	case chosen < 0 && len(page.TeamEndpoints) > 1:
		return pages.Render(a.Request, "choose", "Where should it connect?", page)
	}
	if page.ScopeForm, err = a.ScopeForm(page.TeamEndpoints[max(chosen, 0)], plugin.OAuth); err != nil {
		return err
	}
	page.ScopeForm.Scopes = asked(page.ScopeForm, a.Query.Get("scope"))
	if !a.Posted() {
		page.ScopeForm.Chosen = page.ScopeForm.Scopes
	} else if err := s.approve(a, page.ScopeForm); !a.Mistake(err) {
		return err
	}
	page.ScopeForm.ListProjects(a.Request)
	return pages.Render(a.Request, "consent", "Connect to "+page.ScopeForm.Endpoint.Plugin.Title, page)
}

// asked narrows an offer to the scopes that the client names. Names that the
// product does not offer are dropped, and naming none asks for all.
func asked(scopeForm *web.ScopeForm, scope string) []string {
	named, open := strings.Fields(strings.ReplaceAll(scope, ",", " ")), scopeForm.Endpoint.Plugin.OpenScopes()
	if !slices.ContainsFunc(named, func(name string) bool { return slices.Contains(open, name) }) {
		return scopeForm.Scopes
	}
	return slices.DeleteFunc(scopeForm.Scopes, func(name string) bool { return !slices.Contains(named, name) })
}

func (s *Server) approve(a *authorization, scopeForm *web.ScopeForm) (err error) {
	approval := grant.Approval{
		Connection: grant.Connection{ClientID: a.Client.ID, RedirectURI: a.returnTo, Challenge: a.Query.Get("code_challenge")},
		Membership: scopeForm.Membership, Name: "mcp/" + a.Client.Name,
	}
	if approval.Scopes, approval.Projects, err = scopeForm.Accept(a.Request); err != nil {
		return err
	}
	code, err := grant.In(a.Realm(door)).Approve(a.Ctx, scopeForm.Endpoint.Endpoint, approval)
	if err != nil {
		return err
	}
	if err := s.clients(a.Request).Where("id = ?", a.Client.ID).Update("approved_at", store.Now()).Error; err != nil {
		return err
	}
	return a.Redirect(a.answer(url.Values{"code": {code}}))
}
