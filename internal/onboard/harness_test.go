package onboard_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/onboard"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

type object = map[string]any

// scaffold runs `plugin new api` on a document's text.
func scaffold(t *testing.T, document string, spec onboard.Spec) (*onboard.Made, error) {
	dir := t.TempDir()
	spec.Name, spec.Document, spec.Out = "api", filepath.Join(dir, "api.yaml"), filepath.Join(dir, "out")
	require.NoError(t, os.WriteFile(spec.Document, []byte(document), 0o600))
	return onboard.New(spec)
}

// inspect reads a plugin that has the scopes a and b.
func inspect(t *testing.T, text, document string) *manifest.Report {
	t.Helper()
	text = "name: api\nkey_prefixes: {key: api}\nscopes: {a: {}, b: {}}\n" + text
	report, err := manifest.Inspect(sdk.Plugin{
		Dir: "api", Files: fstest.MapFS{"plugin.yaml": {Data: []byte(text)}, "api.yaml": {Data: []byte(document)}},
	})
	require.NoError(t, err)
	return report
}

// serve puts a plugin folder named api before a backend, for the team acme.
func serve(t testing.TB, dir string, backend http.Handler) (*gatewaytest.Gateway, gatewaytest.Client) {
	g := gatewaytest.New(t)
	return g, serveAt(g, dir, g.Backend(backend))
}

func serveAt(g *gatewaytest.Gateway, dir, backend string) gatewaytest.Client {
	g.Start(nil, `plugins: [%q]
environments: {local: {products: {api: {url: "http://%s/mcp", backend: {url: %q, auth: shared}, teams: [acme], limits: off}}}}`,
		dir, g.Address, backend)
	return g.Key("local", "api", policy.Service, realm.KeySpec{})
}
