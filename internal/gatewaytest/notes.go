package gatewaytest

import (
	"embed"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"testing"
	"testing/fstest"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

//go:embed notes
var notes embed.FS

// Notes returns a small plugin for tests of the gateway itself.
func Notes() []sdk.Plugin {
	files, _ := fs.Sub(notes, "notes")
	return []sdk.Plugin{{Dir: "notes", Files: files}}
}

// StartNotes serves [Notes] in the environment local, at http://localhost/mcp,
// in front of backend. Settings are more keys of the endpoint, as YAML in one line.
func StartNotes(t testing.TB, backend http.Handler, settings string) *Gateway {
	t.Helper()
	g := New(t)
	return g.Start(Notes(), `environments: {local: {products: {notes: {url: "http://localhost/mcp", backend: {url: %q}, %s}}}}`,
		g.Backend(backend), settings)
}

// Echo is a backend that answers with the request that it received.
var Echo = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(Object{"request": r.Method + " " + r.RequestURI, "header": r.Header, "body": string(body)})
})

// Plugin returns a plugin named app, with the scope all and REST under /api. The
// manifest holds its other keys, such as operations.
func Plugin(manifest string) []sdk.Plugin {
	const head = "name: app\nmulti_tenant: true\nkey_prefixes: {key: app}\npaths: {rest: /api}\nscopes: {all: {description: All}}\n"
	return []sdk.Plugin{{Dir: "app", Files: fstest.MapFS{"plugin.yaml": {Data: []byte(head + manifest)}}}}
}

// StartPlugin serves [Plugin] as [StartNotes] serves its own.
func StartPlugin(t testing.TB, manifest string, backend http.Handler, settings string) *Gateway {
	t.Helper()
	g := New(t)
	const config = `environments: {local: {products: {app: {url: "http://localhost/mcp", backend: {url: %q}, %s}}}}`
	return g.Start(Plugin(manifest), config, g.Backend(backend), settings)
}
