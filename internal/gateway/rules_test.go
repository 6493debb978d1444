package gateway_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/server"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
	"github.com/gatehouse-mcp/gatehouse/policies"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

func deny(t *testing.T, g *gatewaytest.Gateway, rule realm.Rule) error {
	_, err := g.Realm("local").Deny(t.Context(), g.Config.Endpoints[0].Plugin, rule)
	return err
}

func TestARuleOnArgumentsCannotBeDodged(t *testing.T) {
	g, client := start(t, gatewaytest.Echo, "")
	for _, when := range []string{
		`has(args.size) && args.size > 600`, `args.text.contains("forbidden")`, `has(args.extra) && has(args.extra.is_admin)`,
	} {
		require.NoError(t, deny(t, g, realm.Rule{Team: "acme", Pattern: "create_note", When: when}))
	}
	assert.Contains(t, client.Tools(), "create_note")
	for arguments, codes := range map[string][2]string{ // over MCP and over REST
		`{"text":"a"}`:                            {"", ""},
		`{"text":"a","size":600}`:                 {"", ""},
		`{"text":"a","size":601}`:                 {"forbidden", "forbidden"},
		`{"text":"a","size":" 601"}`:              {"forbidden", "forbidden"},
		`{"text":"a","size":6.01e2}`:              {"forbidden", "forbidden"},
		`{"text":"a","size":1e30}`:                {"forbidden", "forbidden"},
		`{"text":"a","Size":601}`:                 {"invalid_request", "invalid_request"},
		`{"text":"\u0066orbidden"}`:               {"forbidden", "forbidden"},
		`{"message":"forbidden"}`:                 {"invalid_request", "forbidden"},
		`{"text":"a","message":"forbidden"}`:      {"invalid_request", "invalid_request"},
		`{"text":"a","extra":{"other":1}}`:        {"", ""},
		`{"text":"a","extra":"{\"is_admin\":1}"}`: {"forbidden", "forbidden"},
		`{"text":"a","extra":{"IsAdmin":1}}`:      {"forbidden", "forbidden"},
	} {
		assert.Equal(t, codes,
			[2]string{client.Call("create_note", arguments).Code(), client.REST("POST", "/api/notes", arguments).Code()}, arguments)
	}
	assert.Equal(t, "A team rule denies create_note when has(args.size) && args.size > 600.",
		client.Call("create_note", `{"text":"a","size":601}`).Text("error.message"))
	g.Key("local", "notes", policy.Service, realm.KeySpec{Team: "other"}).Must("create_note", `{"text":"forbidden"}`)
}

func TestARuleIsCheckedWhenSavedAndDeniesWhenItFails(t *testing.T) {
	g, client := start(t, gatewaytest.Echo, "")
	for _, c := range [][3]string{
		{"create_note", "args.sise > 1", "undefined field 'sise'; its arguments are: due, extra, pinned, size, text"},
		{"create_note", `args.size > "1"`, "no matching overload"},
		{"create_note", "args.size", "not true or false"},
		{"create_note", `args.text.matches("(")`, "invalid matches argument"},
		{"create_note", "args.size >", "Syntax error"},
		{"*_note", "args.size > 1", "does not fit delete_note"},
		{"create_note|craete_notes", "", `"craete_notes" matches no operation`},
	} {
		assert.ErrorContains(t, deny(t, g, realm.Rule{Team: "acme", Pattern: c[0], When: c[1]}), c[2])
	}
	require.NoError(t, deny(t, g, realm.Rule{Team: "acme", Pattern: "create_note", When: `args.due == null || args.size == 1`}))
	require.NoError(t, deny(t, g, realm.Rule{
		Team: "acme", Pattern: "list_notes", When: `args.tags.exists(a, args.tags.exists(b, a + b == "never"))`,
	}))
	client.Must("create_note", `{"text":"a","due":"soon","size":2}`)
	assert.Contains(t, client.Call("create_note", `{"text":"a","due":"soon"}`).
		Text("error.message"), "cannot be evaluated: no such key: size")
	client.Must("list_notes", `{"tags":["a","b"]}`)
	costly := client.Call("list_notes", gatewaytest.Object{"tags": slices.Repeat([]string{"a"}, 100_000)})
	assert.Regexp(t, "cost limit|time limit", costly.Text("error.message"), "which comes first depends on the machine")
}

