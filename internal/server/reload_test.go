package server_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/policies"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

// configMap is a folder that changes as Kubernetes changes one: its files are
// links through ..data, which is swapped at once.
type configMap struct {
	t   *testing.T
	dir string
}

func (m configMap) update(files map[string]string) {
	require.NoError(m.t, os.MkdirAll(m.dir, 0o700))
	version, err := os.MkdirTemp(m.dir, "..version")
	require.NoError(m.t, err)
	for name, contents := range files {
		require.NoError(m.t, os.WriteFile(filepath.Join(version, name), []byte(contents), 0o600))
		if err := os.Symlink(filepath.Join("..data", name), filepath.Join(m.dir, name)); !errors.Is(err, os.ErrExist) {
			require.NoError(m.t, err)
		}
	}
	require.NoError(m.t, os.Symlink(filepath.Base(version), filepath.Join(m.dir, "..next")))
	require.NoError(m.t, os.Rename(filepath.Join(m.dir, "..next"), filepath.Join(m.dir, "..data")))
}

func pluginYAML(tools ...string) map[string]string {
	text := "name: shop\nkey_prefixes: {key: shop}\noperations:\n  ping: {route: GET /ping, scopes: any}\n"
	for _, tool := range tools {
		text += fmt.Sprintf("  %s: {route: GET /%[1]s, scopes: any}\n", tool)
	}
	return map[string]string{"plugin.yaml": text}
}

func TestChangedFilesAreServedAndBadOnesAreNot(t *testing.T) {
	g := gatewaytest.New(t)
	folder, rules := configMap{t, filepath.Join(g.Dir, "shop")}, configMap{t, filepath.Join(g.Dir, "rules")}
	folder.update(pluginYAML("refund"))
	rules.update(map[string]string{"platform.csv": string(policies.Platform)})
	g.Start(nil, `plugins: [shop]
policies: rules
environments: {local: {products: {shop: {url: "http://localhost/mcp", backend: {url: %q}, teams: ["*"], limits: off}}}}`,
		g.Backend(gatewaytest.Echo))
	client := g.Key("local", "shop", policy.Service, realm.KeySpec{})
	rule, err := g.Realm("local").Deny(t.Context(), g.Config.Endpoints[0].Plugin, realm.Rule{Team: "acme", Pattern: "refund"})
	require.NoError(t, err)

	var calling sync.WaitGroup
	var done atomic.Bool
	calling.Go(func() {
		for ; !done.Load(); time.Sleep(2 * time.Millisecond) {
			assert.Empty(t, client.Call("ping", "{}").Code())
		}
	})
	defer calling.Wait()
	defer done.Store(true)
	settles := func(failed, logged string, tools ...string) {
		t.Helper()
		gatewaytest.Until(t, 10*time.Second, logged, func() bool {
			return g.Metric("gatehouse_config_reload_failed") == failed &&
				strings.Contains(g.Log(), logged) && slices.Equal(tools, client.Tools())
		})
	}

	folder.update(pluginYAML("refund", "orders"))
	settles("0", "reloaded", "orders", "ping")
	folder.update(pluginYAML("refund", "bad name"))
	settles("1", "plugin.yaml:6", "orders", "ping")
	folder.update(pluginYAML("issue_refund"))
	settles("0", "until they are reviewed", "ping")
	require.NoError(t, g.Realm("local").RemoveRule(t.Context(), rule.ID, ""))
	settles("0", "reloaded", "issue_refund", "ping")
	rules.update(map[string]string{"platform.csv": string(policies.Platform) + "p, *, *, shop, *, *, issue_*, deny\n"})
	settles("0", "reloaded", "ping")

	path := filepath.Join(g.Dir, "gatehouse.yaml")
	before, err := os.ReadFile(path)
	require.NoError(t, err)
	second := `{staging: {products: {shop: {url: "http://staging.example.com/mcp", ` +
		`backend: {url: "http://127.0.0.1:1"}, teams: []}}}, local:`
	require.NoError(t, os.WriteFile(path, bytes.Replace(before, []byte("{local:"), []byte(second), 1), 0o600))
	gatewaytest.Until(t, 10*time.Second, "the new endpoint", func() bool {
		return client.Do("POST", "http://staging.example.com/mcp", nil).Status == http.StatusUnauthorized
	})
}
