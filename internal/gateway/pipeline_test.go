package gateway_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

func TestArgumentsReachTheBackendAsMeant(t *testing.T) {
	_, client := start(t, gatewaytest.Echo, "")
	for arguments, sent := range map[string]string{
		`{"text":"a","size":9007199254740993}`:                        `{"size":9007199254740993,"text":"a"}`,
		`{"text":"5","size":"5","pinned":"true","extra":"{\"a\":1}"}`: `{"extra":{"a":1},"pinned":true,"size":5,"text":"5"}`,
		`{"text":"a","size":null,"due":null}`:                         `{"due":null,"text":"a"}`,
		`"{\"text\":\"a\"}"`:                                          `{"text":"a"}`,
	} {
		assert.Equal(t, sent+"\n", client.Must("create_note", arguments).Text("body"))
	}
	for arguments, problem := range map[string]string{
		`{}`:                          "text: is required",
		`{"text":null}`:               "text: is required",
		`{"text":5}`:                  "text: got number, want string",
		`{"text":"a","size":"007"}`:   "size: got string, want integer",
		`{"text":"a","size":1.5}`:     "size: got number, want integer",
		`{"text":"a","size":1e99999}`: "a number is past the limit",
		`{"text":"a","colour":null}`:  "colour: is unknown; the fields here are: due, extra, pinned, size, text",
		`{"message":"a"}`:             "message: is unknown",
		`[]`:                          "arguments: must be an object",
	} {
		response := client.Call("create_note", arguments)
		assert.Equal(t, "invalid_request", response.Code(), arguments)
		assert.Contains(t, response.Text("error.message"), problem)
	}
	for _, id := range []string{"", ".", "..", "a/../b"} {
		assert.Contains(t, client.Call("get_note", gatewaytest.Object{"id": id}).Body, "id: must not be empty or only dots")
	}
}

func TestABadBackendGivesAClearErrorAndTheNextCallWorks(t *testing.T) {
	var misbehave atomic.Pointer[http.HandlerFunc]
	var received atomic.Int64
	g, client := start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		received.Add(1)
		if handler := misbehave.Load(); handler != nil {
			(*handler)(w, r)
		} else {
			gatewaytest.Echo(w, r)
		}
	}), "")
	answer := func(status int, contentType, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}
	}
	raw := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprint(conn, text)
			conn.Close()
		}
	}
	for name, c := range map[string]struct {
		backend       http.HandlerFunc
		code, message string
	}{
		"broken JSON":  {answer(200, "application/json", `{"hunter2":`), "backend_unavailable", "not the JSON"},
		"two values":   {answer(200, "application/json", `{},"hunter2":{}`), "backend_unavailable", "not the JSON"},
		"a login page": {answer(200, "text/html", "<html>hunter2"), "backend_unavailable", "not the JSON"},
		"a huge reply": {answer(200, "application/json", `"`+strings.Repeat("a", 8<<20)+`"`), "backend_unavailable", "limit of 8 MiB"},
		"a crash":      {answer(500, "text/plain", "stack trace hunter2"), "backend_unavailable", "status 500"},
		"not HTTP":     {raw("hunter2\r\n\r\n"), "backend_unavailable", "was not HTTP"},
		"a hang-up":    {raw(""), "backend_unavailable", "The outcome is unknown"},
		"its own 401":  {answer(401, "text/plain", "bad key hunter2"), "backend_unavailable", "Tell the operator"},
		"a plain 404":  {answer(404, "text/plain", "no such note"), "not_found", "no such note"},
		"a coded refusal": {
			answer(409, "application/json", `{"error":{"code":"taken","message":"Pick another."}}`), "taken", "Pick another.",
		},
	} {
		misbehave.Store(&c.backend)
		received.Store(0)
		response := client.Call("create_note", `{"text":"a"}`)
		assert.Equal(t, http.StatusOK, response.Status, name)
		assert.Equal(t, c.code, response.Code(), name)
		assert.Contains(t, response.Text("error.message"), c.message, name)
		assert.NotContains(t, response.Body+g.Log(), "hunter2", name)
		assert.EqualValues(t, 1, received.Load(), "%s: a write is sent once", name)
		misbehave.Store(nil)
		client.Must("list_notes", "{}")
	}
	misbehave.Store(new(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })))
	assert.Equal(t, "api_timeout", client.Call("get_health", "{}").Code())
	misbehave.Store(nil)
	client.Must("get_health", "{}")
}

