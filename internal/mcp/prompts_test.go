package mcp_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

func TestPromptsAreAuthorizedAndRecorded(t *testing.T) {
	g := gatewaytest.StartPlugin(t, `operations: {read: {route: GET /a, scopes: all}}
prompts:
  plan: {text: "Plan {{.day}}.", arguments: {day: {required: true}}}
  review: {text: Review it.}`, gatewaytest.Echo, "")
	client := g.Key("local", "app", policy.Member, realm.KeySpec{})
	other := g.Key("local", "app", policy.Member, realm.KeySpec{Team: "other"})
	const list = `{"jsonrpc":"2.0","id":1,"method":"prompts/list"}`
	const get = `{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"plan","arguments":{"day":"Monday"}}}`
	require.Equal(t, "Plan Monday.", client.Post(get).Text("result.messages.0.content.text"))

	_, err := g.Realm("local").Deny(t.Context(), g.Config.Loaded["app"], realm.Rule{Team: "acme", Pattern: "prompt:plan"})
	require.NoError(t, err)
	gatewaytest.Within(t, "the list to lose the prompt", func() bool { return client.Post(list).Text("result.prompts.0.name") == "review" })
	assert.Equal(t, "A rule for this team denies prompt:plan.", client.Post(get).Text("error.message"))
	assert.Equal(t, "Plan Monday.", other.Post(get).Text("result.messages.0.content.text"))
	assert.Contains(t, other.Call("prompt:plan", `{"day":"Monday"}`).Text("error.message"), "Unknown tool")
	assert.Equal(t, []string{"read"}, other.Tools())

	g.Stop()
	filter := audit.Filter{Environment: "local", Team: "acme", Operation: "prompt:plan"}
	totals, err := audit.Busiest(t.Context(), g.DB, filter, []string{"tool"}, 10)
	require.NoError(t, err)
	require.Len(t, totals, 1)
	assert.Equal(t, [2]int64{2, 1}, [2]int64{totals[0].Calls, totals[0].Errors})
	rows, err := audit.Entries(t.Context(), g.DB, filter, "", 10)
	require.NoError(t, err)
	require.Len(t, rows, 1)
	assert.Equal(t, "forbidden", rows[0].Outcome)
	assert.Contains(t, g.Log(), `"tool":"prompt:plan"`)
}
