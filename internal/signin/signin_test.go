package signin_test

import (
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

const (
	site  = "https://live.test"
	email = "member@acme.example.com"
)

func sees(b *gatewaytest.Browser, team string) bool {
	return b.Get("/console/"+team+"/notes/keys").Status == http.StatusOK
}

func TestALinkWorksOnce(t *testing.T) {
	g := gatewaytest.New(t).StartSites("")
	g.Member("live", "acme", email, policy.Member)
	link, b := g.Link("live", "notes", " Member@ACME.example.com"), g.Browser(site)
	for _, headers := range [][]string{nil, {"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "none", "Sec-Purpose", "prefetch"}} {
		assert.Contains(t, b.Get(link, headers...).Body, email, "it only asks")
	}
	assert.Equal(t, http.StatusForbidden, b.PostForm(link, nil, "Origin", "https://other.test").Status)
	require.False(t, sees(b, "acme"))
	assert.Regexp(t, `^__Host-.*; path=/; HttpOnly; secure; SameSite=Lax$`, b.Get(link, "Sec-Fetch-Site", "none").Header.Get("Set-Cookie"))
	assert.True(t, sees(b, "acme"))
	assert.Contains(t, g.Browser(site).Submit(link).Body, "no longer works")

	link = g.Link("live", "notes", email)
	var racers sync.WaitGroup
	var admitted atomic.Int64
	for range 10 {
		racers.Go(func() {
			if g.Browser(site).Submit(link).Status == http.StatusSeeOther {
				admitted.Add(1)
			}
		})
	}
	racers.Wait()
	assert.EqualValues(t, 1, admitted.Load())

	link = g.Link("live", "notes", email)
	require.NoError(t, g.DB.Exec("UPDATE sign_ins SET expires_at = ?", store.Now()).Error)
	assert.Equal(t, http.StatusForbidden, g.Browser(site).Submit(link).Status)
	assert.False(t, sees(b, "acme"))
	for range 55 {
		g.Link("live", "notes", email)
	}
	var rows int64
	require.NoError(t, g.DB.Table("sign_ins").Count(&rows).Error)
	assert.EqualValues(t, 50, rows, "those that have expired or are too many are gone")
}

func cookie(b *gatewaytest.Browser) *http.Cookie {
	origin, _ := url.Parse(b.Origin)
	return b.HTTP.Jar.Cookies(origin)[0]
}

func TestASignInHoldsOnlyWhereItWasMade(t *testing.T) {
	g := gatewaytest.New(t).StartSites("")
	live, trial := g.SignIn("live", "notes", "acme", policy.Member), g.SignIn("trial", "notes", "acme", policy.Member)
	with := func(b *gatewaytest.Browser, value string) int {
		return g.Browser(b.Origin).Get("/console/acme/notes/keys", "Cookie", cookie(b).Name+"="+value).Status
	}
	link := g.Link("live", "notes", email)
	_, secret, _ := strings.Cut(link, "=")
	assert.Equal(t, []int{200, 303, 303}, []int{with(live, cookie(live).Value), with(trial, cookie(live).Value), with(live, secret)})
	assert.Equal(t, http.StatusForbidden, trial.Submit(strings.Replace(link, "live.test", "trial.test", 1)).Status)

	kept := cookie(live)
	live.Submit("/console/sign-out")
	assert.Equal(t, http.StatusSeeOther, live.Get("/console/acme/notes/keys", "Cookie", kept.String()).Status)
}

func TestRemovingAMemberEndsTheirSignInsForGood(t *testing.T) {
	g := gatewaytest.New(t).StartSites("")
	b, link, live := g.SignIn("live", "notes", "acme", policy.Member), g.Link("live", "notes", email), g.Realm("live")
	rejoin := func(team string) {
		require.NoError(t, live.RemoveMember(t.Context(), team, email, false))
		g.Member("live", team, email, policy.Member)
	}
	g.Member("live", "second", email, policy.Member)
	require.True(t, sees(b, "second"), "a session takes in a new team")
	rejoin("second")
	assert.Equal(t, []bool{true, false}, []bool{sees(b, "acme"), sees(b, "second")})
	rejoin("acme")
	assert.Equal(t, []bool{false, false}, []bool{sees(b, "acme"), sees(b, "second")})
	assert.Equal(t, http.StatusForbidden, b.Submit(link).Status)

	b = g.SignIn("live", "notes", "acme", policy.Member)
	for _, address := range []string{email, "renamed@example.com"} {
		_, err := live.SetMember(t.Context(), "acme", realm.MemberSettings{Email: address, Role: policy.Member, ExternalID: new("u1")})
		require.NoError(t, err)
	}
	g.Member("live", "acme", email, policy.Owner)
	assert.False(t, sees(b, "acme"), "it is neither the renamed member's nor the newcomer's")
}

func TestSignInLeadsOnlyToTheSitesOwnPages(t *testing.T) {
	b := gatewaytest.New(t).StartSites("").SignIn("live", "notes", "acme", policy.Member)
	leads := func(next string) string {
		return b.Get("/console/sign-in?next=" + url.QueryEscape(next)).Header.Get("Location")
	}
	assert.Equal(t, "/oauth/authorize?state=a+b%26", leads("/oauth/authorize?state=a+b%26"))
	for _, next := range []string{
		"https://other.test", "//other.test", `/\other.test`, "/console/../out",
		"/console/%2e%2e/out", "/console?a\r\nb", "/console/sign-in",
	} {
		assert.Equal(t, "/console", leads(next), next)
	}
}

func TestAWaitingSignInPageCarriesOnOnceALinkIsOpened(t *testing.T) {
	g := gatewaytest.New(t).StartSites("")
	g.Member("live", "acme", email, policy.Member)
	b, waiting := g.Browser(site), "/console/sign-in?waiting=1&next=/console/usage"
	assert.Equal(t, http.StatusOK, b.Get(waiting).Status)
	b.Submit(g.Link("live", "notes", email))
	assert.Equal(t, "/console/usage", b.Get(waiting).Header.Get("Location"))
}

func TestSignInRoutesAreLimited(t *testing.T) {
	b := gatewaytest.New(t).StartSites("").Browser(site)
	for range 60 {
		require.Equal(t, http.StatusForbidden, b.Get("/console/sign-in/link?secret=guess").Status)
	}
	for _, path := range []string{"link", "start", "callback"} {
		assert.Equal(t, http.StatusTooManyRequests, b.Get("/console/sign-in/"+path).Status)
	}
}

func TestAbandonedAttemptsDoNotPileUp(t *testing.T) {
	g := gatewaytest.New(t).StartSites(`sign_in: {login_url: "https://app.test/login", login_secret: ` + strings.Repeat("s", 32) + `}`)
	b := g.Browser(site)
	origin, _ := url.Parse(site)
	for range 10 {
		require.Equal(t, http.StatusSeeOther, b.Get(begin+"?q="+strings.Repeat("x", 3700)).Status)
		require.Len(t, b.HTTP.Jar.Cookies(origin), 1)
	}
	for range 10 {
		b.Get(begin)
	}
	assert.Len(t, b.HTTP.Jar.Cookies(origin), 10, "the long one has made room for the short ones")
}
