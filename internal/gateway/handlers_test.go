package gateway_test

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"sync/atomic"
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

// startHandler serves one handler as the read "look" and the write "touch", over MCP and REST.
func startHandler(t *testing.T, handler sdk.Handler) (*gatewaytest.Gateway, gatewaytest.Client) {
	plugins := gatewaytest.Plugin(`operations:
  look: {route: GET /api/thing, handler: only, scopes: all}
  touch: {route: POST /api/thing, handler: only, scopes: all}`)
	plugins[0].Handlers = map[string]sdk.Handler{"only": handler}
	g := gatewaytest.New(t)
	g.Start(plugins, `environments: {local: {products: {app: {url: "http://localhost/mcp", backend: {url: %q}}}}}`,
		g.Backend(gatewaytest.Echo))
	return g, g.Key("local", "app", policy.Service, realm.KeySpec{})
}

func TestAnErrorThatCannotBeSentIsAnInternalOne(t *testing.T) {
	for name, failure := range map[string]*sdk.Error{
		"nil":          nil,
		"unknown code": sdk.Errorf("out_of_stock", "None left."),
		"good status":  {Code: sdk.Conflict, Status: http.StatusOK},
		"odd details":  sdk.Errorf(sdk.Conflict, "No.").With("ratio", math.NaN()),
	} {
		t.Run(name, func(t *testing.T) {
			g, client := startHandler(t, func(context.Context, sdk.Host, sdk.Arguments) (sdk.Reply, error) { return sdk.Reply{}, failure })
			response := client.REST("GET", "/api/thing", "")
			assert.Equal(t, []any{500, "internal_error"}, []any{response.Status, response.Code()})
			assert.Contains(t, g.Log(), "the handler's error")
		})
	}
}

func TestAWriteWhoseHandlerBreaksIsNotRunAgain(t *testing.T) {
	for name, end := range map[string]func() sdk.Reply{
		"panic":      func() sdk.Reply { panic("after the change") },
		"odd value":  func() sdk.Reply { return sdk.Reply{Value: math.NaN()} },
		"odd status": func() sdk.Reply { return sdk.Reply{Status: http.StatusFound} },
	} {
		t.Run(name, func(t *testing.T) {
			var changes atomic.Int64
			_, client := startHandler(t, func(context.Context, sdk.Host, sdk.Arguments) (sdk.Reply, error) {
				changes.Add(1)
				return end(), nil
			})
			for range 2 {
				assert.Equal(t, "unknown", client.Call("touch", `{"idempotency_key":"k"}`).Text("error.details.outcome"))
			}
			assert.EqualValues(t, 1, changes.Load())
		})
	}
}

func TestAHandlerThatCallsItselfFails(t *testing.T) {
	var depth atomic.Int64
	g, client := startHandler(t, func(ctx context.Context, host sdk.Host, _ sdk.Arguments) (sdk.Reply, error) {
		if depth.Add(1) > 1000 { // unchecked, it would go on until its stack ended the process
			return sdk.Reply{}, nil
		}
		answer, err := host.Call(ctx, "look", nil)
		return sdk.Reply{Value: answer}, err
	})
	assert.Equal(t, "internal_error", client.Call("look", "{}").Code())
	assert.Contains(t, g.Log(), "handlers call each other")
}

func TestAHandlersOwnLimitIsRecorded(t *testing.T) {
	g, client := startHandler(t, func(context.Context, sdk.Host, sdk.Arguments) (sdk.Reply, error) {
		return sdk.Reply{}, sdk.Errorf(sdk.RateLimited, "Not so often.")
	})
	assert.Equal(t, "rate_limited", client.Call("look", "{}").Code())
	assert.Equal(t, "1", g.Metric(`gatehouse_refusals_total{environment="local",product="app",reason="rate_limited"}`))
	g.Stop()
	rows, err := audit.Entries(t.Context(), g.DB, audit.Filter{Environment: "local", Outcome: "rate_limited"}, "", 10)
	require.NoError(t, err)
	assert.Len(t, rows, 1)
}

func TestAPromptIsNotHeldOpenForASlowBackend(t *testing.T) {
	plugins := gatewaytest.Plugin("operations: {look: {route: GET /thing, scopes: all}}\nprompts: {hello: {text: Hello.}}")
	g := gatewaytest.New(t)
	g.Start(plugins, `environments: {local: {products: {app: {
  url: "http://localhost/mcp", limits: {credential: 1/h}, backend: {url: %q, timeout: 50s}}}}}`, g.Backend(gatewaytest.Echo))
	client := g.Key("local", "app", policy.Service, realm.KeySpec{})
	for _, status := range []int{http.StatusOK, http.StatusTooManyRequests} {
		assert.Equal(t, status, client.Post(`{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"hello"}}`).Status)
	}
}
