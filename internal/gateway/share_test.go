package gateway_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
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

// sendAndStay sends a request to the MCP endpoint on a connection of its own, and reads nothing.
func sendAndStay(t *testing.T, g *gatewaytest.Gateway, client gatewaytest.Client, body string) net.Conn {
	conn, err := net.Dial("tcp", g.Address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	const head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n"
	_, err = fmt.Fprintf(conn, head+"%s", client.Secret, len(body), body)
	require.NoError(t, err)
	return conn
}

func startWith(t *testing.T, top, backendSettings string, backend http.HandlerFunc) (*gatewaytest.Gateway, gatewaytest.Client) {
	g := gatewaytest.New(t)
	const config = `%s
environments: {local: {products: {notes: {url: "http://localhost/mcp", limits: off, backend: {url: %q, %s}}}}}`
	g.Start(gatewaytest.Notes(), config, top, g.Backend(backend), backendSettings)
	return g, g.Key("local", "notes", policy.Service, realm.KeySpec{})
}

func TestAReadEndsWithItsClientAndAWriteDoesNot(t *testing.T) {
	arrived, ended, finish := make(chan struct{}, 1), make(chan string, 2), make(chan struct{})
	g, client := startWith(t, "", "max_concurrent: 2", func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/notes/hang" {
			_, _ = io.Copy(io.Discard, r.Body)
			arrived <- struct{}{}
			select {
			case <-r.Context().Done():
				ended <- "given up"
			case <-finish:
				ended <- "finished"
			}
		}
	})
	release := sync.OnceFunc(func() { close(finish) })
	defer release()
	reader := sendAndStay(t, g, client, gatewaytest.CallBody("get_note", `{"id":"hang"}`))
	<-arrived
	require.NoError(t, reader.Close())
	gatewaytest.Until(t, 5*time.Second, "its slot", func() bool { return client.Call("list_notes", "{}").Code() == "" })
	assert.Equal(t, "given up", <-ended)

	writer := sendAndStay(t, g, client, gatewaytest.CallBody("replace_note", `{"id":"hang","text":"a"}`))
	<-arrived
	require.NoError(t, writer.Close())
	time.Sleep(500 * time.Millisecond) // in which its leaving is noticed
	release()
	assert.Equal(t, "finished", <-ended)
}

func TestListsAndPromptsHaveALimitOfTheirOwn(t *testing.T) {
	g, client := start(t, gatewaytest.Echo, "limits: {credential: 3/m}")
	requests := []string{
		`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`,
		`{"jsonrpc":"2.0","id":1,"method":"prompts/list"}`,
		`{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"summarize","arguments":{"topic":"a"}}}`,
	}
	for _, request := range requests {
		require.NotNil(t, client.Post(request).Get("result"))
	}
	for _, request := range requests {
		refused := client.Post(request)
		assert.Equal(t, http.StatusTooManyRequests, refused.Status)
		assert.NotEmpty(t, refused.Header.Get("Retry-After"))
		assert.Contains(t, refused.Text("error.message"), "limit of 3/m")
	}
	assert.Nil(t, client.Post("["+requests[0]+"]").Get("0.result"), "nor is a batch a way round")
	for range 3 {
		client.Must("list_notes", "{}")
	}
	assert.NotEmpty(t, g.Key("local", "notes", policy.Service, realm.KeySpec{}).Tools())
}

