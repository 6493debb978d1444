package gateway_test

import (
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

func TestCallsAreRecordedWithoutTheirContents(t *testing.T) {
	var g *gatewaytest.Gateway
	trail := func(operation string) []audit.Entry {
		entries, err := audit.Entries(t.Context(), g.DB, audit.Filter{Environment: "local", Operation: operation}, "", 100)
		assert.NoError(t, err)
		return entries
	}
	g, _ = start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut && assert.Len(t, trail("replace_note"), 1, "the row comes before the write") {
			assert.Equal(t, audit.Unknown, trail("replace_note")[0].Outcome)
		}
		gatewaytest.Echo(w, r)
	}), "")
	member, viewer := g.Key("local", "notes", policy.Member, realm.KeySpec{}), g.Key("local", "notes", policy.Viewer, realm.KeySpec{})
	written := member.Must("replace_note", `{"id":"n7","text":"hunter2"}`)
	member.Must("list_notes", `{"query":"hunter2"}`)
	member.Call("list_notes", `{"hunter2":1}`)
	for range 5 {
		viewer.Call("create_note", `{"text":"hunter2"}`)
	}
	metrics := g.Ops("/metrics")
	for _, series := range []string{
		`gatehouse_tool_calls_total{environment="local",outcome="ok",product="notes",tool="list_notes"} 1`,
		`gatehouse_tool_calls_total{environment="local",outcome="invalid_request",product="notes",tool="list_notes"} 1`,
		`gatehouse_tool_calls_total{environment="local",outcome="ok",product="notes",tool="create_note"} 0`,
		`gatehouse_tool_call_duration_seconds_count{environment="local",product="notes",tool="list_notes"} 2`,
		`gatehouse_backend_duration_seconds_count{environment="local",product="notes",tool="list_notes"} 1`,
		`gatehouse_team_calls_total{environment="local",outcome="denied",product="notes",team="acme"} 5`,
		`gatehouse_refusals_total{environment="local",product="notes",reason="platform_policy"} 5`,
	} {
		assert.Contains(t, metrics, series+"\n")
	}
	g.Stop()

	write := trail("replace_note")[0]
	assert.Equal(t, []string{"member@example.com", member.ID, "127.0.0.1", written.Header.Get("X-Request-Id"), "n7", "ok"},
		[]string{write.Actor, write.CredentialID, write.Address, write.RequestID, write.Target, write.Outcome})
	denials, denied := trail("create_note"), int64(0)
	for _, denial := range denials {
		denied += denial.Count
	}
	assert.EqualValues(t, 5, denied)
	assert.Less(t, len(denials), 5, "like denials share a row")
	assert.Empty(t, trail("list_notes"))

	totals, err := audit.Busiest(t.Context(), g.DB, audit.Filter{Environment: "local"}, []string{"tool"}, 10)
	require.NoError(t, err)
	require.Len(t, totals, 3)
	assert.Equal(t, []any{"list_notes", int64(2), int64(1)}, []any{totals[1].Tool, totals[1].Calls, totals[1].Errors})
	assert.Equal(t, 8, strings.Count(g.Log(), `"msg":"call"`))
	credential, err := g.Realm("local").Credential(t.Context(), member.ID)
	require.NoError(t, err)
	assert.NotNil(t, credential.LastUsedAt)
	for _, private := range []string{"hunter2", member.Secret, gatewaytest.Secret} {
		assert.NotContains(t, g.Log()+metrics+fmt.Sprint(trail("")), private)
	}
}

func TestAWriteThatCannotBeAuditedIsNotSent(t *testing.T) {
	g, client := start(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { assert.Equal(t, http.MethodGet, r.Method) }), "")
	require.NoError(t, g.DB.Exec("DROP TABLE audit").Error)
	assert.Equal(t, http.StatusServiceUnavailable, client.REST("POST", "/api/notes", `{"text":"a"}`).Status)
	client.Must("list_notes", "{}")
}

func TestAnUnreadFeedMeans503AndNever401(t *testing.T) {
	g := gatewaytest.New(t)
	g.Start(gatewaytest.Notes(), `database_grace: 1s
environments: {local: {products: {notes: {url: "http://localhost/mcp", backend: {url: %q}}}}}`, g.Backend(gatewaytest.Echo))
	client := g.Key("local", "notes", policy.Service, realm.KeySpec{})
	client.Must("list_notes", "{}")
	becomes := func(want int) {
		gatewaytest.Until(t, 10*time.Second, http.StatusText(want), func() bool {
			status := client.Call("list_notes", "{}").Status
			require.Contains(t, []int{http.StatusOK, http.StatusServiceUnavailable}, status)
			return status == want
		})
	}
	require.NoError(t, g.DB.Exec("ALTER TABLE feed RENAME TO hidden").Error)
	becomes(http.StatusServiceUnavailable)
	assert.Equal(t, "ready\n", g.Ops("/readyz"))
	require.NoError(t, g.DB.Exec("ALTER TABLE hidden RENAME TO feed").Error)
	becomes(http.StatusOK)
}

