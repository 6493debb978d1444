package gateway_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

func start(t *testing.T, backend http.Handler, settings string) (*gatewaytest.Gateway, gatewaytest.Client) {
	g := gatewaytest.StartNotes(t, backend, settings)
	return g, g.Key("local", "notes", policy.Service, realm.KeySpec{})
}

func TestEnvironmentsAreSeparateRealms(t *testing.T) {
	g := gatewaytest.New(t)
	g.Start(gatewaytest.Notes(), `
environments:
  staging: {products: {notes: {url: "http://staging.example.com/mcp", backend: {url: %[1]q}}}}
  production: {products: {notes: {url: "http://example.com/mcp", backend: {url: %[1]q}, limits: {credential: 1/m}}}}`,
		g.Backend(gatewaytest.Echo))
	staging, production := g.Key("staging", "notes", policy.Owner, realm.KeySpec{}),
		g.Key("production", "notes", policy.Owner, realm.KeySpec{})
	token := strings.TrimPrefix(staging.Must("list_notes", "{}").Text("header.Authorization.0"), "Bearer ")

	mixedUp := production.With(staging.Secret).Call("list_notes", "{}")
	assert.Equal(t, http.StatusUnauthorized, mixedUp.Status)
	assert.Equal(t, "This credential is for the environment staging, but this endpoint is in production.", mixedUp.Text("error.message"))
	assert.Equal(t, http.StatusUnauthorized, production.With(strings.Replace(staging.Secret, "staging", "production", 1)).
		Call("list_notes", "{}").Status)
	production.Must("list_notes", "{}")

	caller, err := sdk.NewVerifier(g.OpsURL+"/jwks/staging", "staging", "notes").Verify(t.Context(), token)
	require.NoError(t, err)
	assert.Equal(t, []string{staging.ID, "acme", "owner", "owner@example.com"}, []string{
		caller.Credential.ID, caller.Team.Slug, caller.Role, caller.Creator.Email,
	})
	_, err = sdk.NewVerifier(g.OpsURL+"/jwks/production", "production", "notes").Verify(t.Context(), token)
	require.ErrorIs(t, err, sdk.ErrInvalidToken)
	assert.Equal(t, g.Ops("/jwks/staging"), staging.REST("GET", "/.well-known/jwks.json", "").Body)

	assert.Equal(t, http.StatusNotFound,
		staging.Do("POST", "http://other.example.com/mcp", nil, "X-Forwarded-Host", "staging.example.com").Status)
	assert.Equal(t, http.StatusOK, staging.Do("GET", "http://STAGING.example.com:8443/api/notes", nil).Status)
}

func TestBadSecretsAre401(t *testing.T) {
	g, client := start(t, gatewaytest.Echo, "")
	expired := g.Key("local", "notes", policy.Service, realm.KeySpec{Lifetime: time.Nanosecond})
	for secret, code := range map[string]string{
		"": "missing_token", "nonsense": "invalid_token", "note_local_x": "invalid_token",
		client.Secret + "a": "invalid_token", expired.Secret: "token_expired",
	} {
		response := client.With(secret).Call("list_notes", "{}")
		assert.Equal(t, http.StatusUnauthorized, response.Status)
		assert.Equal(t, code, response.Code())
		assert.Contains(t, response.Header.Get("WWW-Authenticate"), "Bearer")
	}
	assert.Equal(t, http.StatusOK, client.REST("GET", "/api/notes", "", "Authorization", "bearer  "+client.Secret).Status)
}

func TestChangesReachARunningServer(t *testing.T) {
	g, bystander := start(t, gatewaytest.Echo, "")
	r, ctx := g.Realm("local"), t.Context()
	gets := func(client gatewaytest.Client, tool, code string) {
		t.Helper()
		gatewaytest.Within(t, code, func() bool { return client.Call(tool, `{"text":"a"}`).Code() == code })
	}
	warm := func(role policy.Role) gatewaytest.Client {
		client := g.Key("local", "notes", role, realm.KeySpec{Team: "other"})
		client.Must("create_note", `{"text":"a"}`)
		return client
	}

	member := warm(policy.Member)
	_, err := r.SetMember(ctx, "other", realm.MemberSettings{Email: "Member@Example.com", Role: policy.Viewer})
	require.NoError(t, err)
	gets(member, "create_note", "forbidden")
	require.NoError(t, r.RemoveMember(ctx, "other", "member@example.com", false))
	gets(member, "create_note", "token_revoked")
	warm(policy.Member)
	assert.Equal(t, "token_revoked", member.Call("list_notes", "{}").Code(), "coming back revives no key")

	key := warm(policy.Service)
	second, err := r.Rotate(ctx, key.ID, realm.Rotation{Overlap: time.Hour})
	require.NoError(t, err)
	key.With(second.Secret).Must("list_notes", "{}")
	key.Must("list_notes", "{}")
	third, err := r.Rotate(ctx, key.ID, realm.Rotation{})
	require.NoError(t, err)
	gets(key, "create_note", "token_expired")
	gets(key.With(second.Secret), "create_note", "token_expired")
	gets(key.With(third.Secret), "create_note", "")
	require.NoError(t, r.Revoke(ctx, key.ID))
	gets(key.With(third.Secret), "create_note", "token_revoked")

	key = warm(policy.Service)
	require.NoError(t, r.DeleteTeam(ctx, "other"))
	gets(key, "create_note", "invalid_token")
	bystander.Must("list_notes", "{}")
}

