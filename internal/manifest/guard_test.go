package manifest_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

const guarded = `
paths:
  /orgs/{org}/orders:
    parameters: [{name: org, in: path}]
    get:
      operationId: list
      parameters:
        - {name: q, in: query, type: string}
        - {name: debug, in: query, type: boolean}
        - {name: version, in: query, type: string}
        - {name: account_id, in: query, type: integer}
        - {name: X-Region, in: header, type: string}
        - {name: more, in: query, schema: {type: object}}
        - {name: filter, in: query, style: deepObject, schema: {type: object}}
        - {name: "filter[owner]", in: query, type: string}
    post:
      operationId: create
      requestBody: {content: {application/json: {schema: {properties: {note: {}, ` +
	`approved: {}, accountId: {type: integer}}, additionalProperties: true}}}}
  /free:
    post: {operationId: free, requestBody: {content: {application/json: {schema: {type: object}}}}}
  /form:
    post: {operationId: form, requestBody: {content: {application/x-www-form-urlencoded: {schema: {type: object}}}}}
`

const guards = `
arguments:
  org: {bind: team.slug}
  account_id: {bind: team.attributes.account}
operations:
  list:
    scopes: a
    arguments:
      text: {from: q, description: What to find.}
      debug: {hide: true}
      version: {fixed: 2}
      X-Region: {bind: team.attributes.region}
      filter_owner: {bind: creator.email}
  create: {scopes: a, arguments: {approved: {hide: true}}}
  free: &free
    scopes: a
    arguments: {tenant: {in: body, bind: team.slug}, admin: {in: body, hide: true}, limit: {in: query, fixed: 9007199254740993}}
  form: *free
`

