package console_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

func TestFormsShowTheBackendsIDsAsTheyAre(t *testing.T) {
	var answer atomic.Value
	g := gatewaytest.New(t)
	g.Start([]sdk.Plugin{{Dir: "shop", Files: fstest.MapFS{"plugin.yaml": {Data: []byte(`
name: shop
multi_tenant: true
projects: true
key_prefixes: {key: shk}
scopes: {read: {}}
operations:
  list_projects: {route: GET /projects, scopes: read, arguments: {region: {schema: {type: integer, enum: [9007199254740993]}}}}
`)}}}}, `environments: {live: {products: {shop: {url: "http://live.test/shop", backend: {url: %q}}}}}`,
		g.Backend(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, answer.Load())
		})))
	owner := g.SignIn("live", "shop", "acme", policy.Owner)
	for body, ids := range map[string][]string{
		`{"links":[{"rel":"next"}],"results":[{"id":9007199254740993},{"id":"p2"}]}`: {"9007199254740993", "p2"},
		`{"owners":[{"id":"u1"}],"projects":[{"id":"p1"}]}`:                          {"p1"},
		`{"owners":[{"id":"u1"}],"projects":[]}`:                                     nil,
		`[{"id":7,"name":"Outlet"}]`:                                                 {"7"},
		`[{"id":""},{"id":null}]`:                                                    nil,
	} {
		answer.Store(body)
		form := owner.Get(shop + "keys/new")
		assert.Equal(t, ids, form.FindAll(`name="project" value="(.*?)"`), body)
		assert.Contains(t, form.Body, `name="projects"`)
	}
	assert.Contains(t, owner.Get(shop+"tools/try?name=list_projects").Body, "One of: 9007199254740993")
}
