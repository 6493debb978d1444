package stored

import (
	"log/slog"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/seal"
	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	steerdplugin "github.com/gatehouse-mcp/gatehouse/plugins/steerd"
	stuckbotplugin "github.com/gatehouse-mcp/gatehouse/plugins/stuckbot"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/steerd"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot"
)

// These are in the stored databases, so they never change.
const (
	environment   = "local"
	origin        = "http://localhost"
	deniedTool    = "list_cvs"
	backendSecret = "a sample secret of the backend's"
	attached      = "\x00\xff is not text\r\n"
)

var (
	services = []service.Service{steerd.Service(), stuckbot.Service()}
	schemas  = []store.Schema{store.Gateway, services[0].Schema, services[1].Schema}
)

type object = gatewaytest.Object

// held is what clients kept from before the upgrade. Its secrets open only these samples.
type held struct {
	Steerd, StuckBot, Revoked string // keys
	Client, Access, Refresh   string // an OAuth connection
	Contact                   string // the id that a write with an idempotency key gave
}

// world is a gateway and both services.
type world struct {
	*gatewaytest.Gateway
	t         *testing.T
	databases map[string]*store.DB
}

// start runs them on databases, given by their schema's name.
func start(t *testing.T, addresses map[string]string) *world {
	w := &world{Gateway: gatewaytest.New(t), t: t, databases: map[string]*store.DB{}}
	var backends []any
	for _, product := range services {
		db, err := store.Open(t.Context(), addresses[product.Name], 0, product.Schema)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, db.Close()) })
		handler, err := product.Start(t.Context(), service.Deps{
			DB: db, Log: slog.New(slog.DiscardHandler), Verifier: sdk.NewVerifier(w.OpsURL+"/jwks/"+environment, environment, product.Name),
		})
		require.NoError(t, err)
		w.databases[product.Name], backends = db, append(backends, w.Backend(handler))
	}
	w.Database = addresses[store.Gateway.Name]
	w.Start([]sdk.Plugin{steerdplugin.Plugin(), stuckbotplugin.Plugin()}, `
retention: {audit: 0s, usage: 0s}
environments: {local: {products: {
  steerd: {url: "http://localhost/api/public/v1/mcp", backend: {url: %q}},
  stuckbot: {url: "http://localhost/mcp", backend: {url: %q}}}}}`, backends...)
	return w
}

func (w *world) client(product, secret string) gatewaytest.Client {
	endpoint, err := w.Config.Endpoint(environment, product)
	require.NoError(w.t, err)
	return gatewaytest.Client{T: w.t, HTTP: w.HTTP, URL: endpoint.URL, Origin: origin, Secret: secret}
}

func (w *world) keyring() *seal.Keyring {
	keys, err := seal.NewKeyring([]string{gatewaytest.Secret})
	require.NoError(w.t, err)
	return keys
}

func (w *world) ok(response gatewaytest.Response) gatewaytest.Response {
	w.t.Helper()
	require.Less(w.t, response.Status, http.StatusMultipleChoices, response.Body)
	return response
}

func (w *world) token(fields ...string) gatewaytest.Response {
	return w.ok(w.Browser(origin).PostForm("/oauth/token", gatewaytest.Values(fields...)))
}

func (w *world) addContact(crm gatewaytest.Client) gatewaytest.Response {
	return w.ok(crm.REST(http.MethodPost, "/api/public/v1/contacts", `{"name":"Finance lead"}`, "Idempotency-Key", "first"))
}
