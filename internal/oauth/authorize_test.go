package oauth_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

// An independent client finds its way from the first 401, with OAuth on the
// endpoint's own origin and on another.
func TestDiscoveryLeadsToTokens(t *testing.T) {
	for login, origin := range map[string]string{"": issuer, `auth_url: "https://Auth.test/"`: "https://auth.test"} {
		a := start(t, login)
		challenge := a.caller(notesURL, gatewaytest.Response{}).Post("{}").Header.Get("WWW-Authenticate")
		resource := a.own.Get(strings.Split(challenge, `"`)[1])
		assert.Equal(t, notesURL, resource.Text("resource"))
		assert.JSONEq(t, `["notes:read","notes:write"]`, resource.Text("scopes_supported"))
		require.Equal(t, origin, resource.Text("authorization_servers.0"))
		server := a.own.Get(origin + "/.well-known/oauth-authorization-server")
		assert.Equal(t, origin, server.Text("issuer"))
		assert.Equal(t, "*", server.Header.Get("Access-Control-Allow-Origin"))
		assert.JSONEq(t, `["S256"]`, server.Text("code_challenge_methods_supported"))
		for field, path := range map[string]string{
			"registration": "register", "authorization": "authorize", "token": "token", "revocation": "revoke",
		} {
			assert.Equal(t, origin+"/oauth/"+path, server.Text(field+"_endpoint"))
		}
		assert.Equal(t, origin != issuer, a.own.Get(issuer+"/console").Status == http.StatusNotFound, "auth_url moves the console")

		ctx := context.WithValue(t.Context(), oauth2.HTTPClient, a.HTTP)
		client := oauth2.Config{
			ClientID: a.id, RedirectURL: callback, Endpoint: oauth2.Endpoint{
				AuthURL: server.Text("authorization_endpoint"), TokenURL: server.Text("token_endpoint"),
			},
		}
		answer := a.approve(client.AuthCodeURL("s", oauth2.S256ChallengeOption(a.verifier),
			oauth2.SetAuthURLParam("resource", notesURL))).Sent()
		assert.Equal(t, origin, answer.Get("iss"))
		first, err := client.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(a.verifier))
		require.NoError(t, err)
		assert.WithinDuration(t, time.Now().Add(time.Hour), first.Expiry, time.Minute)
		second, err := client.TokenSource(ctx, &oauth2.Token{RefreshToken: first.RefreshToken}).Token()
		require.NoError(t, err)
		assert.Contains(t, a.caller(notesURL, gatewaytest.Response{}).With(second.AccessToken).Tools(), "create_note")

		connections, err := a.Realm("live").Credentials(t.Context(), realm.CredentialFilter{})
		require.NoError(t, err)
		require.Len(t, connections, 1)
		assert.Equal(t, []string{"mcp/Editor", "member@acme.example.com"}, []string{connections[0].Name, connections[0].Creator})
	}
}

func TestBadRequestsAreAnsweredAtTheClientsOwnAddress(t *testing.T) {
	a := start(t, "")
	for code, changes := range map[string][][]string{
		"invalid_request": {
			{"code_challenge", ""},
			{"code_challenge_method", "plain"},
			{"code_challenge_method", ""},
			{"code_challenge", "short"},
			{"scope", strings.Repeat("x", 4000)},
		},
		"unsupported_response_type": {{"response_type", "token"}},
		"invalid_target": {
			{"resource", "https://trial.test/notes/mcp"},
			{"resource", notesURL + "x"},
			{"resource", "http://live.test/notes/mcp"},
			{"resource", "notes"},
		},
	} {
		for _, change := range changes {
			answer := a.own.Get(a.request(change...))
			assert.Equal(t, http.StatusSeeOther, answer.Status)
			assert.Equal(t, []string{code, issuer, "a b&c", ""}, []string{
				answer.Sent().Get("error"), answer.Sent().Get("iss"), answer.Sent().Get("state"), answer.Sent().Get("code"),
			}, change)
		}
	}
	denied := a.person.Submit(a.request(), "decision", "deny").Sent()
	assert.Equal(t, []string{"access_denied", issuer}, []string{denied.Get("error"), denied.Get("iss")})
	assert.NotContains(t, a.approve(a.request("state", "")).Sent(), "state")
}

