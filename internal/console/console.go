// Package console owns the web pages on which a team runs its own keys, agents,
// members and rules. Every page is about one product for one team, and lives at
// /console/TEAM/PRODUCT/PAGE.
package console

import (
	"cmp"
	"embed"
	"maps"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/session"
	"github.com/gatehouse-mcp/gatehouse/internal/signin"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

// pageSize is how many rows a list shows at once.
const pageSize = 50

var (
	//go:embed pages
	files embed.FS
	pages = web.ParsePages(files)
)

// section is one entry of the navigation.
type section struct {
	Name, Title string
	// Managers keeps the section to admins and owners.
	Managers bool
}

var sections = []section{
	{"keys", "Keys", false},
	{"agents", "Agents", false},
	{"connect", "Connect", false},
	{"tools", "Tools", false},
	{"usage", "Usage", false},
	{"audit", "Audit", false},
	{"members", "Members", true},
	{"policy", "Policy", true},
}

// route is a page, and what posting to it does. After a mistake the page is
// shown again, with the problem beside its field.
type route struct{ show, post func(*visit) error }

var routes = map[string]route{
	"keys":           {(*visit).keys, (*visit).changeKey},
	"keys/new":       {(*visit).keyForm, (*visit).createKey},
	"agents":         {(*visit).agents, (*visit).revoke},
	"connect":        {(*visit).connect, nil},
	"tools":          {(*visit).tools, nil},
	"tools/try":      {(*visit).tool, (*visit).tool},
	"usage":          {(*visit).usage, nil},
	"audit":          {(*visit).audit, nil},
	"members":        {(*visit).members, (*visit).changeMember},
	"policy":         {(*visit).policy, (*visit).changeRule},
	"policy/explain": {(*visit).explain, (*visit).explain},
}

// confirmations are what a page says after a change. The URL carries only the key.
var confirmations = map[string]string{
	"revoked": "Revoked. It has stopped working.", "saved": "The member is saved.",
	"removed": "The member is removed, and their credentials are revoked.",
	"denied":  "The rule is in force.", "lifted": "The rule is removed.", "reviewed": "The rule is reviewed, and the new tools are open.",
}

// New returns the handler of all the paths under a site's /console.
func New(site *web.Site, authenticator *signin.Authenticator) fiber.Handler {
	open, turns := authenticator.Pages(), newTurns(site.Gateway.Shares.Pacer)
	return site.Page(func(r *web.Request) error {
		if handle := open[r.Path]; handle != nil {
			return handle(r)
		} else if strings.HasPrefix(r.Path, web.AssetPath) {
			return web.Asset(r)
		}
		if err := authenticator.Identify(r); err != nil {
			return err
		}
		if r.Person == nil {
			return signin.Ask(r, strings.TrimSuffix(r.Path+"?"+r.Query.Encode(), "?"))
		}
		return serve(r, turns)
	})
}

// visit is a member's request for one page. Its place comes from their
// memberships, never from the URL alone, and every query is made for that place.
type visit struct {
	r *web.Request
	web.TeamEndpoint
	TeamEndpoints []web.TeamEndpoint
	Section       section
	realm         realm.Realm
}

func serve(r *web.Request, turns turns) error {
	v := &visit{r: r, TeamEndpoints: web.TeamEndpoints(r.Person, r.Site.Endpoints), realm: r.Realm("console")}
	if len(v.TeamEndpoints) == 0 {
		return signin.NoTeam(r, r.Person.Email, config.ConsolePath)
	}
	find := func(wanted func(web.TeamEndpoint) bool) int { return slices.IndexFunc(v.TeamEndpoints, wanted) }
	rest := strings.TrimPrefix(strings.TrimPrefix(r.Path, config.ConsolePath), "/")
	if _, short := routes[rest]; short || rest == "" {
		first := max(find(func(p web.TeamEndpoint) bool { return p.Endpoint.Plugin.Name == r.Query.Get("product") }), 0)
		return r.Redirect(v.At(v.TeamEndpoints[first]) + cmp.Or(rest, sections[0].Name))
	}
	here := find(func(p web.TeamEndpoint) bool { return strings.HasPrefix(r.Path, v.At(p)) })
	if here < 0 {
		return web.ErrNoPage
	}
	v.TeamEndpoint = v.TeamEndpoints[here]
	if err := session.In(v.realm).OpenTeam(r.Ctx, r.Token, v.Membership); err != nil {
		return err
	}
	v.realm = v.realm.Pin(&v.Team, &v.Member)
	name := strings.TrimPrefix(r.Path, v.At(v.TeamEndpoint))
	page, known := routes[name]
	if !known || r.Posted() && page.post == nil {
		return web.ErrNoPage
	}
	v.Section = sections[slices.IndexFunc(sections, func(s section) bool { return strings.HasPrefix(name, s.Name) })]
	if v.Section.Managers && !v.Manages() {
		return fault.New(fault.Forbidden, "%s is for the admins and owners of %s.", v.Section.Title, v.Team.Slug)
	}
	return v.inTurn(turns, name == "tools/try" || name == "keys/new", func() error {
		if r.Posted() {
			if err := page.post(v); !r.Mistake(err) {
				return err
			}
		}
		return page.show(v)
	})
}

// At returns the path under which a place's pages are.
func (*visit) At(place web.TeamEndpoint) string {
	return config.ConsolePath + "/" + place.Team.Slug + "/" + place.Endpoint.Plugin.Name + "/"
}

// Base is At for the visit's own place.
func (v *visit) Base() string { return v.At(v.TeamEndpoint) }

// Sections returns those that the member may open.
func (v *visit) Sections() []section {
	return slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return s.Managers && !v.Manages() })
}

// Confirmation says what the last change did, or is empty.
func (v *visit) Confirmation() string { return confirmations[v.r.Query.Get("done")] }

// With returns the page's own address with one parameter changed.
func (v *visit) With(name, value string) string {
	query := maps.Clone(v.r.Query)
	query.Del("done")
	query.Set(name, value)
	if value == "" {
		query.Del(name)
	}
	return strings.TrimSuffix(v.r.Path+"?"+query.Encode(), "?")
}

// done ends a change. It then holds for the member's very next call.
func (v *visit) done(confirmation string, err error) error {
	if err != nil {
		return err
	}
	return v.r.Redirect(v.With("done", confirmation))
}

func (v *visit) render(name, title string, page any) error {
	return pages.Render(v.r, name, title, page)
}
