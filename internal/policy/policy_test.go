package policy_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// load returns a plugin with the scopes a and b, unless the text has others.
func load(t testing.TB, text string) *plugin.Plugin {
	t.Helper()
	if !strings.Contains(text, "\nscopes:") {
		text += "\nscopes: {a: {}, b: {}}"
	}
	files := fstest.MapFS{"plugin.yaml": {Data: []byte("name: app\nkey_prefixes: {key: app}\n" + text)}}
	p, err := manifest.Load(sdk.Plugin{Dir: "app", Files: files})
	require.NoError(t, err)
	return p
}

const openBody = `operations:
  put: {route: POST /put, scopes: a, arguments: {data: {schema: {type: object}}, text: {schema: {type: string}}}}`

// guarded returns a function that puts arguments to rules with these conditions.
func guarded(t testing.TB, conditions ...string) func(schema.Arguments) error {
	t.Helper()
	p := load(t, openBody)
	platform, err := policy.LoadPlatform("")
	require.NoError(t, err)
	decider, err := policy.New(platform, "local", p)
	require.NoError(t, err)
	subject := policy.Subject{Role: policy.Member, Kind: plugin.Key, Scopes: []string{"a"}}
	for _, when := range conditions {
		rule := policy.Rule{Access: policy.AnyOperation, Name: "put", When: when, Deny: true}
		require.NoError(t, rule.Check(p))
		subject.Rules = append(subject.Rules, rule)
	}
	grant, err := decider.Grant(subject)
	require.NoError(t, err)
	return func(arguments schema.Arguments) error {
		_, err = grant.Decide(0, p.Operations[0], policy.MCP, arguments)
		return err
	}
}

func data(fields map[string]any) schema.Arguments { return schema.Arguments{"data": fields} }

func numbers(count int) []any { return slices.Repeat([]any{json.Number("1234")}, count) }

func manyConditions() []string {
	conditions := make([]string, 200)
	for i := range conditions {
		conditions[i] = fmt.Sprintf("has(args.data.n) && args.data.n == %d", i)
	}
	return conditions
}

func TestArgumentsAreConvertedOnceForAllRules(t *testing.T) {
	arguments := data(map[string]any{"list": numbers(6000)})
	allocations := func(conditions ...string) float64 {
		authorize := guarded(t, conditions...)
		small := testing.AllocsPerRun(3, func() { require.NoError(t, authorize(data(nil))) })
		return testing.AllocsPerRun(3, func() { require.NoError(t, authorize(arguments)) }) - small
	}
	assert.Less(t, allocations(manyConditions()...), 2*allocations("has(args.data.n)"))
}

func BenchmarkTwoHundredConditionsOn30KB(b *testing.B) {
	authorize, arguments := guarded(b, manyConditions()...), data(map[string]any{"list": numbers(6000)})
	for b.Loop() {
		require.NoError(b, authorize(arguments))
	}
}

func TestCostlyConditionsAreCutShort(t *testing.T) {
	arguments := schema.Arguments{
		"text": strings.Repeat("a", 900_000),
		"data": map[string]any{"list": numbers(5000), "deep": []any{numbers(9000)}, "short": strings.Repeat("a", 10_000), "re": ".{400}b"},
	}
	for _, when := range []string{
		`args.text.matches(".{400}b")`,
		`args.text.matches(args.data.re)`,
		`args.data.list.exists(n, args.data.short.matches(".{400}b"))`,
		`args.data.list.exists(n, args.data.deep != args.data.deep)`,
		`args.data.list.exists(n, args.data.list.exists(m, m != n))`,
		`args.data.list.exists(n, size(args.text) == 0)`,
		`[[1]]` + strings.Repeat(".map(a, a+a)", 50) + `.exists(a, 2 in a)`,
		`[1]` + strings.Repeat(".map(a, [a,a])", 50) + `.exists(a, a != a)`,
	} {
		assert.ErrorContains(t, guarded(t, when)(arguments), "limit", when)
	}
	assert.NoError(t, guarded(t,
		`"x" in args.data`, `size(args.data.list) > 5000`, `args.text == "b"`, `args.data.short.matches("(?i)^b+$")`,
	)(arguments), "ordinary rules on large arguments pass")
	assert.NoError(t, guarded(t, `args.data.deep.filter(n, size(n) == 0) != []`)(data(map[string]any{"deep": []any{numbers(12_000)}})))
	nested, err := schema.Decode([]byte(strings.Repeat(`{"a":[`, 20) + strings.Repeat("]}", 20)))
	require.NoError(t, err)
	assert.NoError(t, guarded(t, `args.data.a.exists(n, n == 1)`, `args.data != args.data`)(schema.Arguments{"data": nested}))
}

func TestRulesReadKeysAsThePluginsGuardDoes(t *testing.T) {
	authorize := guarded(t, "has(args.data.is_admin)")
	for _, key := range []string{
		"is_admin", "IsAdmin", "is-admin", "is admin", "is.admin", "is[admin]",
		"is_admin[]", "is_admin[0]", "user.is_admin", "is_\x00admin",
	} {
		assert.Error(t, authorize(data(map[string]any{key: true})), key)
		assert.True(t, plugin.Spell(key).Sets(plugin.Spell("is_admin")), key)
	}
	for _, key := range []string{"admin", "is_administrator", "is", ""} {
		assert.NoError(t, authorize(data(map[string]any{key: true})), key)
	}
}
