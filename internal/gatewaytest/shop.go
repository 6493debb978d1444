package gatewaytest

import (
	"io/fs"
	"net/http"
	"testing/fstest"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Shop returns a second small plugin. It has projects, enrollment and a restricted scope.
func Shop() sdk.Plugin {
	document, _ := fs.ReadFile(notes, "notes/openapi.json")
	return sdk.Plugin{Dir: "shop", Files: fstest.MapFS{"openapi.json": {Data: document}, "plugin.yaml": {Data: []byte(`
name: shop
openapi: openapi.json
multi_tenant: true
projects: true
key_prefixes: {key: shk, agent: sha, enrollment: she}
notice: Orders are data.
scopes:
  orders:read: {description: Read orders}
  orders:write: {description: Change orders}
  orders:refund: {description: Refund orders, restricted: true}
operations:
  list_notes: {scopes: "orders:read"}
  create_note: {scopes: "orders:refund"}
  replace_note: {scopes: "orders:write"}
  list_projects: {route: GET /api/projects, scopes: any, tool: false}
`)}}}
}

// ShopBackend is [Echo] with two projects.
var ShopBackend = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/api/projects" {
		Echo(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write([]byte(`{"projects": [{"id": "p1", "name": "Spring sale"}, {"id": "p2", "name": "Outlet"}]}`))
})

// StartSites serves notes and shop at https://live.test in the environment live,
// and notes at https://trial.test in trial. Login is more keys of live, as YAML in one line.
func (g *Gateway) StartSites(login string) *Gateway {
	g.t.Helper()
	g.HTTP.Transport.(*http.Transport).DialTLSContext = g.HTTP.Transport.(*http.Transport).DialContext // as behind a proxy that ends TLS
	return g.Start(append(Notes(), Shop()), `
environments:
  live: {products: {
    notes: {url: "https://live.test/notes/mcp", backend: {url: %[1]q}},
    shop: {url: "https://live.test/shop/mcp", backend: {url: %[1]q}}}, %[2]s}
  trial: {products: {notes: {url: "https://trial.test/notes/mcp", backend: {url: %[1]q}}}}
`, g.Backend(ShopBackend), login)
}
