package admin_test

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

// start returns a management client for staging and one for production.
func start(t *testing.T) (g *gatewaytest.Gateway, staging, production gatewaytest.Client) {
	g, address := gatewaytest.New(t), testbed.FreeAddress()
	staging = gatewaytest.Client{T: t, HTTP: http.DefaultClient, Origin: "http://" + address + "/admin/v1", Secret: strings.Repeat("s", 32)}
	production = staging.With(strings.Repeat("p", 32))
	g.Start(gatewaytest.Notes(), `admin_listen: %s
environments:
  staging: {admin_tokens: {sync: %s}, products: {notes: {url: "http://staging.example.com/mcp", backend: {url: %q}}}}
  production: {admin_tokens: {sync: %s}, products: {notes: {url: "http://example.com/mcp", backend: {url: %[3]q}}}}`,
		address, staging.Secret, g.Backend(gatewaytest.Echo), production.Secret)
	return g, staging, production
}

func must(client gatewaytest.Client, status int, method, path, body string) gatewaytest.Response {
	client.T.Helper()
	response := client.REST(method, path, body, "X-Operator", "support@example.com")
	require.Equal(client.T, status, response.Status, "%s %s: %s", method, path, response.Body)
	return response
}

func TestACompanyKeepsItsCustomersInStep(t *testing.T) {
	g, api, _ := start(t)
	for range 2 {
		must(api, 200, "PUT", "/teams/org%2F42", `{"slug":"acme","attributes":{"plan":"free"},"limits":{"notes":{"team":"30000/m"}}}`)
		must(api, 200, "PUT", "/teams/org%2F42/members/u1", `{"email":"lead@example.com","role":"owner"}`)
	}
	trail, err := audit.Entries(t.Context(), g.DB, audit.Filter{Environment: "staging"}, "", 10)
	require.NoError(t, err)
	require.Len(t, trail, 2, "a repeat changes nothing")
	assert.Equal(t, []string{"sync for support@example.com", "admin", "127.0.0.1"}, []string{
		trail[0].Actor, trail[0].Door, trail[0].Address,
	})

	const team = "/teams/org%2F42"
	key := must(api, 201, "POST", team+"/keys", `{"product":"notes","creator":"u1","all_scopes":true,"expires":"30d"}`)
	client := gatewaytest.Client{T: t, HTTP: g.HTTP, URL: "http://staging.example.com/mcp", Secret: key.Text("secret")}
	gets := func(code string) {
		t.Helper()
		assert.Equal(t, code, client.Call("create_note", `{"text":"a","size":9}`).Code())
	}
	gets("")
	must(api, 200, "PUT", team+"/members/u1", `{"email":"renamed@example.com","role":"owner"}`)
	renamed := must(api, 200, "PUT", team, `{"slug":"acme-inc"}`)
	assert.Equal(t, []string{"{}", "30000/m"}, []string{renamed.Text("attributes"), renamed.Text("limits.notes.team")})
	gets("")
	listed := must(api, 200, "GET", team+"/keys?creator=u1", "")
	assert.Equal(t, "renamed@example.com", listed.Text("items.0.creator"))
	assert.NotContains(t, listed.Body, client.Secret)

	rule := must(api, 201, "POST", team+"/rules", `{"product":"notes","pattern":"create_note","when":"args.size > 5"}`)
	gets("forbidden")
	must(api, 204, "DELETE", team+"/rules/"+rule.Text("id"), "")
	must(api, 200, "POST", team+"/suspend", "")
	gets("forbidden")
	must(api, 200, "POST", team+"/resume", "")
	rotated := must(api, 200, "POST", team+"/keys/"+key.Text("id")+"/rotate", "")
	gets("token_expired")
	client.Secret = rotated.Text("secret")
	gets("")
	gatewaytest.Until(t, 10*time.Second, "usage", func() bool {
		return must(api, 200, "GET", team+"/usage?by=tool", "").Text("items.0.calls") == "4"
	})

	must(api, 409, "DELETE", team+"/members/u1", "")
	for range 2 {
		must(api, 204, "DELETE", team+"/members/u1?force=true", "")
	}
	gets("token_revoked")
	for range 2 {
		must(api, 204, "DELETE", team, "")
	}
	must(api, 404, "GET", team, "")
}

