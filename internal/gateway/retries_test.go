package gateway_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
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
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func keyed(key, text string) gatewaytest.Object {
	return gatewaytest.Object{"text": text, "idempotency_key": key}
}

func TestARepeatGetsTheFirstResult(t *testing.T) {
	var writes atomic.Int64
	g, client := start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"secret":"hunter2","write":%d}`, writes.Add(1))
	}), "")
	marked := make([]bool, 20)
	var calls sync.WaitGroup
	for i := range marked {
		calls.Go(func() {
			response := client.Post(gatewaytest.CallBody("create_note", keyed("k", "a")))
			assert.Equal(t, "1", response.Text("result.structuredContent.write"), response.Body)
			marked[i] = response.Get("result._meta.gatehouse/replayed") == true
		})
	}
	calls.Wait()
	assert.ElementsMatch(t, append(slices.Repeat([]bool{true}, 19), false), marked)
	overREST := client.REST("POST", "/api/notes", `{"message":"a"}`, "Idempotency-Key", "k")
	assert.Equal(t, []any{201, "1", "true"}, []any{overREST.Status, overREST.Text("write"), overREST.Header.Get("Idempotent-Replayed")})
	assert.Contains(t, client.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).Text("result.tools.0.inputSchema"), "idempotency_key")

	assert.Contains(t, client.Call("create_note", keyed("k", "b")).Text("error.message"), "already used")
	assert.Equal(t, "invalid_request", client.Call("replace_note", `{"id":"1","text":"a","idempotency_key":"k"}`).Code())
	assert.Equal(t, "invalid_request", client.Call("create_note", keyed(strings.Repeat("k", 256), "a")).Code())
	assert.Equal(t, "2", g.Key("local", "notes", policy.Service, realm.KeySpec{}).
		Must("create_note", keyed("k", "a")).Text("write"), "keys are per credential")

	upload := func(file string) gatewaytest.Response {
		return client.REST("POST", "/api/notes/1/file", file, "Idempotency-Key", "file")
	}
	assert.Equal(t, []string{"3", "3", "invalid_request"}, []string{
		upload("a").Text("write"), upload("a").Text("write"), upload("b").Code(),
	})

	for _, boundary := range []string{"first", "second"} {
		form := fmt.Sprintf("--%s\r\nContent-Disposition: form-data; name=file\r\n\r\na\r\n--%[1]s--\r\n", boundary)
		sent := client.REST("POST", "/api/notes/1/file", form, "Idempotency-Key",
			"form", "Content-Type", "multipart/form-data; boundary="+boundary)
		assert.Equal(t, "4", sent.Text("write"), sent.Body)
	}

	var sealed [][]byte
	require.NoError(t, g.DB.Table("replays").Pluck("sealed", &sealed).Error)
	assert.Len(t, sealed, 4)
	assert.NotContains(t, string(bytes.Join(sealed, nil)), "content_type")

	require.NoError(t, g.DB.Exec("UPDATE replays SET expires_at = ?", time.Now()).Error)
	assert.Equal(t, "5", client.Must("create_note", keyed("k", "b")).Text("write"), "a key is free again after its day")
	_, err := g.Realm("local").Deny(t.Context(), g.Config.Endpoints[0].Plugin, realm.Rule{Writes: true})
	require.NoError(t, err)
	gatewaytest.Within(t, "a replay to be denied", func() bool { return client.Call("create_note", keyed("k", "b")).Code() == "forbidden" })
	client.Must("list_notes", "{}")
}

func TestAKeyIsReleasedOnlyIfNothingCanHaveHappened(t *testing.T) {
	var status, writes atomic.Int64
	_, client := start(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		writes.Add(1)
		w.WriteHeader(int(status.Swap(http.StatusOK)))
	}), "")
	for first, want := range map[int]struct {
		repeat string
		writes int64
	}{429: {"", 2}, 409: {"", 2}, 402: {"", 2}, 500: {"backend_unavailable", 1}} {
		status.Store(int64(first))
		writes.Store(0)
		arguments := keyed(fmt.Sprint(first), "a")
		require.NotEmpty(t, client.Call("create_note", arguments).Code())
		assert.Equal(t, want.repeat, client.Call("create_note", arguments).Code(), first)
		assert.Equal(t, want.writes, writes.Load(), first)
	}
	assert.Contains(t, client.Call("create_note", keyed("500", "a")).Text("error.message"), "unknown outcome, so it was not run again")

	g := gatewaytest.New(t)
	g.Start(gatewaytest.Notes(),
		`environments: {local: {products: {notes: {url: "http://localhost/mcp", backend: {url: "http://%s"}}}}}`, testbed.FreeAddress())
	client = g.Key("local", "notes", policy.Service, realm.KeySpec{})
	for _, text := range []string{"a", "b"} {
		assert.Contains(t, client.Call("create_note", keyed("k", text)).Text("error.message"), "nothing was sent")
	}
}

func TestARepeatThatWaitedMeetsTheRulesOfItsAnswer(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	g, client := start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte("slow")) {
			close(arrived)
			<-release
		}
		w.WriteHeader(http.StatusNoContent)
	}), "")
	var first, repeat gatewaytest.Response
	var calls sync.WaitGroup
	calls.Go(func() { first = client.Call("create_note", keyed("k", "slow")) })
	<-arrived
	calls.Go(func() { repeat = client.Call("create_note", keyed("k", "slow")) })
	gatewaytest.Within(t, "the repeat to wait", func() bool {
		return g.Metric(`gatehouse_calls_in_flight{environment="local",product="notes"}`) == "2"
	})
	require.NoError(t, deny(t, g, realm.Rule{Team: "acme", Pattern: "create_note", When: `args.text.startsWith("s")`}))
	gatewaytest.Within(t, "the rule to hold", func() bool { return client.Call("create_note", `{"text":"s"}`).Code() == "forbidden" })
	close(release)
	calls.Wait()
	assert.Equal(t, []string{"", "forbidden"}, []string{first.Code(), repeat.Code()})
}

func TestARepeatThatWaitedIsAuthorizedBeforeItIsSent(t *testing.T) {
	var writes atomic.Int64
	refuse := make(chan struct{})
	g, client := startWith(t, "", "", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && writes.Add(1) == 1 {
			<-refuse
			w.WriteHeader(http.StatusConflict)
			return
		}
		gatewaytest.Echo(w, r)
	})
	const arguments = `{"text":"a","idempotency_key":"k"}`
	var calls sync.WaitGroup
	calls.Go(func() { client.Call("create_note", arguments) })
	gatewaytest.Until(t, 5*time.Second, "the first call", func() bool { return writes.Load() == 1 })
	var repeat gatewaytest.Response
	calls.Go(func() { repeat = client.Call("create_note", arguments) })
	gatewaytest.Within(t, "the repeat", func() bool {
		return g.Metric(`gatehouse_calls_in_flight{environment="local",product="notes"}`) == "2"
	})
	require.NoError(t, g.Realm("local").Revoke(t.Context(), client.ID))
	gatewaytest.Within(t, "the revocation", func() bool { return client.Call("list_notes", "{}").Code() == "token_revoked" })
	close(refuse)
	calls.Wait()
	assert.Equal(t, "token_revoked", repeat.Code())
	assert.EqualValues(t, 1, writes.Load())
}