func liveHeap() int {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestClientsThatDoNotReadHoldOnlyTheirTeamsShare(t *testing.T) {
	text := func(size int) []byte { return []byte(`{"text":"` + strings.Repeat(`\"`, size/2) + `"}`) }
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write(text(4 << 20))
	require.NoError(t, zipper.Close())
	replies := map[string][]byte{"/api/notes": text(1e6), "/api/notes/medium": text(60_000), "/api/notes/zipped": zipped.Bytes()}
	keyed := gatewaytest.CallBody("create_note", `{"text":"a","idempotency_key":"k"}`)
	medium := gatewaytest.CallBody("get_note", `{"id":"medium"}`)
	for name, request := range map[string]string{
		"repeats of a keyed write": keyed,
		"batches":                  "[" + strings.Repeat(medium+",", 19) + medium + "]",
		"compressed replies":       gatewaytest.CallBody("get_note", `{"id":"zipped"}`),
	} {
		t.Run(name, func(t *testing.T) {
			g, client := startWith(t, "buffer_mib: 64", "", func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, "zipped") {
					w.Header().Set("Content-Encoding", "gzip")
				}
				_, _ = w.Write(replies[r.URL.Path])
			})
			client.Post(keyed)
			before, peak := liveHeap(), 0
			for range 60 {
				sendAndStay(t, g, client, request)
			}
			for range 10 {
				time.Sleep(100 * time.Millisecond)
				peak = max(peak, liveHeap()-before)
			}
			assert.Less(t, peak>>20, 88, "MiB: 64 for large replies, 16 for small ones, and 8 for the connections and fresh garbage")
			g.Key("local", "notes", policy.Service, realm.KeySpec{Team: "other"}).Must("list_notes", "{}")
		})
	}
}

func TestLargeWritesWithLargeAnswersDoNotBlockEachOther(t *testing.T) {
	_, client := startWith(t, "buffer_mib: 64", "timeout: 2m", gatewaytest.Echo)
	var calls sync.WaitGroup
	for range 5 {
		calls.Go(func() {
			client.Must("create_note", gatewaytest.Object{"text": "a", "extra": gatewaytest.Object{"long": strings.Repeat("a", 1e6)}})
		})
	}
	calls.Wait()
}

func TestNobodyCanTakeAllTheConnections(t *testing.T) {
	var hanging atomic.Int64
	g, client := startWith(t, "max_connections: 20", "", func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/notes/hang" {
			hanging.Add(1)
			<-r.Context().Done()
		}
	})
	other := g.Key("local", "notes", policy.Service, realm.KeySpec{Team: "other"})
	for i := range int64(10) {
		sendAndStay(t, g, client, gatewaytest.CallBody("get_note", `{"id":"hang"}`))
		gatewaytest.Until(t, 10*time.Second, "the call", func() bool { return hanging.Load() > i })
	}
	assert.Equal(t, "connections", client.Call("list_notes", "{}").Text("error.details.limited_by"))
	for range 50 {
		conn, err := net.Dial("tcp", g.Address)
		require.NoError(t, err)
		defer conn.Close()
		fmt.Fprint(conn, "POST /mcp HTTP/1.1\r\n")
	}
	g.HTTP.CloseIdleConnections()
	other.Must("list_notes", "{}")
	assert.Equal(t, "10", g.Metric(`gatehouse_calls_in_flight{environment="local",product="notes"}`), "calls in progress keep their places")
}

func TestManyHeadersAreRefusedAtOnceAndALongBodyIsNot(t *testing.T) {
	g, client := start(t, gatewaytest.Echo, "")
	head, lines := "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer "+client.Secret+"\r\n", strings.Repeat("A: b\r\n", 4000)
	spaced := strings.Repeat("\r\n", 40_000) + `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	chunked := fmt.Sprintf("%sTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n", head, len(spaced), spaced)
	for name, c := range map[string]struct {
		request string
		status  int
	}{
		"headers that never end":  {head + lines, http.StatusRequestHeaderFieldsTooLarge},
		"a body that never comes": {head + lines + "Content-Length: 9\r\n\r\n", http.StatusRequestHeaderFieldsTooLarge},
		"trailers that never end": {chunked + lines, http.StatusBadRequest},
		"trailers that do":        {chunked + lines + "\r\n", http.StatusBadRequest},
		"a chunked body of lines": {chunked + "\r\n", http.StatusOK},
		"a body of lines":         {fmt.Sprintf("%sContent-Length: %d\r\n\r\n%s", head, len(spaced), spaced), http.StatusOK},
	} {
		conn, err := net.Dial("tcp", g.Address)
		require.NoError(t, err)
		require.NoError(t, conn.SetDeadline(time.Now().Add(10*time.Second)))
		fmt.Fprint(conn, c.request)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		require.NoError(t, err, name)
		assert.Equal(t, c.status, response.StatusCode, name)
		require.NoError(t, errors.Join(response.Body.Close(), conn.Close()))
	}
}
