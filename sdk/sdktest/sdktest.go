// Package sdktest tests a plugin as it is served: in a real gateway, over HTTP,
// with keys, policy and validation. It needs no other program.
//
//	func TestTotals(t *testing.T) {
//		client := sdktest.Start(t, plugin, backend).Key("read")
//		result, err := client.Call("get_totals", nil)
//		…
//	}
package sdktest

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

const environment = "test"

// Gateway serves one plugin, without rate limits, until the test ends.
type Gateway struct {
	gateway *gatewaytest.Gateway
	product string
}

// Start serves a plugin in front of a backend, which may be nil if all its tools are in Go.
func Start(t testing.TB, plugin sdk.Plugin, backend http.Handler) *Gateway {
	t.Helper()
	loaded, err := manifest.Load(plugin)
	require.NoError(t, err)
	g, address := gatewaytest.NewOn(t, "sqlite:"+filepath.Join(t.TempDir(), "gatehouse.db")), ""
	if backend != nil {
		address = g.Backend(backend)
	}
	const config = `environments: {%s: {products: {%s: {url: "http://%s/mcp", backend: {url: %q}, teams: ["*"], limits: off}}}}`
	return &Gateway{g.Start([]sdk.Plugin{plugin}, config, environment, loaded.Name, g.Address, address), loaded.Name}
}

// KeySetURL is where a backend's [sdk.Verifier] finds the gateway's keys. The environment is "test".
func (g *Gateway) KeySetURL() string { return g.gateway.OpsURL + "/jwks/" + environment }

// Client calls tools with one key.
type Client struct {
	// URL and Secret let any other MCP client connect with the same key.
	URL, Secret string

	client gatewaytest.Client
}

// Key makes a key for an admin of the team acme. With no scopes, it has all that are not restricted.
func (g *Gateway) Key(scopes ...string) *Client { return g.TeamKey("acme", scopes...) }

// TeamKey is Key for any team, which it creates if need be.
func (g *Gateway) TeamKey(team string, scopes ...string) *Client {
	client := g.gateway.Key(environment, g.product, policy.Admin, realm.KeySpec{Team: team, Scopes: scopes})
	return &Client{URL: client.URL, Secret: client.Secret, client: client}
}

// Tools returns the names of the tools that the key may call.
func (c *Client) Tools() []string { return c.client.Tools() }

// Call calls a tool, and returns its structured content without the plugin's notice or,
// if it has none, its content blocks. A failure is an [*sdk.Error], with the code that a client sees.
func (c *Client) Call(tool string, arguments sdk.Arguments) (json.RawMessage, error) {
	c.client.T.Helper()
	response := c.client.Post(gatewaytest.CallBody(tool, arguments))
	if response.Get("result.isError") == true {
		response.Body = response.Text("result.content.0.text")
	}
	if response.Code() != "" {
		details, _ := response.Get("error.details").(map[string]any)
		return nil, &sdk.Error{Code: sdk.Code(response.Code()), Message: response.Text("error.message"), Details: details}
	}
	structured, ok := response.Get("result.structuredContent").(map[string]any)
	if !ok {
		return json.Marshal(response.Get("result.content"))
	}
	delete(structured, plugin.NoticeKey)
	return json.Marshal(structured)
}
