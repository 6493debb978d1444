package gatewaytest

import (
	"embed"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"testing"

	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
)

//go:embed notes
var notes embed.FS

// Notes returns a small plugin for tests of the gateway itself.
func Notes() []openapi.Folder {
	files, _ := fs.Sub(notes, "notes")
	return []openapi.Folder{{Name: "notes", Files: files}}
}

// StartNotes serves [Notes] in the environment local, at http://localhost/mcp,
// in front of backend. Settings are more keys of the endpoint, as YAML in one line.
func StartNotes(t testing.TB, backend http.Handler, settings string) *Gateway {
	t.Helper()
	g := New(t)
	return g.Start(Notes(), `environments: {local: {products: {notes: {url: "http://localhost/mcp", backend: {url: %q}, %s}}}}`, g.Backend(backend), settings)
}

// Echo is a backend that answers with the request that it received.
var Echo = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(Object{"request": r.Method + " " + r.RequestURI, "header": r.Header, "body": string(body)})
})