func TestHiddenFixedAndBoundArgumentsHoldAtBothDoors(t *testing.T) {
	var calls atomic.Int32
	g, client := serve(t, folder(guards, guarded), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		gatewaytest.Echo(w, r)
	}))
	const form = "application/x-www-form-urlencoded"
	both := func(tool, arguments, request string) []gatewaytest.Response {
		parts := append(strings.SplitN(request, " ", 3), "")
		contentType := map[bool]string{true: form, false: "application/json"}[tool == "form"]
		return []gatewaytest.Response{
			client.Call(tool, arguments), client.REST(parts[0], "/r"+parts[1], parts[2], "Content-Type", contentType, "X-Region", "us"),
		}
	}
	const listed = "GET /orgs/acme/orders?account_id=42&filter%5Bowner%5D=member%40example.com&q=x&version=2"
	for _, c := range [][4]string{
		{"list", `{"text":"x"}`, "GET /orgs/acme/orders?q=x", listed},
		{"list", `{"text":"x"}`, "GET /orgs/-/orders?q=x", listed},
		{"create", `{"note":1}`, `POST /orgs/acme/orders {"note":1}`, `POST /orgs/acme/orders application/json {"accountId":42,"note":1}`},
		{"free", `{"body":{"a":1}}`, `POST /free {"a":1}`, `POST /free?limit=9007199254740993 application/json {"a":1,"tenant":"acme"}`},
		{"free", `{}`, `POST /free`, `POST /free?limit=9007199254740993 application/json {"tenant":"acme"}`},
		{"form", `{"body":{"a":1}}`, `POST /form a=1`, "POST /form?limit=9007199254740993 " + form + " a=1&tenant=acme"},
	} {
		for _, response := range both(c[0], c[1], c[2]) {
			assert.Equal(t, c[3], received(response))
			if c[0] == "list" {
				assert.Equal(t, `["eu"]`, response.Text("header.X-Region"))
			}
		}
	}
	tools := client.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).Body
	assert.Contains(t, tools, "What to find.")
	assert.NotRegexp(t, `(?i)debug|version|account|region|owner|approved|tenant|"admin|"org"`, tools)

	calls.Store(0)
	for _, c := range [][3]string{
		{"list", `{"org":"other"}`, "GET /orgs/other/orders"},
		{"list", `{"debug":true}`, "GET /orgs/acme/orders?debug=true"},
		{"list", `{"version":"1"}`, "GET /orgs/acme/orders?version=1"},
		{"list", `{"account_id":7}`, "GET /orgs/acme/orders?account_id=7"},
		{"list", `{"X-Region":"us"}`, "GET /orgs/acme/orders?X-Region=us"},
		{"list", `{"more":{"debug":true}}`, "GET /orgs/acme/orders?DEBUG=true"},
		{"list", `{"more":{"accountId":7}}`, "GET /orgs/acme/orders?account_id[]=7"},
		{"list", `{"more":{"org":"other"}}`, "GET /orgs/acme/orders?account.id=7"},
		{"list", `{"filter":{"owner":"x"}}`, "GET /orgs/acme/orders?filter[owner]=x"},
		{"list", `{"filter":{"Owner":{"ne":"x"}}}`, "GET /orgs/acme/orders?filter[owner][ne]=x"},
		{"create", `{"approved":true}`, `POST /orgs/acme/orders {"approved":true}`},
		{"create", `{"other_fields":{"Approved":true}}`, `POST /orgs/acme/orders {"account_id":7}`},
		{"free", `{"body":{"tenant":"other"}}`, `POST /free {"tenant":"other"}`},
		{"free", `{"body":"{\"TENANT\":\"other\"}"}`, `POST /free {"\u0074enant":null}`},
		{"free", `{"body":{"admin":true}}`, `POST /free {"limit":1}`},
		{"free", `{"body":[{"tenant":"other"}]}`, `POST /free [{"tenant":"other"}]`},
		{"form", `{"body":{"tenant[]":"other"}}`, `POST /form tenant=other`},
		{"form", `{"body":{"[admin]":"1"}}`, `POST /form +admin=1`},
	} {
		for _, response := range both(c[0], c[1], c[2]) {
			assert.Equal(t, "invalid_request", response.Code(), "%v: %s", c, response.Body)
		}
	}

	_, err := g.Realm("local").CreateTeam(t.Context(), "bare", realm.TeamSettings{Attributes: map[string]string{"account": "not a number"}})
	require.NoError(t, err)
	for fact, key := range map[string]gatewaytest.Client{
		"team.attributes.account, which is not": g.Key("local", "api", policy.Member, realm.KeySpec{Team: "bare"}),
		"creator.email, and this credential":    g.Key("local", "api", policy.Service, realm.KeySpec{}),
	} {
		client = key
		for _, response := range both("list", `{}`, "GET /orgs/-/orders") {
			assert.Equal(t, "forbidden", response.Code())
			assert.Contains(t, received(response), fact)
		}
	}
	assert.Zero(t, calls.Load(), "nothing that was refused reached the backend")
}

func TestResultFieldsHoldAtBothDoors(t *testing.T) {
	const reply = `{"items":[{"id":9007199254740993,"Cost":1,"c\u006fst":2,` +
		`"owner":{"name":"a","token":"t"}},3],"by":{"x":{"cost":1,"n":1.0}},"token":"t"}`
	manifest, wants := "operations:\n", []string{}
	for i, c := range [][2]string{
		{`drop: [items.cost, "**.token"]`, `{"items":[{"id":9007199254740993,"owner":{"name":"a"}},3],"by":{"x":{"cost":1,"n":1.0}}}`},
		{`keep: ["items[].id", by.*.n, token.part]`, `{"items":[{"id":9007199254740993}],"by":{"x":{"n":1.0}}}`},
		{`keep: [items.owner], drop: [items.owner.token]`, `{"items":[{"owner":{"name":"a"}}]}`},
	} {
		manifest += fmt.Sprintf("  op%d: {route: 'GET /%[1]d/{kind}', scopes: a, result: {%s}}\n", i, c[0])
		wants = append(wants, c[1])
	}
	_, client := serve(t, folder(manifest, ""), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{"json": reply, "cut": reply[:60], "text": "token=t"}[r.URL.Path[3:]])
	}))
	for i, want := range wants {
		assert.Equal(t, want, client.REST("GET", fmt.Sprintf("/r/%d/json", i), "").Body)
		whole := client.Post(gatewaytest.CallBody(fmt.Sprint("op", i), `{"kind":"json"}`)).Body
		assert.Contains(t, whole, want[1:])
		assert.NotContains(t, whole, "token")
		for _, kind := range []string{"cut", "text"} {
			assert.Equal(t, "backend_unavailable", client.REST("GET", fmt.Sprintf("/r/%d/%s", i, kind), "").
				Code(), "what cannot be filtered is not shown")
		}
	}
}

