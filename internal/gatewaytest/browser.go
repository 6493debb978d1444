package gatewaytest

import (
	"html"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/signin"
)

// Browser visits one site with its own cookies, and follows no redirect.
type Browser struct {
	Client
	// Token is what the session's forms carry.
	Token string
}

// Browser returns one that is not signed in.
func (g *Gateway) Browser(origin string) *Browser {
	client := *g.HTTP
	client.Jar, _ = cookiejar.New(nil)
	return &Browser{Client: Client{T: g.t, HTTP: &client, Origin: origin}}
}

// Member adds a person to a team, which it creates if need be.
func (g *Gateway) Member(environment, team, email string, role policy.Role) {
	t, r := g.t, g.Realm(environment)
	t.Helper()
	if _, err := r.CreateTeam(t.Context(), team, realm.TeamSettings{}); !fault.Is(err, fault.Conflict) {
		require.NoError(t, err)
	}
	_, err := r.SetMember(t.Context(), team, realm.MemberSettings{Email: email, Role: role, Force: true})
	require.NoError(t, err)
}

// Link returns a member's one-time link to an endpoint's site.
func (g *Gateway) Link(environment, product, email string) string {
	g.t.Helper()
	endpoint, err := g.Config.Endpoint(environment, product)
	require.NoError(g.t, err)
	link, err := signin.Link(g.t.Context(), g.Realm(environment), endpoint, email, config.ConsolePath, time.Hour)
	require.NoError(g.t, err)
	return link
}

// SignIn returns the browser of ROLE@TEAM.example.com, who has that role in that team.
func (g *Gateway) SignIn(environment, product, team string, role policy.Role) *Browser {
	g.t.Helper()
	email := string(role) + "@" + team + ".example.com"
	g.Member(environment, team, email, role)
	link := g.Link(environment, product, email)
	origin, _, _ := strings.Cut(link, config.ConsolePath)
	b := g.Browser(origin)
	require.Equal(g.t, http.StatusSeeOther, b.Submit(link).Status)
	b.Token = b.Follow(config.ConsolePath).Find(`name="token" value="(.*?)"`)
	require.NotEmpty(g.t, b.Token)
	return b
}

func (b *Browser) resolve(address string) string {
	if strings.HasPrefix(address, "/") {
		return b.Origin + address
	}
	return address
}

// Get opens a path of the site, or a URL.
func (b *Browser) Get(address string, headers ...string) Response {
	b.T.Helper()
	return b.Do(http.MethodGet, b.resolve(address), nil, headers...)
}

// Follow is Get, through any redirects within the site.
func (b *Browser) Follow(address string) Response {
	b.T.Helper()
	response := b.Get(address)
	if next := response.Header.Get("Location"); strings.HasPrefix(next, "/") {
		return b.Follow(next)
	}
	return response
}

// Submit posts a form as the site's own page would. Fields are pairs of name and value.
func (b *Browser) Submit(address string, fields ...string) Response {
	b.T.Helper()
	form := Values(fields...)
	form.Set("token", b.Token)
	return b.PostForm(address, form, "Origin", b.Origin, "Sec-Fetch-Site", "same-origin")
}

// PostForm posts exactly this form.
func (b *Browser) PostForm(address string, form url.Values, headers ...string) Response {
	b.T.Helper()
	return b.Do(http.MethodPost, b.resolve(address), strings.NewReader(form.Encode()),
		append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
}

// Values makes parameters of pairs of name and value.
func Values(pairs ...string) url.Values {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		values.Add(pair[0], pair[1])
	}
	return values
}

// FindAll returns what a pattern's group matches in a page, as text.
func (r Response) FindAll(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(r.Body, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// Find returns the first of FindAll, or "".
func (r Response) Find(pattern string) string { return append(r.FindAll(pattern), "")[0] }

// Sent returns the parameters of the address that a response redirects to.
func (r Response) Sent() url.Values {
	_, query, _ := strings.Cut(r.Header.Get("Location"), "?")
	values, _ := url.ParseQuery(query)
	return values
}