func TestATokenReachesOneEnvironmentAndAPathOneTeam(t *testing.T) {
	g, staging, production := start(t)
	must(production, 200, "PUT", "/teams/1", `{"slug":"acme"}`)
	must(production, 200, "PUT", "/teams/2", `{"slug":"other"}`)
	key := must(production, 201, "POST", "/teams/1/keys", `{"product":"notes","all_scopes":true}`)
	rule := must(production, 201, "POST", "/rules", `{"product":"notes","writes":true}`)

	assert.Equal(t, "[]", must(staging, 200, "GET", "/teams", "").Text("items"))
	must(staging, 200, "PUT", "/teams/1", `{"slug":"acme"}`)
	must(staging, 404, "DELETE", "/teams/1/keys/"+key.Text("id"), "")
	must(staging, 404, "DELETE", "/rules/"+rule.Text("id"), "")
	must(staging, 404, "POST", "/rules/"+rule.Text("id")+"/review", "")
	must(production, 204, "POST", "/rules/"+rule.Text("id")+"/review", "")
	must(staging, 204, "DELETE", "/teams/1", "")
	must(production, 404, "POST", "/teams/2/keys/"+key.Text("id")+"/rotate", "")
	must(production, 404, "DELETE", "/teams/1/rules/"+rule.Text("id"), "")
	client := gatewaytest.Client{
		T: t, HTTP: g.HTTP, URL: "http://example.com/mcp", Origin: "http://example.com", Secret: key.Text("secret"),
	}
	client.Must("list_notes", "{}")

	for _, secret := range []string{"", "guess", client.Secret} {
		must(production.With(secret), 401, "GET", "/teams", "")
	}
	must(client.With(production.Secret), 404, "GET", "/admin/v1/teams", "")
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	g, api, _ := start(t)
	must(api, 200, "PUT", "/teams/1", `{"slug":"acme"}`)
	_, err := g.Realm("staging").CreateTeam(t.Context(), "ops", realm.TeamSettings{})
	require.NoError(t, err)
	for _, c := range []struct {
		status                    int
		method, path, body, cause string
	}{
		{409, "PUT", "/teams/2", `{"slug":"acme"}`, "another external id"},
		{409, "PUT", "/teams/2", `{"slug":"ops"}`, "or with none"},
		{400, "PUT", "/teams/2", `{"slug":"a b"}`, "not a slug"},
		{400, "PUT", "/teams/2", `{"slug":"b","colour":1}`, "/colour"},
		{400, "PUT", "/teams/2", `{"slug":5}`, "/slug"},
		{400, "PUT", "/teams/2", `{"slug":`, "not acceptable JSON"},
		{400, "GET", "/teams/%00", "", "not UTF-8"},
		{400, "PUT", "/teams/1/members/u", `{"email":"a@example.com","role":"boss"}`, "not a role"},
		{400, "POST", "/teams/1/keys", `{"product":"notes","all_scopes":true,"creator":""}`, "cannot be empty"},
		{400, "POST", "/teams/1/keys", `{"product":"notes","all_scopes":true,"expires":"soon"}`, "length of time"},
		{400, "POST", "/teams/1/keys", `{"product":"notes","all_scopes":true,"creator":null}`, "cannot be null"},
		{404, "POST", "/teams/1/keys", `{"product":"notes","all_scopes":true,"creator":"nobody"}`, "no member"},
		{400, "POST", "/teams/1/keys", `{"product":"motes"}`, "no product"},
		{400, "GET", "/usage?team=1", "", "not a parameter"},
	} {
		assert.Contains(t, must(api, c.status, c.method, c.path, c.body).Text("error.message"), c.cause)
	}
}

func TestTheDocumentIsValidOpenAPI(t *testing.T) {
	_, api, _ := start(t)
	document, err := openapi3.NewLoader().LoadFromData([]byte(must(api.With(""), 200, "GET", "/openapi.json", "").Body))
	require.NoError(t, err)
	require.NoError(t, document.Validate(t.Context()))
	team := must(api, 200, "PUT", "/teams/1", `{"slug":"acme","limits":{"notes":{"team":"5/m"}}}`)
	key := must(api, 201, "POST", "/teams/1/keys", `{"product":"notes","all_scopes":true}`)
	for name, response := range map[string]gatewaytest.Response{"Team": team, "Issued": key} {
		var value any
		require.NoError(t, json.Unmarshal([]byte(response.Body), &value))
		assert.NoError(t, document.Components.Schemas[name].Value.VisitJSON(value), name)
	}
}

func TestAParameterWithoutAValueIsEmpty(t *testing.T) {
	_, api, _ := start(t)
	must(api, 200, "PUT", "/teams/42", `{"slug":"acme"}`)
	must(api, 201, "POST", "/teams/42/keys", `{"product":"notes","all_scopes":true}`)
	assert.Len(t, must(api, 200, "GET", "/teams/42/keys?product", "").Get("items"), 1)
	must(api, 200, "GET", "/usage?by", "")
}