func TestDroppingEqualsDeletingFromTheTree(t *testing.T) {
	p, err := folder(`operations: {op: {route: GET /, scopes: a, result: {drop: ["**.a"]}}}`, "").Load()
	require.NoError(t, err)
	// tree returns a value, and the same without its fields named a.
	var tree func(t *rapid.T, depth int) (whole, rest any)
	tree = func(t *rapid.T, depth int) (any, any) {
		keys := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", `",`, "aa"}), 0, 3).Draw(t, "keys")
		switch rapid.IntRange(0, min(depth, 2)).Draw(t, "kind") {
		case 0:
			return strings.Join(keys, ""), strings.Join(keys, "")
		case 1:
			whole, rest := make([]any, len(keys)), make([]any, len(keys))
			for i := range keys {
				whole[i], rest[i] = tree(t, depth-1)
			}
			return whole, rest
		}
		whole, rest := map[string]any{}, map[string]any{}
		for _, key := range keys {
			whole[key], rest[key] = tree(t, depth-1)
		}
		delete(rest, "a")
		return whole, rest
	}
	rapid.Check(t, func(t *rapid.T) {
		whole, rest := tree(t, 5)
		filtered, err := p.Operations[0].Filter.Apply([]byte(schema.JSON(whole)))
		require.NoError(t, err)
		require.Equal(t, schema.JSON(rest), string(filtered))
	})
}

func TestASharedGuardHoldsWhereAnOperationLacksTheArgument(t *testing.T) {
	for _, guard := range []string{"bind: team.slug", "fixed: 7", "hide: true"} {
		_, client := serve(t,
			folder("arguments: {account_id: {"+guard+"}}\noperations: {free: {scopes: a}, list: {scopes: a}}", guarded), gatewaytest.Echo)
		assert.Equal(t, "invalid_request", client.Call("free", `{"body":{"accountId":"zeta"}}`).Code(), guard)
		assert.Equal(t, "invalid_request", client.REST("POST", "/r/free", `{"account_id":"zeta"}`).Code(), guard)
		assert.Equal(t, `POST /free application/json {"a":1}`, received(client.Call("free", `{"body":{"a":1}}`)))
	}
}

func TestASharedGuardRefusesANestedFieldUnlessItsArgumentIsListed(t *testing.T) {
	for argument, body := range map[string]string{
		"body":  `{type: array, items: {properties: {account: {type: string}}}}`,
		"order": `{properties: {order: {properties: {account: {type: string}}}}}`,
	} {
		load := func(listed string) error {
			_, err := folder("arguments: {account: {bind: team.slug}}\noperations: {own: "+
				"{route: 'GET /{account}', scopes: a}, op: {scopes: a, arguments: {"+listed+"}}}",
				"paths: {/orders: {post: {operationId: op, requestBody: {content: {application/json: {schema: "+body+"}}}}}}").Load()
			return err
		}
		require.ErrorContains(t, load(""), "op takes "+argument+".account")
		require.NoError(t, load(argument+": {}"))
	}
}
