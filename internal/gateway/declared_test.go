package gateway_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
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
