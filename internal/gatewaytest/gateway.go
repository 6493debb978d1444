// Package gatewaytest runs a real gateway inside a test, on real listeners and
// a real database, and calls it as clients do.
package gatewaytest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/server"
	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Secret is the gateway's only entry in secrets.
const Secret = "a secret for tests, long enough to be accepted"

// Gateway is one server. Its listeners are bound before it starts, so that
// backends and the configuration can know its addresses.
type Gateway struct {
	// Address is the public listener's, and OpsURL the ops listener's.
	Address, OpsURL string
	// Database is the database's address. Replicas share one.
	Database string
	// Dir holds gatehouse.yaml.
	Dir string
	// HTTP reaches the public listener whatever host a URL names.
	HTTP *http.Client

	// These are set by Start.
	Config *config.Config
	DB     *store.DB
	// Stop shuts the server down gracefully, and waits for it.
	Stop func()

	t       testing.TB
	options server.Options
	realms  *realm.Store
	log     logBuffer
}

// New binds a gateway's listeners.
func New(t testing.TB) *Gateway {
	t.Helper()
	return NewOn(t, storetest.Address(t))
}

// NewOn is New with a database of the caller's choice.
func NewOn(t testing.TB, database string) *Gateway {
	t.Helper()
	g := &Gateway{t: t, Database: database, Dir: t.TempDir()}
	var err error
	g.options.Public, g.options.Ops, err = server.Listen(t.Context(), "127.0.0.1:0", "127.0.0.1:0")
	require.NoError(t, err)
	g.options.Version, g.options.Log = "test", telemetry.NewDirectLog(&g.log)
	g.Address, g.OpsURL = g.options.Public.Addr().String(), "http://"+g.options.Ops.Addr().String()
	g.HTTP = Via(func() string { return g.Address })
	return g
}

// Via returns an HTTP client that connects to address(), whatever host a URL names.
func Via(address func() string) *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{MaxIdleConnsPerHost: 100, DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, address())
		}},
	}
}

// Start serves a configuration, which needs no database or secrets, until the
// test ends. The arguments fill in its fmt verbs.
func (g *Gateway) Start(plugins []sdk.Plugin, yaml string, args ...any) *Gateway {
	t := g.t
	t.Helper()
	path := filepath.Join(g.Dir, "gatehouse.yaml")
	head := fmt.Sprintf("database: %q\nsecrets: [%q]\n", g.Database, Secret)
	require.NoError(t, os.WriteFile(path, fmt.Appendf([]byte(head), yaml, args...), 0o600))
	var err error
	g.Config, err = config.Load(path, plugins)
	require.NoError(t, err)
	g.DB, err = store.Open(t.Context(), g.Config.Database, 0, store.Gateway)
	require.NoError(t, err)
	g.realms, err = realm.Open(t.Context(), g.DB)
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- server.Run(ctx, g.Config, g.DB, g.options) }()
	g.Stop = sync.OnceFunc(func() {
		g.HTTP.CloseIdleConnections()
		cancel()
		require.NoError(t, <-stopped)
	})
	t.Cleanup(func() {
		g.Stop()
		require.NoError(t, g.DB.Close())
	})
	require.Equal(t, "ready\n", g.Ops("/readyz"), g.Log())
	return g
}

// Backend serves a handler until the test ends, and returns its URL.
func (g *Gateway) Backend(handler http.Handler) string {
	backend := httptest.NewServer(handler)
	g.t.Cleanup(backend.Close)
	return backend.URL
}

// Service returns a product's real service, on a database of its own, trusting
// one of this gateway's environments.
func (g *Gateway) Service(environment string, backend service.Service) http.Handler {
	g.t.Helper()
	handler, err := backend.Start(g.t.Context(), service.Deps{
		DB: storetest.Open(g.t, backend.Schema), Log: g.options.Log.Logger,
		Verifier: sdk.NewVerifier(g.OpsURL+"/jwks/"+environment, environment, backend.Name),
	})
	require.NoError(g.t, err)
	return handler
}

// Realm changes an environment as a command does, from outside the server.
func (g *Gateway) Realm(environment string) realm.Realm {
	return g.realms.Realm(environment, realm.Actor{Name: "test", Door: "cli"})
}

// Ops returns the body of a page of the ops listener.
func (g *Gateway) Ops(path string) string {
	g.t.Helper()
	response, err := http.Get(g.OpsURL + path)
	require.NoError(g.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(g.t, err)
	return string(body)
}

// Metric returns the value of one series, written as /metrics writes it, or "".
func (g *Gateway) Metric(series string) string {
	_, after, _ := strings.Cut(g.Ops("/metrics"), "\n"+series+" ")
	value, _, _ := strings.Cut(after, "\n")
	return value
}

// Log returns all that the gateway and its services have logged.
func (g *Gateway) Log() string {
	g.log.Lock()
	defer g.log.Unlock()
	return g.log.buffer.String()
}

type logBuffer struct {
	sync.Mutex
	buffer bytes.Buffer
}

func (l *logBuffer) Write(line []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.buffer.Write(line)
}

// Within requires done to hold within the 2 seconds in which every change must take effect.
func Within(t testing.TB, what string, done func() bool) {
	t.Helper()
	Until(t, 2*time.Second, what, done)
}

// Until requires done to hold before patience runs out.
func Until(t testing.TB, patience time.Duration, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "waited %s for: %s", patience, what)
	}
}
