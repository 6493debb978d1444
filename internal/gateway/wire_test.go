package gateway_test

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

// startRaw serves the notes plugin in front of a backend that writes its own bytes.
func startRaw(t *testing.T, answer func(conn net.Conn, r *http.Request)) (*gatewaytest.Gateway, gatewaytest.Client) {
	return start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		conn, buffered, err := http.NewResponseController(w).Hijack()
		require.NoError(t, err)
		defer conn.Close()
		for err == nil {
			answer(conn, r)
			if r, err = http.ReadRequest(buffered.Reader); err == nil {
				_, err = io.Copy(io.Discard, r.Body)
			}
		}
	}), "")
}

func rawReply(r *http.Request, headers string) string {
	body := fmt.Sprintf(`{"path":%q}`, r.URL.Path)
	return fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n%sContent-Length: %d\r\n\r\n%s", headers, len(body), body)
}

func TestAReplyThatIsSentTwiceReachesNobodyElse(t *testing.T) {
	for name, gap := range map[string]time.Duration{"at once": 0, "a moment later": 3 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			sent := make(chan struct{})
			g, first := startRaw(t, func(conn net.Conn, r *http.Request) {
				switch reply := rawReply(r, ""); {
				case r.URL.Path != "/api/notes/twice":
					fmt.Fprint(conn, reply)
					return
				case gap == 0:
					fmt.Fprint(conn, reply+reply)
				default:
					fmt.Fprint(conn, reply)
					time.Sleep(gap)
					fmt.Fprint(conn, reply)
				}
				close(sent)
			})
			other := g.Key("local", "notes", policy.Service, realm.KeySpec{Team: "other"})
			other.Tools()
			first.Must("get_note", `{"id":"twice"}`)
			<-sent
			time.Sleep(20 * time.Millisecond) // for which a connection rests
			for i := range 100 {
				id, client := fmt.Sprint("note", i), []gatewaytest.Client{other, first}[i%2]
				require.Equal(t, "/api/notes/"+id, client.Must("get_note", gatewaytest.Object{"id": id}).Text("path"))
			}
			assert.Contains(t, g.Log(), "a reply to no request")
		})
	}
}

func TestAReplyThatEchoesAnEarlierRequestIsNeverDelivered(t *testing.T) {
	var again sync.Map // by connection: a reply that it sends again when its next request has come
	_, client := startRaw(t, func(conn net.Conn, r *http.Request) {
		if earlier, ok := again.LoadAndDelete(conn); ok {
			fmt.Fprint(conn, earlier)
		}
		reply := rawReply(r, "X-Request-Id: "+r.Header.Get("X-Request-Id")+"\r\n")
		if r.URL.Path == "/api/notes/twice" {
			again.Store(conn, reply)
		}
		fmt.Fprint(conn, reply)
	})
	client.Must("get_note", `{"id":"twice"}`)
	assert.Equal(t, "/api/notes/own", client.Must("get_note", `{"id":"own"}`).Text("path"), "a read is made again")

	client.Must("get_note", `{"id":"twice"}`)
	assert.Equal(t, "unknown", client.Call("create_note", `{"text":"a"}`).Text("error.details.outcome"))
	assert.Equal(t, "/api/notes/own", client.Must("get_note", `{"id":"own"}`).Text("path"))

	for _, id := range []string{"twice", "own"} { // callers choose their request ids, and may choose the same
		assert.Equal(t, "/api/notes/"+id, client.REST("GET", "/api/notes/"+id, "", "X-Request-Id", "the-same-id").Text("path"))
	}
}

func TestABackendsTimeoutOfAnIdleConnectionIsNotTheCallersFault(t *testing.T) {
	const goodbye = "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
	var tired sync.Map
	_, client := startRaw(t, func(conn net.Conn, r *http.Request) {
		reply := rawReply(r, "X-Request-Id: "+r.Header.Get("X-Request-Id")+"\r\n")
		switch _, crosses := tired.Load(conn); {
		case crosses:
			fmt.Fprint(conn, goodbye)
		case r.URL.Path == "/api/notes/idle":
			fmt.Fprint(conn, reply+goodbye)
		default:
			tired.Store(conn, true)
			fmt.Fprint(conn, reply)
		}
	})
	client.Must("get_note", `{"id":"idle"}`)
	client.Must("create_note", `{"text":"the goodbye came first"}`)
	client.Must("list_notes", "{}")
	assert.Equal(t, "backend_unavailable", client.Call("create_note", `{"text":"the goodbye crosses it"}`).Code())
}

func TestALateDuplicateUnderSteadyTrafficStaysWithinItsTeam(t *testing.T) {
	var again sync.Map // by connection: the reply that it is behind by
	g, first := startRaw(t, func(conn net.Conn, r *http.Request) {
		reply := rawReply(r, "")
		if _, behind := again.Load(conn); behind || r.URL.Path == "/api/notes/twice" {
			earlier, _ := again.Swap(conn, reply)
			reply, _ = earlier.(string)
		}
		fmt.Fprint(conn, cmp.Or(reply, rawReply(r, "")))
	})
	other := g.Key("local", "notes", policy.Service, realm.KeySpec{Team: "other"})
	first.Must("get_note", `{"id":"twice"}`)
	for i := range 100 {
		id := fmt.Sprint("note", i)
		require.Equal(t, "/api/notes/"+id, other.Must("get_note", gatewaytest.Object{"id": id}).Text("path"))
		require.NotContains(t, first.Must("get_note", `{"id":"own"}`).Text("path"), "/note"+fmt.Sprint(i))
	}
}
