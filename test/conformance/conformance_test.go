//go:build integration

// Package conformance runs the official MCP conformance suite through a real gateway.
package conformance

import (
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

// The suite fails on a failure that is not expected, and on an expected one that passes.
func TestConformance(t *testing.T) {
	url := serve(t)
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			output, err := exec.CommandContext(t.Context(), "node_modules/.bin/conformance", "server", "--url", url,
				"--requirements", version, "--expected-failures", "testdata/expected-failures-"+version+".yaml",
				"--output-dir", t.ArtifactDir()).CombinedOutput()
			t.Logf("%s", output)
			require.NoError(t, err)
		})
	}
}

// serve returns the fixtures' endpoint. The suite sends no token, so a proxy adds one.
func serve(t *testing.T) string {
	front := httptest.NewUnstartedServer(nil)
	g := gatewaytest.New(t).Start([]sdk.Plugin{fixtures()},
		`environments: {local: {products: {fixtures: {url: "http://%s/mcp", `+
			`backend: {url: "http://%[1]s/unused"}}}}}`, front.Listener.Addr())
	key := g.Key("local", "fixtures", policy.Member, realm.KeySpec{})

	front.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", g.Address
		r.Out.Header.Set("Authorization", "Bearer "+key.Secret)
	}}
	front.Start()
	t.Cleanup(front.Close)
	return key.URL
}
