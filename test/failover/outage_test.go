//go:build integration

package failover

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/fingerprint"
	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

// losing is a tap that loses the answer to the first statement that has the last of
// these texts, once its connection has sent the others. It then calls lost.
func losing(armed *atomic.Bool, lost func(), texts ...string) testbed.Tap {
	return func() func(bool, []byte) bool {
		var seen atomic.Int64
		return func(toServer bool, data []byte) bool {
			next := int(seen.Load())
			switch {
			case toServer && armed.Load() && next < len(texts) && bytes.Contains(data, []byte(texts[next])):
				seen.Add(1)
			case !toServer && next == len(texts) && bytes.Contains(data, []byte{'C', 0, 0, 0}) && armed.CompareAndSwap(true, false):
				lost()
				return false
			}
			return true
		}
	}
}

func TestACallThatWasToldNothingWasDoneRunsOnItsRetry(t *testing.T) {
	for name, texts := range map[string][]string{
		"its claim is not confirmed":     {fingerprint.Of("k", "create_note", `{"text":"a"}`)},
		"its audit row is not confirmed": {"the-request-id", "commit"},
	} {
		t.Run(name, func(t *testing.T) {
			var armed atomic.Bool
			var w *world
			const arguments = `{"text":"a","idempotency_key":"k"}`
			w = newWorld(t, losing(&armed, func() { w.relay.Cut() }, texts...))
			client := key(w.Gateway)
			armed.Store(true)
			refused := client.Post(gatewaytest.CallBody("create_note", arguments), "X-Request-Id", "the-request-id")
			require.Contains(t, refused.Body, "nothing was done")
			time.Sleep(time.Second)
			w.relay.Move(w.primary.Host())
			w.requireWrites(client)

			elsewhere := client
			elsewhere.HTTP = w.replica(database(w.primary.Host()), "").HTTP
			elsewhere.Must("create_note", arguments)
			client.Must("create_note", arguments)
			assert.EqualValues(t, 2, w.writes.Load())
		})
	}
}

func TestUsageIsCountedOnceWhenTheAnswerToItsCommitIsLost(t *testing.T) {
	var armed atomic.Bool
	armed.Store(true)
	w := newWorld(t, losing(&armed, func() {}, "list_notes", "commit"))
	key(w.Gateway)
	gatewaytest.Until(t, 10*time.Second, "the commit", func() bool { return strings.Contains(w.Log(), "cannot store usage") })
	w.Stop()
	_, db := w.operator(w.primary.Host())
	var calls int
	require.NoError(t, db.Raw("SELECT SUM(calls) FROM usage").Scan(&calls).Error)
	assert.Equal(t, 1, calls)
}

func TestABackendWhoseAddressMovesIsDialledAgain(t *testing.T) {
	t.Parallel()
	g := gatewaytest.New(t)
	serve := func(name string) string {
		return strings.TrimPrefix(g.Backend(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"from":%q}`, name)
		})), "http://")
	}
	relay := testbed.NewRelay(t, serve("old"))
	g.Start(gatewaytest.Notes(), `environments: {local: {products: {notes: {url: `+
		`"http://localhost/mcp", backend: {url: "http://%s"}, limits: off}}}}`, relay.Address)
	client := key(g)
	relay.Move(serve("new"))
	gatewaytest.Until(t, 15*time.Second, "the new backend", func() bool { return client.Must("list_notes", "{}").Text("from") == "new" })
}
