package gateway_test

import (
	"context"
	"fmt"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

func TestADenialInsideAHandlerIsRecorded(t *testing.T) {
	folders := gatewaytest.Plugin(`operations:
  secret: {route: GET /secret, scopes: all}
  quiet: {handler: quiet, scopes: all, read_only: true}
  loud: {handler: loud, scopes: all, read_only: true}
  strict: {handler: strict, scopes: all, read_only: true}`)
	folders[0].Handlers = map[string]sdk.Handler{
		"quiet": func(ctx context.Context, host sdk.Host, _ sdk.Arguments) (sdk.Reply, error) {
			_, err := host.Call(ctx, "secret", nil)
			return sdk.Reply{Value: err != nil}, nil
		},
		"loud": func(ctx context.Context, host sdk.Host, _ sdk.Arguments) (sdk.Reply, error) {
			_, err := host.Call(ctx, "secret", nil)
			return sdk.Reply{}, err
		},
		"strict": func(context.Context, sdk.Host, sdk.Arguments) (sdk.Reply, error) {
			return sdk.Reply{}, sdk.Errorf(sdk.Forbidden, "Not for you.")
		},
	}
	g := gatewaytest.New(t)
	g.Start(folders, `environments: {local: {products: {app: {url: "http://localhost/mcp", backend: {url: %q}}}}}`,
		g.Backend(gatewaytest.Echo))
	client := g.Key("local", "app", policy.Service, realm.KeySpec{})
	require.NoError(t, deny(t, g, realm.Rule{Team: "acme", Pattern: "secret"}))
	client.Must("quiet", "{}")
	assert.Equal(t, "forbidden", client.Call("loud", "{}").Code())
	assert.Equal(t, "forbidden", client.Call("strict", "{}").Code())
	const refusals = `gatehouse_refusals_total{environment="local",product="app",reason=%q}`
	assert.Equal(t, "2", g.Metric(fmt.Sprintf(refusals, "team_policy")))
	assert.Equal(t, "1", g.Metric(fmt.Sprintf(refusals, "handler_policy")))

	g.Stop()
	rows, err := audit.Entries(t.Context(), g.DB, audit.Filter{Environment: "local", Outcome: "forbidden"}, "", 10)
	require.NoError(t, err)
	counts := map[string]int64{}
	for _, row := range rows {
		counts[row.Operation] += row.Count
	}
	assert.Equal(t, map[string]int64{"secret": 2, "strict": 1}, counts)
}

func TestOneAgentsRenewalOrEndLeavesItsTeamCached(t *testing.T) {
	shop := gatewaytest.Shop()
	manifest := shop.Files.(fstest.MapFS)["plugin.yaml"]
	manifest.Data = append(manifest.Data, "  renew: {handler: renew, scopes: any}\n"...)
	shop.Handlers = map[string]sdk.Handler{"renew": func(ctx context.Context, host sdk.Host, _ sdk.Arguments) (sdk.Reply, error) {
		token, err := host.Renew(ctx, time.Hour)
		return sdk.Reply{Value: token}, err
	}}
	g := gatewaytest.New(t)
	g.Start([]sdk.Plugin{shop}, `environments: {local: {products: {shop: {url: "http://localhost/mcp", backend: {url: %q}}}}}`,
		g.Backend(gatewaytest.Echo))
	mate, r := g.Key("local", "shop", policy.Service, realm.KeySpec{}), g.Realm("local")
	enrollment := g.Key("local", "shop", policy.Service, realm.KeySpec{Enrollment: true})
	issued, err := r.RegisterAgent(t.Context(), g.Config.Endpoints[0], enrollment.ID, sdk.AgentSpec{Lifetime: time.Hour})
	require.NoError(t, err)
	agent := mate.With(issued.Secret)
	mate.Must("list_notes", "{}")
	cached := func() bool {
		const loads = `gatehouse_credential_loads_total{environment="local",product="shop"}`
		before := g.Metric(loads)
		mate.Must("list_notes", "{}")
		return g.Metric(loads) == before
	}
	position := func() (position int64) {
		require.NoError(t, g.DB.Table("feed").Select("position").Scan(&position).Error)
		return position
	}

	before := position()
	agent = agent.With(agent.Must("renew", "{}").Text("Secret"))
	agent.Must("list_notes", "{}")
	assert.Equal(t, before, position(), "it took no turn among the changes")
	assert.True(t, cached())

	require.NoError(t, r.Revoke(t.Context(), issued.ID))
	gatewaytest.Within(t, "the revocation", func() bool { return agent.Call("list_notes", "{}").Code() == "token_revoked" })
	assert.True(t, cached())
}

func TestAPluginThatIsAllGoNeedsNoBackend(t *testing.T) {
	plugins := gatewaytest.Plugin("operations: {whose: {handler: whose, scopes: all, read_only: true}}")
	plugins[0].Handlers = map[string]sdk.Handler{
		"whose": func(_ context.Context, host sdk.Host, _ sdk.Arguments) (sdk.Reply, error) {
			return sdk.Reply{Value: host.Caller().Team}, nil
		},
	}
	g := gatewaytest.New(t).Start(plugins, `environments: {local: {products: {app: {url: "http://localhost/mcp"}}}}`)
	assert.Equal(t, "acme", g.Key("local", "app", policy.Service, realm.KeySpec{}).Must("whose", "{}").Text("slug"))
}