func TestRedirects(t *testing.T) {
	a := start(t, "")
	for _, uri := range []string{
		"javascript:alert(1)", "JavaScript://x/%0aalert(1)", "data:text/html,x",
		"file:///tmp/x", "http://app.test/cb", "http://localhost.app.test/cb",
		"http://localhost@app.test/", `https://app.test\@other.test/`,
		"https://app.test/cb#x", "/cb", "https:///cb", " https://app.test/cb",
	} {
		assert.Equal(t, "invalid_redirect_uri", a.register("x", uri).Text("error"), uri)
	}
	a.id = a.register("x", "http://localhost/cb", "http://127.0.0.1:1/cb", "http://[::1]:1/cb",
		"cursor://editor/cb", "com.example.app:/cb", "https://app.test/cb?tenant=1").Text("client_id")
	for _, uri := range []string{
		"http://localhost:5000/cb", "http://127.0.0.1/cb", "http://[::1]:2/cb",
		"cursor://editor/cb", "com.example.app:/cb", "https://app.test/cb?tenant=1",
	} {
		answer := a.approve(a.request("redirect_uri", uri))
		assert.True(t, strings.HasPrefix(answer.Header.Get("Location"), uri), uri)
		assert.Equal(t, http.StatusOK, a.exchange(answer.Sent().Get("code"), "redirect_uri", uri).Status)
	}
	for _, request := range []string{
		a.request("redirect_uri", "http://localhost:5000/cb/"), a.request("redirect_uri", "https://app.test:8443/cb?tenant=1"),
		a.request("redirect_uri", "https://app.test/cb"), a.request("redirect_uri", "cursor://other/cb"), a.request("redirect_uri", ""),
		a.request("client_id", "unknown"),
		a.request("redirect_uri", "http://localhost/cb") + "&redirect_uri=https://other.test/", a.request("client_id", "a\x00"),
	} {
		answer := a.person.Get(request)
		assert.Equal(t, http.StatusBadRequest, answer.Status, request)
		assert.Empty(t, answer.Header.Get("Location"))
	}
	a.id = a.register("x", "https://app.test/cb", "x-safari-https://app.test/cb", "editor://localhost/cb").Text("client_id")
	for _, uri := range []string{"https://app.test/cb", "x-safari-https://app.test/cb", "editor://localhost/cb"} {
		for _, b := range []*gatewaytest.Browser{a.own, a.person} {
			answer := b.Get(a.request("redirect_uri", uri, "response_type", "token"))
			assert.Empty(t, answer.Header.Get("Location"), "nobody is sent there unasked")
			assert.Contains(t, answer.Body, `href="`+uri+"?error=unsupported_response_type")
		}
		assert.Equal(t, "access_denied", a.person.Submit(a.request("redirect_uri", uri), "decision", "deny").Sent().Get("error"))
	}
	consent := a.person.Get(a.request("redirect_uri", "editor://localhost/cb")).Body
	assert.Contains(t, consent, "an app that handles <code>editor:</code>")
	assert.NotContains(t, consent, "on this device")
}

func TestResourceBindsTheTokenToOneEndpoint(t *testing.T) {
	a := start(t, "")
	for _, spelling := range []string{notesURL + "/", "HTTPS://LIVE.test:443/notes/mcp", issuer + "/notes", notesURL + "?x=1"} {
		assert.True(t, a.works(a.connect("resource", spelling)), spelling)
	}
	for _, vague := range []string{"", issuer, issuer + "/"} {
		assert.Len(t, a.person.Get(a.request("resource", vague)).FindAll(`<a href="(/oauth/authorize.*?)"`), 2, "the person picks")
	}
	shop := a.connect("resource", "", "team", "acme", "product", "shop")
	a.caller(shopURL, shop).Must("list_notes", "{}")
	assert.False(t, a.works(shop))
	assert.Equal(t, http.StatusNotFound,
		a.person.Submit(a.request("team", "acme", "product", "shop"), "decision", "approve", "scope", "orders:read").Status)

	notes := a.connect()
	assert.Equal(t, http.StatusUnauthorized, a.caller(shopURL, notes).Post("{}").Status)
	assert.Equal(t, http.StatusUnauthorized, a.caller("https://trial.test/notes/mcp", notes).Post("{}").Status)
	assert.Equal(t, "wrong_token_type", a.caller(notesURL, notes).REST("GET", "/api/notes", "").Code())
	assert.Equal(t, "invalid_target", a.refresh(notes, "resource", shopURL).Text("error"))
	assert.Equal(t, "invalid_target", a.exchange(a.code(), "resource", "https://other.test/mcp").Text("error"))

	trial := *a
	trial.own = a.Browser("https://trial.test")
	assert.Equal(t, "invalid_grant", trial.refresh(notes).Text("error"))
	assert.Equal(t, "invalid_grant", trial.exchange(a.code()).Text("error"))
	assert.Equal(t, http.StatusBadRequest, trial.own.Get(a.request("resource", "")).Status, "the client is unknown there")
	assert.True(t, a.works(a.refresh(notes)), "none of this has spent it")
}

