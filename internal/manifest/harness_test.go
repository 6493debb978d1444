package manifest_test

import (
	"fmt"
	"net/http"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// head is the first four lines of every manifest here.
const head = "name: api\nkey_prefixes: {key: api}\npaths: {rest: /r}\nscopes: {a: {}}\n"

type loadable struct{ sdk.Plugin }

func (l loadable) Load() (*plugin.Plugin, error)      { return manifest.Load(l.Plugin) }
func (l loadable) Inspect() (*manifest.Report, error) { return manifest.Inspect(l.Plugin) }

// folder is a plugin whose document, if it has one, is api.yaml.
func folder(manifest, document string) loadable {
	files := fstest.MapFS{}
	if document != "" {
		manifest += "\nopenapi: api.yaml"
		files["api.yaml"] = &fstest.MapFile{Data: []byte(document)}
	}
	files["plugin.yaml"] = &fstest.MapFile{Data: []byte(head + manifest)}
	return loadable{sdk.Plugin{Dir: "api", Files: files}}
}

// only inspects a document's one operation, whose id is op.
func only(t *testing.T, document string) *manifest.Report {
	t.Helper()
	report, err := folder("operations: {op: {scopes: a}}", document).Inspect()
	require.NoError(t, err)
	return report
}

// serve returns a key of the team acme, whose attribute account is 42 and whose attribute region is eu.
func serve(t *testing.T, f loadable, backend http.Handler) (*gatewaytest.Gateway, gatewaytest.Client) {
	t.Helper()
	g := gatewaytest.New(t)
	g.Start([]sdk.Plugin{f.Plugin}, `environments: {local: {products: {api: {url: "http://localhost/mcp", `+
		`backend: {url: %q, auth: shared}, teams: [acme, bare]}}}}`, g.Backend(backend))
	_, err := g.Realm("local").
		CreateTeam(t.Context(), "acme", realm.TeamSettings{Attributes: map[string]string{"account": "42", "region": "eu"}})
	require.NoError(t, err)
	return g, g.Key("local", "api", policy.Member, realm.KeySpec{})
}

// received is what [gatewaytest.Echo] got, as "METHOD URI [TYPE BODY]", or else the error's message.
func received(r gatewaytest.Response) string {
	switch {
	case r.Code() != "":
		return r.Text("error.message")
	case r.Text("body") == "":
		return r.Text("request")
	}
	body := r.Text("body")
	if body[len(body)-1] == '\n' {
		body = body[:len(body)-1]
	}
	return fmt.Sprint(r.Text("request"), " ", r.Text("header.Content-Type.0"), " ", body)
}
