package server_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

const shopConfig = `plugins: [shop]
environments: {local: {products: {shop: {url: "http://localhost/mcp", backend: {url: %q}, teams: ["*"], limits: off}}}}`

func TestARuleFollowsItsToolAndNeverBlocksAReload(t *testing.T) {
	g := gatewaytest.New(t)
	serve := func(operations string) {
		configMap{t, filepath.Join(g.Dir, "shop")}.update(map[string]string{"plugin.yaml": pluginYAML()["plugin.yaml"] + operations})
	}
	serve("  refund: {route: POST /refunds, scopes: any}\n")
	g.Start(nil, shopConfig, g.Backend(gatewaytest.Echo))
	bound, other := g.Key("local", "shop", policy.Service, realm.KeySpec{}),
		g.Key("local", "shop", policy.Service, realm.KeySpec{Team: "other"})
	_, err := g.Realm("local").Deny(t.Context(), g.Config.Endpoints[0].Plugin, realm.Rule{Team: "acme", Pattern: "refund"})
	require.NoError(t, err)
	for _, step := range []struct{ operations, all, left string }{
		{"", "ping", "ping"},
		{"  repay: {route: POST /refunds, scopes: any}\n  pay: {route: POST /pay, scopes: any}\n", "pay ping repay", "pay ping"},
		{"  undo: {route: POST /v2/undo, scopes: any}\n  pay: {route: POST /pay, scopes: any}\n", "pay ping undo", "pay ping"},
	} {
		serve(step.operations)
		gatewaytest.Until(t, 10*time.Second, step.all, func() bool { return strings.Join(other.Tools(), " ") == step.all })
		assert.Equal(t, step.left, strings.Join(bound.Tools(), " "))
	}
	assert.Equal(t, "forbidden", bound.Call("undo", "{}").Code())
	assert.Equal(t, "0", g.Metric("gatehouse_config_reload_failed"))
	gatewaytest.Until(t, 10*time.Second, "the alert's metric", func() bool { return g.Metric("gatehouse_rules_to_review") == "1" })

	restarted := gatewaytest.New(t)
	restarted.Database, restarted.Dir = g.Database, g.Dir
	g.Stop()
	restarted.Start(nil, shopConfig, restarted.Backend(gatewaytest.Echo))
	bound.HTTP = restarted.HTTP
	assert.Equal(t, []string{"pay", "ping"}, bound.Tools())
}
