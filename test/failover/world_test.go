//go:build integration

// Package failover takes the gateway's database, Redis and backends away, moves
// them, and puts poolers in front of them. All of them are real.
package failover

import (
	"cmp"
	"net/http"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

// world is a gateway whose database is behind an address that can move.
type world struct {
	*gatewaytest.Gateway
	t       *testing.T
	primary *testbed.Postgres
	relay   *testbed.Relay
	writes  atomic.Int64
}

func newWorld(t *testing.T, tap testbed.Tap) *world {
	t.Parallel()
	w := &world{t: t, primary: newPostgres(t)}
	w.relay = testbed.NewRelay(t, w.primary.Host())
	w.relay.Tap(tap)
	w.Gateway = w.replica(database(w.relay.Address), "")
	return w
}

func newPostgres(t *testing.T) *testbed.Postgres {
	postgres, err := testbed.NewPostgres()
	require.NoError(t, err)
	t.Cleanup(postgres.Remove)
	return postgres
}

func database(host string) string { return "postgres://test@" + host + "/postgres?sslmode=disable" }

// replica starts a gateway. Settings are more top-level YAML.
func (w *world) replica(database, settings string) *gatewaytest.Gateway {
	g := gatewaytest.New(w.t)
	g.Database = cmp.Or(database, g.Database)
	backend := g.Backend(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			w.writes.Add(1)
		}
		gatewaytest.Echo(out, r)
	}))
	const config = `%s
environments: {local: {products: {notes: {url: "http://localhost/mcp", backend: {url: %q}, ` +
		`limits: {address: off, team: 100000/m, credential: 100000/m}}}}}`
	return g.Start(gatewaytest.Notes(), config, settings, backend)
}

// key returns one that the gateway has cached.
func key(g *gatewaytest.Gateway) gatewaytest.Client {
	client := g.Key("local", "notes", policy.Service, realm.KeySpec{})
	client.Must("list_notes", "{}")
	return client
}

// operator is someone who changes a database from another process.
func (w *world) operator(host string) (realm.Realm, *store.DB) {
	db, err := store.Open(w.t.Context(), database(host), 0, store.Gateway)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = db.Close() })
	realms, err := realm.Open(w.t.Context(), db)
	require.NoError(w.t, err)
	return realms.Realm("local", realm.Actor{Name: "operator"}), db
}

func (w *world) promote() *testbed.Postgres {
	promoted, err := w.primary.Promoted()
	require.NoError(w.t, err)
	w.t.Cleanup(promoted.Remove)
	return promoted
}

// requireStops requires a key to be refused, as revoked or for want of a database, within 2 s and from then on.
func (w *world) requireStops(client gatewaytest.Client) {
	w.t.Helper()
	status := func() int { return client.Call("list_notes", "{}").Status }
	gatewaytest.Within(w.t, "the key to stop working", func() bool { return status() != http.StatusOK })
	gatewaytest.Until(w.t, 15*time.Second, "the key to be known as revoked", func() bool {
		got := status()
		require.NotEqual(w.t, http.StatusOK, got)
		return got == http.StatusUnauthorized
	})
}

func (w *world) requireWrites(client gatewaytest.Client) {
	w.t.Helper()
	gatewaytest.Until(w.t, 15*time.Second, "writes to work", func() bool { return client.Call("create_note", `{"text":"a"}`).Code() == "" })
}