func TestTeamsThatDifferByOneRuleGetDifferentLists(t *testing.T) {
	g, acme := start(t, gatewaytest.Echo, "")
	other := g.Key("local", "notes", policy.Service, realm.KeySpec{Team: "other"})
	all := acme.Tools()
	require.Equal(t, all, other.Tools())
	assert.NotContains(t, all, "delete_note", "a dangerous operation is no tool until a platform rule says so")
	r, notes := g.Realm("local"), g.Config.Endpoints[0].Plugin

	rule, err := r.Deny(t.Context(), notes, realm.Rule{Team: "acme", Scope: "notes:write"})
	require.NoError(t, err)
	gatewaytest.Within(t, "the rule", func() bool { return !slices.Contains(acme.Tools(), "create_note") })
	assert.Equal(t, all, other.Tools())
	assert.Equal(t, "team", acme.Call("get_stats", "{}").Text("error.details.layer"))
	token := strings.TrimPrefix(acme.Must("list_notes", "{}").Text("header.Authorization.0"), "Bearer ")
	caller, err := sdk.NewVerifier(g.OpsURL+"/jwks/local", "local", "notes").Verify(t.Context(), token)
	require.NoError(t, err)
	assert.Equal(t, []string{"notes:read"}, caller.Scopes, "the backend is not told of a denied scope")

	require.NoError(t, r.RemoveRule(t.Context(), rule.ID, ""))
	gatewaytest.Within(t, "its removal", func() bool { return slices.Equal(all, acme.Tools()) })
	_, err = r.Deny(t.Context(), notes, realm.Rule{Pattern: "get_*"})
	require.NoError(t, err)
	gatewaytest.Within(t, "a rule for all", func() bool { return !slices.Contains(append(acme.Tools(), other.Tools()...), "get_note") })
}

func TestDangerousOperationsNeedAnAdmin(t *testing.T) {
	g, _ := start(t, gatewaytest.Echo, "")
	for role, status := range map[policy.Role]int{
		policy.Viewer: 403, policy.Member: 403, policy.Admin: 200, policy.Owner: 200, policy.Service: 200,
	} {
		client := g.Key("local", "notes", role, realm.KeySpec{})
		assert.Equal(t, status, client.REST("DELETE", "/api/notes/1", "").Status, role)
		assert.Equal(t, "forbidden", client.Call("delete_note", `{"id":"1"}`).Code(), role)
	}
}

func TestASharedBackendServesOnlyItsTeams(t *testing.T) {
	g := gatewaytest.New(t)
	const yaml = `environments: {local: {products: {notes: {url: "http://localhost/mcp", teams: %s,
  backend: {url: %q, auth: shared, headers: {X-Api-Key: hunter2}}}}}}`
	g.Start(gatewaytest.Notes(), yaml, "[acme, other]", g.Backend(gatewaytest.Echo))
	other := g.Key("local", "notes", policy.Service, realm.KeySpec{Team: "other"})
	response := other.Must("list_notes", "{}")
	assert.Equal(t, "hunter2", response.Text("header.X-Api-Key.0"))
	assert.Empty(t, response.Text("header.Authorization"))

	narrowed := gatewaytest.New(t)
	narrowed.Database = g.Database
	narrowed.Start(gatewaytest.Notes(), yaml, "[acme]", g.Backend(gatewaytest.Echo))
	other.HTTP = narrowed.HTTP
	assert.Equal(t, http.StatusForbidden, other.Call("list_notes", "{}").Status)
	_, err := narrowed.Realm("local").CreateKey(t.Context(), narrowed.Config.Endpoints[0], realm.KeySpec{Team: "other", AllScopes: true})
	require.ErrorContains(t, err, "not among the teams")
}

func TestTheDatabaseIsReadOnlyForWhatIsNewOrChanged(t *testing.T) {
	g, acme := start(t, gatewaytest.Echo, "limits: off")
	other := g.Key("local", "notes", policy.Service, realm.KeySpec{Team: "other"})
	loads := func() string {
		acme.Tools()
		other.Tools()
		return g.Metric(`gatehouse_credential_loads_total{environment="local",product="notes"}`)
	}
	for i := range 100 {
		require.Equal(t, "invalid_token", acme.With(fmt.Sprintf("%s%08d", acme.Secret[:len(acme.Secret)-8], i)).
			Call("list_notes", "{}").Code())
	}
	require.Equal(t, "2", loads())
	require.NoError(t, deny(t, g, realm.Rule{Team: "other", Pattern: "get_note"}))
	gatewaytest.Within(t, "the rule", func() bool { return !slices.Contains(other.Tools(), "get_note") })
	assert.Equal(t, "3", loads())
}

func TestACallIsAuthorizedWhenItRunsNotWhenItArrived(t *testing.T) {
	var g *gatewaytest.Gateway
	var client gatewaytest.Client
	g, client = start(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		assert.Equal(t, http.MethodGet, r.Method, "the write must not arrive")
		assert.NoError(t, g.Realm("local").Revoke(t.Context(), client.ID))
		assert.Eventually(t, func() bool { return client.Post("{}").Status == http.StatusUnauthorized }, 2*time.Second, 20*time.Millisecond)
	}), "")
	batch := client.Post("[" + gatewaytest.CallBody("list_notes", "{}") + "," + gatewaytest.CallBody("create_note", `{"text":"a"}`) + "]")
	assert.Contains(t, batch.Text("1.result.content.0.text"), "token_revoked")
}