func TestADeadBackendAffectsOnlyItsEndpoint(t *testing.T) {
	g, restarting := gatewaytest.New(t), httptest.NewServer(gatewaytest.Echo)
	g.Start(gatewaytest.Notes(), `
environments:
  one: {products: {notes: {url: "http://one.example.com/mcp", backend: {url: %q}}}}
  two: {products: {notes: {url: "http://two.example.com/mcp", backend: {url: %q}}}}`, restarting.URL, g.Backend(gatewaytest.Echo))
	one, two := g.Key("one", "notes", policy.Service, realm.KeySpec{}), g.Key("two", "notes", policy.Service, realm.KeySpec{})

	one.Must("list_notes", "{}")
	restarting.CloseClientConnections()
	one.Must("list_notes", "{}")
	restarting.CloseClientConnections()
	time.Sleep(20 * time.Millisecond) // for the close to arrive
	one.Must("create_note", `{"text":"a write survives a stale connection too"}`)

	restarting.Close()
	assert.Contains(t, one.Call("list_notes", "{}").Text("error.message"), "cannot be reached, so nothing was sent")
	two.Must("list_notes", "{}")
}

func TestATeamWhoseCallsHangLeavesRoomForOthers(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	g := gatewaytest.New(t)
	g.Start(gatewaytest.Notes(),
		`environments: {local: {products: {notes: {url: "http://localhost/mcp", backend: {url: %q, max_concurrent: 4}}}}}`,
		g.Backend(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/api/notes/hang" {
				arrived <- struct{}{}
				<-release
			}
		})))
	hanging, other := g.Key("local", "notes", policy.Service, realm.KeySpec{}),
		g.Key("local", "notes", policy.Service, realm.KeySpec{Team: "other"})
	var calls sync.WaitGroup
	for range 2 {
		calls.Go(func() { hanging.Must("get_note", `{"id":"hang"}`) })
		<-arrived
	}
	assert.Contains(t, hanging.Call("list_notes", "{}").Text("error.message"), "backend.max_concurrent")
	other.Must("list_notes", "{}")
	close(release)
	calls.Wait()
	hanging.Must("list_notes", "{}")
}

func TestLimitsNameThemselves(t *testing.T) {
	g, first := start(t, gatewaytest.Echo, "limits: {credential: 5/m, team: 7/m}")
	second := g.Key("local", "notes", policy.Service, realm.KeySpec{})
	admitted := func(client gatewaytest.Client, tool, arguments, limit string) (calls int) {
		for ; calls < 10; calls++ {
			if response := client.Call(tool, arguments); response.Code() != "" {
				assert.Equal(t, "rate_limited", response.Code())
				assert.Contains(t, response.Text("error.message"), limit)
				assert.NotEmpty(t, response.Text("error.details.retry_after_seconds"))
				break
			}
		}
		return calls
	}
	assert.Equal(t, 3, admitted(first, "replace_note", `{"id":"1","text":"a"}`, "operation limit of 3/m"))
	assert.Equal(t, 2, admitted(first, "list_notes", "{}", "credential limit of 5/m"))
	assert.Equal(t, 2, admitted(second, "list_notes", "{}", "team limit of 7/m"))
	assert.Equal(t, 5, admitted(g.Key("local", "notes", policy.Service, realm.KeySpec{Team: "other"}), "list_notes", "{}", "credential"))
	refused := first.REST("GET", "/api/notes", "")
	assert.Equal(t, []any{429, "0"}, []any{refused.Status, refused.Header.Get("X-RateLimit-Remaining")})
	assert.NotEmpty(t, refused.Header.Get("Retry-After"))
}

func TestOnlyTrustedProxiesNameTheAddress(t *testing.T) {
	for proxies, want := range map[string][]int{"[]": {401, 429, 429, 429}, "[127.0.0.0/8]": {401, 429, 401, 401}} {
		g := gatewaytest.New(t)
		g.Start(gatewaytest.Notes(), `trusted_proxies: %s
unlimited_addresses: [203.0.113.0/24]
environments: {local: {products: {notes: {url: "http://localhost/mcp", backend: {url: "http://127.0.0.1:1"}, limits: {address: 1/m}}}}}`,
			proxies)
		stranger := gatewaytest.Client{T: t, HTTP: g.HTTP, URL: "http://localhost/mcp"}
		var got []int
		for _, forwarded := range []string{"192.0.2.1", "198.51.100.9, 192.0.2.1, 127.0.0.2", "203.0.113.1", "203.0.113.1"} {
			response := stranger.Post("{}", "X-Forwarded-For", forwarded)
			assert.Equal(t, response.Status == 429, response.Header.Get("Retry-After") != "")
			got = append(got, response.Status)
		}
		require.Equal(t, want, got, proxies)
	}
}
