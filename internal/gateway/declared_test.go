package gateway_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

func TestAnOperationsRolesDecideItsListingAndItsCalls(t *testing.T) {
	g := gatewaytest.StartPlugin(t, `operations:
  mine: {route: GET /mine, scopes: all, roles: [Owner, member]}
  ours: {route: GET /ours, scopes: all}`, gatewaytest.Echo, "")
	member := g.Key("local", "app", policy.Member, realm.KeySpec{})
	assert.Equal(t, []string{"mine", "ours"}, member.Tools())
	member.Must("mine", "{}")
	for _, role := range []policy.Role{policy.Viewer, policy.Service} {
		key := g.Key("local", "app", role, realm.KeySpec{})
		assert.Equal(t, []string{"ours"}, key.Tools())
		assert.Contains(t, key.Call("mine", "{}").Text("error.message"), "only for these roles: owner, member")
		assert.Equal(t, "forbidden", key.REST(http.MethodGet, "/api/mine", "").Code())
	}
}

func TestAnMCPResultIsTrimmedAndRESTStaysWhole(t *testing.T) {
	g := gatewaytest.StartPlugin(t, `operations:
  echo: {route: POST /echo, scopes: all, result: {drop: [body]}, mcp_result: {drop: [header]}}`, gatewaytest.Echo, "")
	key := g.Key("local", "app", policy.Service, realm.KeySpec{})
	for range 2 { // the second is a replay
		trimmed := key.Must("echo", `{"idempotency_key":"k"}`)
		assert.Equal(t, "POST /echo", trimmed.Text("request"))
		assert.Nil(t, trimmed.Get("header"))
		assert.Nil(t, trimmed.Get("body"))
	}
	whole := key.REST(http.MethodPost, "/api/echo", "", "Idempotency-Key", "k")
	assert.NotNil(t, whole.Get("header"))
	assert.Nil(t, whole.Get("body"))
}

func TestAWriteIsDestructiveUnlessItsPluginSaysNot(t *testing.T) {
	g := gatewaytest.StartPlugin(t, `operations:
  add: {route: POST /add, scopes: all, destructive: false}
  delete_everything: {route: POST /purge, scopes: all}
  find: {route: POST /find, scopes: all, read_only: true}`, gatewaytest.Echo, "")
	list := g.Key("local", "app", policy.Service, realm.KeySpec{}).Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	for i, want := range []bool{false, true, false} {
		assert.Equal(t, want, list.Get(fmt.Sprintf("result.tools.%d.annotations.destructiveHint", i)), i)
	}
}

func TestAnMCPDefaultIsPublishedAndSentOnlyForAModel(t *testing.T) {
	g := gatewaytest.StartPlugin(t, `operations:
  list: {route: GET /list, scopes: all, arguments: {limit: {schema: {type: integer}, mcp_default: 8}}}`, gatewaytest.Echo, "")
	key := g.Key("local", "app", policy.Service, realm.KeySpec{})
	list := key.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	assert.Equal(t, "Default 8.", list.Text("result.tools.0.inputSchema.properties.limit.description"))
	for arguments, want := range map[string]string{`{}`: "8", `null`: "8", `{"limit":null}`: "8", `{"limit":50}`: "50"} {
		assert.Equal(t, "GET /list?limit="+want, key.Must("list", arguments).Text("request"), arguments)
	}
	assert.Equal(t, "GET /list", key.REST(http.MethodGet, "/api/list", "").Text("request"))
}

func TestOnlyAPluginThatNeedsOwnersIsToldWhoTheyAreNow(t *testing.T) {
	for setting, told := range map[string]bool{"": false, "needs_owners: true": true} {
		g := gatewaytest.StartPlugin(t, setting+"\noperations: {echo: {route: GET /echo, scopes: all}}", gatewaytest.Echo, "")
		g.Key("local", "app", policy.Owner, realm.KeySpec{Team: "other", Creator: "other@example.com"})
		g.Key("local", "app", policy.Admin, realm.KeySpec{})
		g.Key("local", "app", policy.Owner, realm.KeySpec{Creator: "first@example.com"})
		g.Key("local", "app", policy.Owner, realm.KeySpec{Creator: "second@example.com"})
		robot := g.Key("local", "app", policy.Service, realm.KeySpec{})
		owners := func() string {
			token := robot.Must("echo", "{}").Text("header.Authorization.0")
			payload, err := base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1])
			require.NoError(t, err)
			var caller sdk.Caller
			require.NoError(t, json.Unmarshal(payload, &caller))
			return strings.Join(caller.Team.Owners, " ")
		}
		if !told {
			assert.Empty(t, owners())
			continue
		}
		assert.Equal(t, "first@example.com second@example.com", owners())
		require.NoError(t, g.Realm("local").RemoveMember(t.Context(), "acme", "first@example.com", false))
		gatewaytest.Within(t, "the owner who left is named no more", func() bool { return owners() == "second@example.com" })
	}
}

func TestABoundNameHoldsInADeclaredBracketedArgument(t *testing.T) {
	g := gatewaytest.StartPlugin(t, `arguments: {account_id: {bind: team.slug, in: query}}
operations:
  find:
    route: GET /find
    scopes: all
    arguments:
      by: {from: "filter[account_id]", in: query}
      among: {from: "account_id[in]", in: query}
      partner: {from: partner.account_id, in: query, free: [account_id]}`, gatewaytest.Echo, "")
	key := g.Key("local", "app", policy.Service, realm.KeySpec{})
	for _, argument := range []string{"by", "among"} {
		assert.Equal(t, "invalid_request", key.Call("find", gatewaytest.Object{argument: "other"}).Code(), argument)
	}
	assert.Contains(t, key.Must("find", `{"partner":"other"}`).Text("request"), "partner.account_id=other")
}