func TestExplainAgreesWithTheCall(t *testing.T) {
	g := gatewaytest.New(t)
	rules := string(policies.Platform) + "p, member, local, notes, rest, *, create_note, deny, has(args.pinned) && args.pinned\n"
	require.NoError(t, os.WriteFile(filepath.Join(g.Dir, "platform.csv"), []byte(rules), 0o600))
	g.Start(gatewaytest.Notes(), `policies: .
environments: {local: {products: {notes: {url: "http://localhost/mcp", backend: {url: %q}, limits: off}}}}`, g.Backend(gatewaytest.Echo))
	r, teams := g.Realm("local"), 0
	endpoints, err := server.Offline(g.Config, r.Store)
	require.NoError(t, err)
	explainer := endpoints[0]

	testbed.Check(t, 150, func(p *rapid.T) {
		teams++
		spec := realm.KeySpec{
			Team:   fmt.Sprint("team", teams),
			Scopes: rapid.SampledFrom([][]string{nil, nil, {"notes:read"}, {"notes:write"}}).Draw(p, "scopes"),
		}
		client := g.Key("local", "notes", rapid.SampledFrom(policy.Roles).Draw(p, "role"), spec)
		for _, rule := range rapid.SliceOfN(rapid.SampledFrom([]realm.Rule{
			{Pattern: "create_note", When: "args.size > 5"},
			{Pattern: "create_*", When: `args.text == "b"`, Role: policy.Admin},
			{Scope: "notes:read"},
			{Writes: true, Role: policy.Owner},
			{Pattern: "delete_*"},
		}), 0, 2).Draw(p, "rules") {
			rule.Team = spec.Team
			require.NoError(p, deny(t, g, rule))
		}
		_, err := r.Suspend(t.Context(), spec.Team, rapid.IntRange(0, 15).Draw(p, "suspension") == 7)
		require.NoError(p, err)
		call := rapid.SampledFrom([][4]string{
			{"create_note", "POST", "/api/notes", `{"text":"a","size":"9"}`},
			{"create_note", "POST", "/api/notes", `{"text":"b","size":1}`},
			{"create_note", "POST", "/api/notes", `{"text":"a","size":1,"pinned":true}`},
			{"create_note", "POST", "/api/notes", `{"size":1}`},
			{"get_stats", "GET", "/api/notes/stats", `{}`},
			{"delete_note", "DELETE", "/api/notes/1", `{"id":"1"}`},
		}).Draw(p, "call")
		door := rapid.SampledFrom([]policy.Door{policy.MCP, policy.REST}).Draw(p, "door")

		var response gatewaytest.Response
		if door == policy.MCP {
			response = client.Call(call[0], call[3])
		} else {
			response = client.REST(call[1], call[2], strings.Replace(call[3], `"id":"1"`, "", 1))
		}
		principal, err := r.Principal(t.Context(), "notes", realm.Ref{ID: client.ID})
		require.NoError(p, err)
		arguments, err := schema.Decode([]byte(call[3]))
		require.NoError(p, err)
		verdicts, err := explainer.Explain(principal, explainer.Operation(call[0]), door, arguments.(schema.Arguments))
		require.NoError(p, err)
		refusing := slices.IndexFunc(verdicts, func(verdict policy.Verdict) bool { return !verdict.Allowed })
		require.Equal(p, refusing < 0, response.Code() == "", "%v: %s", verdicts, response.Body)
		layer := policy.Layer(response.Text("error.details.layer"))
		if slices.Contains([]policy.Layer{policy.ScopeLayer, policy.PlatformLayer, policy.TeamLayer}, layer) {
			require.True(p, slices.ContainsFunc(verdicts, func(v policy.Verdict) bool { return v.Layer == layer && !v.Allowed }),
				"the layer that the caller is told of")
		}
	})
}

func TestIncidentSwitches(t *testing.T) {
	g, client := start(t, gatewaytest.Echo, "limits: {team: 2/m}")
	r := g.Realm("local")
	client.Must("list_notes", "{}")
	client.Must("list_notes", "{}")
	gets := func(code string) {
		t.Helper()
		gatewaytest.Within(t, code, func() bool { return client.Call("list_notes", "{}").Code() == code })
	}
	gets("rate_limited")
	_, err := r.SetTeam(t.Context(), "acme", realm.TeamSettings{Limits: map[string]map[string]string{"notes": {"team": "30000/m"}}})
	require.NoError(t, err)
	gets("")
	for _, code := range []string{"forbidden", ""} {
		_, err = r.Suspend(t.Context(), "acme", code != "")
		require.NoError(t, err)
		gets(code)
	}
	other := g.Key("local", "notes", policy.Service, realm.KeySpec{Team: "other"})
	revoked, err := r.RevokeAll(t.Context(), realm.CredentialFilter{Team: "acme"})
	require.NoError(t, err)
	assert.Equal(t, []string{client.ID}, revoked)
	gets("token_revoked")
	other.Must("list_notes", "{}")
}

func TestACommandExplainsACallUnderManyRules(t *testing.T) {
	g := gatewaytest.StartNotes(t, gatewaytest.Echo, "")
	client := g.Key("local", "notes", policy.Member, realm.KeySpec{})
	for size := range 20 {
		require.NoError(t, deny(t, g, realm.Rule{Team: "acme", Pattern: "create_note", When: fmt.Sprint("args.size == ", size)}))
	}
	r := g.Realm("local")
	endpoints, err := server.Offline(g.Config, r.Store)
	require.NoError(t, err)
	principal, err := r.Principal(t.Context(), "notes", realm.Ref{ID: client.ID})
	require.NoError(t, err)
	arguments := sdk.Arguments{"text": "a", "size": "19"}
	verdicts, err := endpoints[0].Explain(principal, endpoints[0].Operation("create_note"), policy.MCP, arguments)
	require.NoError(t, err)
	assert.False(t, verdicts[2].Allowed)
	assert.Contains(t, verdicts[2].Reason, "args.size == 19")
}
