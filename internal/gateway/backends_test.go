package gateway_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

func TestStoredSecretsGoToTheBackendAndNowhereElse(t *testing.T) {
	g := gatewaytest.New(t)
	g.Start(gatewaytest.Notes(), `environments: {local: {products: {notes: {url: `+
		`"http://localhost/mcp", backend: {url: %q, auth: stored}}}}}`, g.Backend(gatewaytest.Echo))
	first, second := g.Key("local", "notes", policy.Service, realm.KeySpec{}), g.Key("local", "notes", policy.Service, realm.KeySpec{})
	other, r := g.Key("local", "notes", policy.Service, realm.KeySpec{Team: "other"}), g.Realm("local")
	sends := func(client gatewaytest.Client, want string) {
		t.Helper()
		gatewaytest.Within(t, want, func() bool {
			response := client.Call("list_notes", "{}")
			return response.Code()+response.Text("header.Authorization.0") == want
		})
	}
	sends(first, "forbidden")
	assert.Empty(t, first.Tools())

	team, key := realm.SecretHolder{Team: "acme", Product: "notes"}, realm.SecretHolder{CredentialID: second.ID, Product: "notes"}
	require.ErrorContains(t, r.SetBackendSecret(t.Context(), g.Config.Keyring, team, first.Secret), "Gatehouse's own")
	require.NoError(t, r.SetBackendSecret(t.Context(), g.Config.Keyring, team, "hunter2-team\r\n"))
	require.NoError(t, r.SetBackendSecret(t.Context(), g.Config.Keyring, key, "hunter2-key"))
	sends(first, "Bearer hunter2-team")
	sends(second, "Bearer hunter2-key")
	sends(other, "forbidden")
	stored, err := r.BackendSecrets(t.Context())
	require.NoError(t, err)
	assert.NotContains(t, g.Log()+string(stored[0].Sealed)+string(stored[1].Sealed), "hunter2")
	require.NoError(t, r.RemoveBackendSecret(t.Context(), key))
	sends(second, "Bearer hunter2-team")
}

func TestABackendMayHaveAPrivateCAAndAskForACertificate(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IsCA: true,
		BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	files := map[string][]byte{
		"cert.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		"key.pem":  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	}

	backend := httptest.NewUnstartedServer(gatewaytest.Echo)
	backend.Config.ErrorLog = log.New(io.Discard, "", 0)
	backend.TLS = &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
		ClientAuth:   tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(),
	}
	backend.TLS.ClientCAs.AppendCertsFromPEM(files["cert.pem"])
	backend.StartTLS()
	defer backend.Close()
	for settings, code := range map[string]string{
		"{}": "backend_unavailable", "{ca: cert.pem}": "backend_unavailable", "{ca: cert.pem, cert: cert.pem, key: key.pem}": "",
	} {
		g := gatewaytest.New(t)
		for name, contents := range files {
			require.NoError(t, os.WriteFile(filepath.Join(g.Dir, name), contents, 0o600))
		}
		g.Start(gatewaytest.Notes(),
			`environments: {local: {products: {notes: {url: "http://localhost/mcp", backend: {url: %q, tls: %s}}}}}`, backend.URL, settings)
		client := g.Key("local", "notes", policy.Service, realm.KeySpec{})
		for range 2 {
			assert.Equal(t, code, client.Call("create_note", `{"text":"a"}`).Code(), settings)
			time.Sleep(20 * time.Millisecond) // long enough for the kept connection to be looked at
		}
	}
}

func TestARefusalDoesNotShowDroppedFields(t *testing.T) {
	g := gatewaytest.New(t)
	manifest := `{name: shop, key_prefixes: {key: shop}, paths: {rest: /api}, ` +
		`operations: {order: {route: GET /order, scopes: any, result: {drop: [margin]}}}}`
	g.Start([]sdk.Plugin{{Files: fstest.MapFS{"plugin.yaml": {Data: []byte(manifest)}}}},
		`environments: {local: {products: {shop: {url: "http://localhost/mcp", teams: ["*"], backend: {url: %q}}}}}`,
		g.Backend(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusConflict)
			fmt.Fprint(w, `{"margin":"hunter2","error":{"code":"stale","message":"It changed.","details":{"margin":"hunter2"}}}`)
		})))
	client := g.Key("local", "shop", policy.Service, realm.KeySpec{})
	for _, response := range []gatewaytest.Response{client.Call("order", "{}"), client.REST("GET", "/api/order", "")} {
		assert.Equal(t, "It changed.", response.Text("error.message"))
		assert.NotContains(t, response.Body, "hunter2")
	}
}
