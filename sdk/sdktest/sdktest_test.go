package sdktest_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/sdk/sdktest"
)

func TestAPluginIsTestedThroughTheWholePipeline(t *testing.T) {
	greet := func(ctx context.Context, host sdk.Host, arguments sdk.Arguments) (sdk.Reply, error) {
		if arguments["name"] == "nobody" {
			return sdk.Reply{}, sdk.Errorf(sdk.NotFound, "Nobody is not here.").With("name", "nobody")
		}
		word, err := host.Call(ctx, "get_word", nil)
		return sdk.Reply{Value: map[string]any{"backend": word, "team": host.Caller().Team.Slug}}, err
	}
	plugin := sdk.Plugin{Handlers: map[string]sdk.Handler{"greet": greet}, Files: fstest.MapFS{"plugin.yaml": {Data: []byte(`
name: hello
key_prefixes: {key: hel}
scopes: {read: {}, greet: {}}
operations:
  get_word: {route: GET /word, scopes: read}
  greet: {handler: greet, scopes: greet, read_only: true, arguments: {name: {schema: {type: string}, required: true}}}
`)}}}
	var verifier *sdk.Verifier
	g := sdktest.Start(t, plugin, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, err := verifier.Verify(r.Context(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if assert.NoError(t, err) {
			fmt.Fprintf(w, `{"team":%q}`, who.Team.Slug)
		}
	}))
	verifier = sdk.NewVerifier(g.KeySetURL(), "test", "hello")

	result, err := g.TeamKey("ops").Call("greet", sdk.Arguments{"name": "Ada"})
	require.NoError(t, err)
	assert.JSONEq(t, `{"backend":{"team":"ops"},"team":"ops"}`, string(result))

	client := g.Key("greet")
	assert.Equal(t, []string{"greet"}, client.Tools())
	_, err = client.Call("greet", nil)
	assert.Equal(t, sdk.InvalidRequest, sdk.CodeOf(err))
	_, err = client.Call("greet", sdk.Arguments{"name": "Ada"})
	assert.Equal(t, sdk.InsufficientScope, sdk.CodeOf(err), "the handler's own call is authorized")
	_, err = client.Call("greet", sdk.Arguments{"name": "nobody"})
	assert.Equal(t, &sdk.Error{Code: sdk.NotFound, Message: "Nobody is not here.", Details: map[string]any{"name": "nobody"}}, err)
	_, err = client.Call("wave", nil)
	assert.ErrorContains(t, err, "Unknown tool")
}
