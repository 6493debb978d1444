package gateway_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

// sendStart sends the start of a request to the test's gateway, and no more.
func sendStart(t *testing.T, g *gatewaytest.Gateway, start string) net.Conn {
	conn, err := net.Dial("tcp", g.Address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, start)
	require.NoError(t, err)
	return conn
}

func TestAKeyedUploadHoldsOnlyItsTeamsShare(t *testing.T) {
	g, client := startWith(t, "buffer_mib: 64", "", gatewaytest.Echo)
	require.Equal(t, http.StatusOK, client.REST("POST", "/api/notes/1/file", "a", "Idempotency-Key", "k").Status)
	header := bytes.Repeat([]byte("a"), 9<<20)
	before := liveHeap()
	for range 20 {
		const head = "POST /api/notes/1/file HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nIdempotency-Key: k\r\n" +
			"Content-Type: multipart/form-data; boundary=b\r\nContent-Length: %d\r\n\r\n--b\r\nName: "
		conn := sendStart(t, g, fmt.Sprintf(head, client.Secret, 10<<20))
		_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
		_, _ = conn.Write(header) // a refusal is fine
	}
	assert.Less(t, (liveHeap()-before)>>20, 80, "MiB held for 20 connections, with 64 for large holds and 16 for small ones")
	runtime.KeepAlive(header)
}

func TestStrangersCannotTakeTheTeamsMemory(t *testing.T) {
	g := gatewaytest.New(t)
	page := `{"text":"` + strings.Repeat("a", 40_000) + `"}`
	backend := g.Backend(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) }))
	const config = `buffer_mib: 64
trusted_proxies: [127.0.0.1/32]
environments: {local: {products: {notes: {url: "http://localhost/mcp", backend: {url: %q, timeout: 2s}}}}}`
	g.Start(gatewaytest.Notes(), config, backend)
	client := g.Key("local", "notes", policy.Service, realm.KeySpec{})
	client.Must("list_notes", "{}")

	for i := range 700 {
		const head = "POST /oauth/token HTTP/1.1\r\nHost: localhost\r\nX-Forwarded-For: 2001:db8:%x::1\r\n" +
			"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 32768\r\n\r\n%s"
		sendStart(t, g, fmt.Sprintf(head, i+1, strings.Repeat("a", 9000)))
	}
	assert.Empty(t, client.Call("list_notes", "{}").Text("error.message"), "a read with a reply of 40 KB")
	assert.Empty(t, client.Call("create_note", `{"text":"a"}`).Text("error.message"), "a write with a reply of 40 KB")
}

func TestFourTeamsWithSlowBodiesLeaveRoomForAFifth(t *testing.T) {
	page := `{"text":"` + strings.Repeat("a", 200_000) + `"}`
	g, client := startWith(t, "", "timeout: 2s", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
	for team, count := range []int{4, 2, 1, 1} {
		slow := g.Key("local", "notes", policy.Service, realm.KeySpec{Team: fmt.Sprint("slow", team)})
		for range count {
			const head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s"
			sendStart(t, g, fmt.Sprintf(head, slow.Secret, 1<<20, strings.Repeat(" ", 9000)))
		}
		time.Sleep(200 * time.Millisecond)
	}
	assert.Empty(t, client.Call("list_notes", "{}").Text("error.message"), "a read with a reply of 200 KB")
	assert.Empty(t, client.Call("create_note", `{"text":"a"}`).Text("error.message"), "a write with a reply of 200 KB")
}
