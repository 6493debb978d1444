package oauth_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

const (
	issuer   = "https://live.test"
	notesURL = issuer + "/notes/mcp"
	shopURL  = issuer + "/shop/mcp"
	callback = "http://127.0.0.1:7777/callback"
)

// app is a registered client, and the browser of a member of acme who uses it.
type app struct {
	*gatewaytest.Gateway
	t            *testing.T
	person, own  *gatewaytest.Browser
	id, verifier string
}

func start(t *testing.T, login string) *app {
	t.Helper()
	g := gatewaytest.New(t).StartSites(login)
	origin := g.Config.Endpoints[0].AuthURL
	a := &app{
		Gateway: g, t: t, person: g.SignIn("live", "notes", "acme", policy.Member),
		own: g.Browser(origin), verifier: oauth2.GenerateVerifier(),
	}
	a.id = a.register("Editor", callback).Text("client_id")
	require.NotEmpty(t, a.id)
	return a
}

func (a *app) register(name string, redirects ...string) gatewaytest.Response {
	body, _ := json.Marshal(gatewaytest.Object{
		"client_name": name, "redirect_uris": redirects, "token_endpoint_auth_method": "client_secret_post", "logo_uri": nil,
	})
	return a.own.Do(http.MethodPost, a.own.Origin+"/oauth/register", strings.NewReader(string(body)))
}

// changed applies pairs of name and value. An empty value removes the parameter.
func changed(values url.Values, changes []string) url.Values {
	for name, value := range gatewaytest.Values(changes...) {
		values[name] = value
		if value[0] == "" {
			delete(values, name)
		}
	}
	return values
}

func (a *app) request(changes ...string) string {
	return "/oauth/authorize?" + changed(gatewaytest.Values(
		"response_type", "code", "client_id", a.id, "redirect_uri", callback, "resource", notesURL, "state", "a b&c",
		"code_challenge", oauth2.S256ChallengeFromVerifier(a.verifier), "code_challenge_method", "S256"), changes).Encode()
}

const (
	offeredScopes = `name="scope" value="(.*?)"`
	consentAction = `<form class="stack" method="post" action="(.*?)"`
)

// approve presses Approve with every offered scope ticked.
func (a *app) approve(request string, fields ...string) gatewaytest.Response {
	a.t.Helper()
	page := a.person.Get(request)
	require.Equal(a.t, http.StatusOK, page.Status, page.Body)
	for _, scope := range page.FindAll(offeredScopes) {
		fields = append(fields, "scope", scope)
	}
	return a.person.Submit(page.Find(consentAction), append(fields, "decision", "approve")...)
}

func (a *app) code(changes ...string) string {
	a.t.Helper()
	answer := a.approve(a.request(changes...))
	require.Equal(a.t, http.StatusSeeOther, answer.Status, answer.Body)
	return answer.Sent().Get("code")
}

func (a *app) exchange(code string, changes ...string) gatewaytest.Response {
	return a.own.PostForm("/oauth/token", changed(gatewaytest.Values(
		"grant_type", "authorization_code", "client_id", a.id, "code", code,
		"code_verifier", a.verifier, "redirect_uri", callback), changes))
}

func (a *app) connect(changes ...string) gatewaytest.Response {
	a.t.Helper()
	tokens := a.exchange(a.code(changes...))
	require.Equal(a.t, http.StatusOK, tokens.Status, tokens.Body)
	return tokens
}

func (a *app) refresh(tokens gatewaytest.Response, changes ...string) gatewaytest.Response {
	return a.own.PostForm("/oauth/token", changed(gatewaytest.Values("grant_type", "refresh_token",
		"client_id", a.id, "refresh_token", tokens.Text("refresh_token")), changes))
}

func (a *app) caller(endpoint string, tokens gatewaytest.Response) gatewaytest.Client {
	return gatewaytest.Client{T: a.t, HTTP: a.HTTP, URL: endpoint, Origin: issuer, Secret: tokens.Text("access_token")}
}

// works reports whether the access token can call a tool of notes.
func (a *app) works(tokens gatewaytest.Response) bool {
	return a.caller(notesURL, tokens).Call("list_notes", "{}").Code() == ""
}

func (a *app) sql(statement string, args ...any) {
	a.t.Helper()
	require.NoError(a.t, a.DB.Exec(statement, args...).Error)
}