func TestInventedNamesAddNoSeries(t *testing.T) {
	g, client := start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprintf(w, `{"error":{"code":%[1]q,"message":"No.","details":{"limited_by":%[1]q,"layer":%[1]q}}}`, r.URL.Path)
	}), "limits: off")
	series := func(from, to int) int {
		for i := from; i < to; i++ {
			client.Call(fmt.Sprint("tool_", i), "{}")
			if i%50 == 0 {
				client.Call("get_note", gatewaytest.Object{"id": fmt.Sprint(i)})
				client.REST("GET", fmt.Sprint("/api/path", i), "")
				client.Post(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"method%d"}`, i))
			}
		}
		return strings.Count(g.Ops("/metrics"), "\ngatehouse_")
	}
	assert.Equal(t, series(0, 1), series(1, 1001))
}

func TestShutdownFailsReadinessThenLetsCallsFinish(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	g := gatewaytest.New(t)
	g.Start(gatewaytest.Notes(), `drain_delay: 1s
environments: {local: {products: {notes: {url: "http://localhost/mcp", backend: {url: %q}}}}}`,
		g.Backend(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				close(arrived)
				<-release
			}
		})))
	client := g.Key("local", "notes", policy.Service, realm.KeySpec{})
	var running sync.WaitGroup
	running.Go(func() { client.Must("create_note", `{"text":"a"}`) })
	<-arrived
	running.Go(g.Stop)
	gatewaytest.Within(t, "readiness to fail", func() bool { return g.Ops("/readyz") == "stopping\n" })
	client.Must("list_notes", "{}")
	gatewaytest.Until(t, 10*time.Second, "the listener to close", func() bool {
		conn, err := net.Dial("tcp", g.Address)
		return err != nil || conn.Close() != nil
	})
	close(release)
	running.Wait()
	entries, err := audit.Entries(t.Context(), g.DB, audit.Filter{Environment: "local"}, "", 1)
	require.NoError(t, err)
	assert.Equal(t, []string{"create_note", "ok"}, []string{entries[0].Operation, entries[0].Outcome})
}

func TestTracesContinueFromTheCallerToTheBackend(t *testing.T) {
	const traceID, parent = "4bf92f3577b34da6a3ce929d0e0e4736", "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_notes","_meta":{"traceparent":"` + parent + `"}}}`
	_, client := start(t, gatewaytest.Echo, "")
	assert.Empty(t, client.Post(call).Text("result.structuredContent.header.Traceparent"), "traces are off by default")

	spans := make(chan *tracepb.Span, 10)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var export tracepb.TracesData
		body, _ := io.ReadAll(r.Body)
		assert.NoError(t, proto.Unmarshal(body, &export))
		for _, span := range export.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans() {
			spans <- span
		}
	}))
	defer collector.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
	g, client := start(t, gatewaytest.Echo, "")
	passed := client.Post(call).Text("result.structuredContent.header.Traceparent.0")
	assert.Contains(t, client.REST("GET", "/api/notes", "", "Traceparent", parent).Text("header.Traceparent.0"), traceID)
	g.Stop()
	require.Len(t, spans, 4)
	toBackend, own := <-spans, <-spans
	assert.Equal(t, []string{"mcp list_notes", "00f067aa0ba902b7"}, []string{own.GetName(), hex.EncodeToString(own.GetParentSpanId())})
	assert.Equal(t, own.GetSpanId(), toBackend.GetParentSpanId())
	assert.Equal(t, fmt.Sprintf("00-%s-%x-01", traceID, toBackend.GetSpanId()), passed)
	assert.Contains(t, g.Log(), `"trace_id":"`+traceID)
}

func TestEachOfManyWritesAtOnceHasItsRow(t *testing.T) {
	g, client := start(t, gatewaytest.Echo, "")
	var want []string
	for _, writers := range []int{40, 3, 1} { // each group expects as many writers as the last had
		requests := make([]string, writers)
		var calls sync.WaitGroup
		for i := range requests {
			calls.Go(func() { requests[i] = client.Call("create_note", `{"text":"a"}`).Header.Get("X-Request-Id") })
		}
		calls.Wait()
		want = append(want, requests...)
	}
	g.Stop()
	var rows []string
	require.NoError(t, g.DB.Table("audit").Where("operation = 'create_note' AND outcome = 'ok'").Pluck("request_id", &rows).Error)
	assert.ElementsMatch(t, want, rows)
}