func TestScopesAreNoMoreThanAskedAndAllowed(t *testing.T) {
	a := start(t, "")
	for asked, granted := range map[string]string{
		"": "notes:read notes:write", "openid offline_access": "notes:read notes:write", "notes:read profile": "notes:read",
	} {
		assert.Equal(t, granted, a.connect("scope", asked).Text("scope"))
	}
	here := a.request("team", "acme", "product", "notes")
	assert.Contains(t, a.person.Submit(here, "decision", "approve").Body, "Choose at least one scope.")
	fewer := a.exchange(a.person.Submit(here, "decision", "approve", "scope", "notes:read").Sent().Get("code"))
	assert.Equal(t, "notes:read", a.refresh(fewer, "scope", "notes:read notes:write").Text("scope"))
	assert.NotContains(t, a.caller(notesURL, fewer).Tools(), "create_note")

	a.Member("live", "rival", "owner@rival.example.com", policy.Owner)
	assert.Equal(t, http.StatusNotFound,
		a.person.Submit(a.request("team", "rival", "product", "notes"), "decision", "approve", "scope", "notes:read").Status)

	a.person = a.SignIn("live", "notes", "acme", policy.Owner)
	assert.Equal(t, http.StatusForbidden, a.approve(a.request("resource", shopURL), "scope", "orders:refund").Status, "it is restricted")
	assert.Equal(t, []string{"p1", "p2"}, a.person.Get(a.request("resource", shopURL)).FindAll(`name="project" value="(.*?)"`))
	limited := a.exchange(a.approve(a.request("resource", shopURL), "project", "p2").Sent().Get("code"))
	principal, err := a.Realm("live").Principal(t.Context(), "shop", realm.Ref{Hash: realm.HashOf([]byte(limited.Text("access_token")))})
	require.NoError(t, err)
	assert.Equal(t, []string{"p2"}, principal.Credential.Projects)

	a.person = a.SignIn("live", "notes", "acme", policy.Viewer)
	assert.Equal(t, "orders:read", a.connect("resource", shopURL).Text("scope"))
	assert.Equal(t, http.StatusForbidden, a.approve(a.request("resource", shopURL), "scope", "orders:write").Status)
}

func TestASuspendedTeamCannotConsent(t *testing.T) {
	a := start(t, "")
	tokens := a.connect()
	suspend := func(suspended bool) {
		_, err := a.Realm("live").Suspend(t.Context(), "acme", suspended)
		require.NoError(t, err)
	}
	suspend(true)
	refusal := a.approve(a.request())
	assert.Equal(t, http.StatusForbidden, refusal.Status)
	assert.Contains(t, refusal.Body, "acme is suspended")
	assert.Equal(t, "temporarily_unavailable", a.refresh(tokens).Text("error"))
	assert.False(t, a.works(tokens))
	suspend(false)
	gatewaytest.Within(t, "the connection to work again", func() bool { return a.works(tokens) })
	assert.True(t, a.works(a.refresh(tokens)), "the refusal did not spend the token")
}

func TestLoopbackMetadataNamesTheURLThatWasAsked(t *testing.T) {
	b := gatewaytest.StartNotes(t, gatewaytest.Echo, "").Browser("")
	for _, origin := range []string{"http://localhost", "http://127.0.0.1"} {
		assert.Equal(t, origin+"/mcp", b.Get(origin+"/.well-known/oauth-protected-resource/mcp").Text("resource"))
	}
}

func TestConsentPage(t *testing.T) {
	a := start(t, "")
	a.id = a.register("<script>alert(1)</script>\u202e\n", callback).Text("client_id")
	page := a.person.Get(a.request())
	assert.Equal(t, "<script>alert(1)</script>", page.Find(`<bdi>(.*?)</bdi>`))
	assert.NotContains(t, page.Body, "<script>alert")
	assert.Contains(t, page.Body, "unverified name")
	assert.Contains(t, page.Body, "<b>127.0.0.1:7777</b>")
	assert.Equal(t, "DENY", page.Header.Get("X-Frame-Options"))
	assert.Contains(t, page.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
	assert.NotContains(t, page.Header.Get("Content-Security-Policy"), "form-action")

	form := gatewaytest.Values("decision", "approve", "scope", "notes:read")
	assert.Equal(t, http.StatusForbidden, a.person.PostForm(page.Find(consentAction), form).Status, "it has no token")
	form.Set("token", a.person.Token)
	assert.Equal(t, http.StatusForbidden, a.person.PostForm(page.Find(consentAction), form, "Origin", "https://other.test").Status)
	assert.Equal(t, "/console/sign-in", strings.Split(a.own.PostForm(page.Find(consentAction), form).Header.Get("Location"), "?")[0])

	a.connect()
	agents := a.person.Get("/console/acme/notes/agents").Body
	assert.Contains(t, agents, "mcp/&lt;script&gt;alert(1)")
	assert.NotContains(t, agents, "<script>alert")
}
