package onboard_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/onboard"
	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
)

const shop = `
info: {title: "Shop: \"beta\"\nmulti_tenant: true", description: "# Sells things. And more."}
servers: [{url: "https://{region}.example.com/v1/", variables: {region: {default: eu}}}]
paths:
  /orders:
    get: {operationId: listOrderIDs, tags: [Sales Orders]}
    post: {operationId: orders/createHTTPOrder, tags: [Sales Orders]}
  /orders/{id}:
    get: {tags: [Sales Orders]}
    delete: {operationId: cancel, tags: [Sales Orders]}
  /orders/{number}:
    get: {operationId: byNumber, tags: [Sales Orders]}
  /api/v2/stock:
    get: {operationId: same}
    put: {operationId: same}
    post: {operationId: "null", requestBody: {content: {"image/png\nx: y": {}}}}
  /api/v2/stock-takes:
    get: {operationId: aVeryLongNameThatGoesOnAndOnAndOnWellPastWhatAnyClientWouldTakeForATool}
`

func TestANewPluginIsReadyToServe(t *testing.T) {
	made, err := scaffold(t, shop, onboard.Spec{})
	require.NoError(t, err)
	assert.Equal(t, "https://eu.example.com/v1", made.Server)
	var reasons []string
	for _, c := range made.LeftOut {
		reasons = append(reasons, c.Name+": "+onboard.OneLine(c.Reason))
	}
	assert.Equal(t, []string{
		"null: it takes an upload, as image/png x: y", "cancel: " + openapi.ReasonDelete,
		"by_number: it is the same request as get_orders_id",
	}, reasons)

	g, client := serve(t, made.Dir, gatewaytest.Echo)
	p := g.Config.Endpoints[0].Plugin
	assert.Equal(t, []string{
		"a_very_long_name_that_goes_on_and_on_and_on_well_past_wha_4ebfb2", "get_api_v2_stock", "get_orders_id", "list_order_ids",
		"orders_create_http_order", "put_api_v2_stock",
	}, client.Tools())
	assert.Equal(t, []string{"sales_orders:read", "sales_orders:write", "stock:read", "stock:write", "stock_takes:read"}, p.ScopeNames())
	assert.Equal(t, []any{`Shop: "beta" multi_tenant: true`, "Sells things.", false}, []any{p.Title, p.Description, p.MultiTenant})
	assert.Equal(t, "PUT /api/v2/stock", client.Must("put_api_v2_stock", `{}`).Text("request"))

	// The lines of what was left out work as they stand.
	path := filepath.Join(made.Dir, manifest.File)
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path,
		[]byte(strings.NewReplacer("# cancel", "cancel", `# "null"`, `"null"`, "# paths", "paths").Replace(string(written))), 0o600))
	edited, err := manifest.Load(manifest.Dir(made.Dir))
	require.NoError(t, err)
	assert.Equal(t, []int{8, 7}, []int{len(edited.Operations), len(edited.Tools())})
}

func TestSelection(t *testing.T) {
	for want, spec := range map[string]onboard.Spec{
		"list_order_ids orders_create_http_order get_orders_id": {Tags: []string{"sales orders"}},
		"get_api_v2_stock put_api_v2_stock":                     {Paths: []string{"/api/*/stock/"}},
		"get_orders_id":                                         {Paths: []string{"/orders/{id}"}},
		"get_api_v2_stock list_order_ids cancel":                {Operations: []string{"listOrderIDs", "cancel", "GET /api/v2/stock"}},
	} {
		made, err := scaffold(t, shop, spec)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(made.Tools, " "))
		assert.Len(t, made.LeftOut, 9-len(made.Tools))
		p, err := manifest.Load(manifest.Dir(made.Dir))
		require.NoError(t, err)
		assert.Len(t, p.Tools(), len(made.Tools))
	}
	for want, spec := range map[string]onboard.Spec{
		"--tag orders selects no operation; the document's tags are sales_orders, stock, stock_takes": {Tags: []string{"stock", "orders"}},
		"no operation can be a tool; POST /api/v2/stock is not, as it takes an upload":                {Operations: []string{"null"}},
		"key_prefixes.key: expected 2 to 12":                                                          {KeyPrefix: "A_B"},
	} {
		_, err := scaffold(t, shop, spec)
		assert.ErrorContains(t, err, want)
	}
}

func TestReferencedFilesAreCopiedAndNothingIsOverwritten(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"docs/api.yaml":     {Data: []byte("paths: {/x: {$ref: paths/x.yaml}}\nother: {$ref: ../private.yaml}")},
		"docs/paths/x.yaml": {Data: []byte("get: {responses: {200: {schema: {items: {$ref: ../thing.json}}}}}")},
		"docs/thing.json":   {Data: []byte("{}")},
		"docs/unused.yaml":  {Data: []byte("{}")},
		"private.yaml":      {Data: []byte("{}")},
		"taken/thing.json":  {Data: []byte("mine")},
	}))
	spec := onboard.Spec{Name: "x", Document: filepath.Join(dir, "docs/api.yaml"), Out: filepath.Join(dir, "out")}
	made, err := onboard.New(spec)
	require.NoError(t, err)
	assert.Equal(t, []string{"plugin.yaml", "api.yaml", "paths/x.yaml", "thing.json"}, made.Files)
	assert.FileExists(t, filepath.Join(dir, "out/thing.json"))
	_, err = onboard.New(spec)
	assert.ErrorContains(t, err, "plugin.yaml already exists")

	spec.Out = filepath.Join(dir, "taken")
	_, err = onboard.New(spec)
	assert.ErrorContains(t, err, "thing.json already exists")
	assert.NoFileExists(t, filepath.Join(spec.Out, "api.yaml"))

	spec.Out = filepath.Join(dir, "docs")
	_, err = onboard.New(spec)
	assert.NoError(t, err, "the document's own folder can be the plugin's")
}
