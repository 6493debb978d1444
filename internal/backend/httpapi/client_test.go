package httpapi_test

import (
	"compress/gzip"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/backend/httpapi"
	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

func newClient(t *testing.T, server *httptest.Server) *httpapi.Client {
	t.Cleanup(server.Close)
	settings := config.Backend{URL: server.URL, Timeout: yamlfile.Duration(time.Minute), MaxConcurrent: 64}
	client, err := httpapi.Open(backend.Setup{
		Backend: settings, Shares: limit.NewShares(64<<20, 1, 100), Log: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	return client.(*httpapi.Client)
}

// get makes a read, and returns its body.
func get(ctx context.Context, client *httpapi.Client, path string) (string, error) {
	return getAs(ctx, client, path, "acme", rand.Text())
}

func getAs(ctx context.Context, client *httpapi.Client, path, team, id string) (string, error) {
	request, err := client.Prepare(&plugin.Operation{Method: http.MethodGet, Path: path, Access: plugin.Read}, nil)
	if err != nil {
		return "", err
	}
	reply, err := request.Send(ctx, &backend.Envelope{Account: &limit.Account{Team: team}, Team: team, RequestID: id})
	if err != nil {
		return "", err
	}
	defer reply.Release()
	return string(reply.Body), nil
}

// repeat answers /WORD/COUNT/STYLE with the word so many times.
func repeat(w http.ResponseWriter, r *http.Request) {
	parts := strings.Split(r.URL.Path, "/")
	count, _ := strconv.Atoi(parts[2])
	body := strings.Repeat(parts[1], count)
	switch parts[3] {
	case "sized":
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		fmt.Fprint(w, body)
	case "gzip":
		w.Header().Set("Content-Encoding", "gzip")
		zipper := gzip.NewWriter(w)
		fmt.Fprint(zipper, body)
		_ = zipper.Close()
	default:
		_ = http.NewResponseController(w).Flush()
		fmt.Fprint(w, body)
	}
}

func TestEachOfManyCallersGetsItsOwnReplyWhileOthersLeave(t *testing.T) {
	client := newClient(t, httptest.NewServer(http.HandlerFunc(repeat)))
	var callers sync.WaitGroup
	for caller := range 16 {
		callers.Go(func() {
			for i := range 40 {
				word, count := fmt.Sprint(caller, "-", i, "."), []int{0, 1, 700, 20_000}[i%4]
				patience := time.Minute
				if caller%4 == 0 {
					patience = time.Duration(i) * 50 * time.Microsecond
				}
				ctx, leave := context.WithCancel(t.Context())
				timer := time.AfterFunc(patience, leave)
				body, err := get(ctx, client, fmt.Sprintf("/%s/%d/%s", word, count, []string{"sized", "chunked", "gzip"}[i%3]))
				timer.Stop()
				leave()
				if err == nil || caller%4 != 0 {
					assert.NoError(t, err)
					assert.True(t, body == strings.Repeat(word, count), "the reply to %s", word)
				}
			}
		})
	}
	callers.Wait()
}

func TestAReplyPastTheLimitIsRefusedInEveryForm(t *testing.T) {
	client := newClient(t, httptest.NewServer(http.HandlerFunc(repeat)))
	for _, style := range []string{"sized", "chunked", "gzip"} {
		body, err := get(t.Context(), client, fmt.Sprintf("/a/%d/%s", backend.MaxReply, style))
		require.NoError(t, err, style)
		assert.Len(t, body, backend.MaxReply)
		_, err = get(t.Context(), client, fmt.Sprintf("/a/%d/%s", backend.MaxReply+1, style))
		assert.ErrorContains(t, err, "over the limit of 8 MiB", style)
	}
}

func TestAConnectionIsKeptOnlyWhileItIsInStep(t *testing.T) {
	for name, newServer := range map[string]func(*httptest.Server){"plain": (*httptest.Server).Start, "TLS": (*httptest.Server).StartTLS} {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/twice" {
				fmt.Fprint(w, r.RemoteAddr)
				return
			}
			conn, _, _ := http.NewResponseController(w).Hijack()
			t.Cleanup(func() { _ = conn.Close() })
			fmt.Fprint(conn, strings.Repeat("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\ntwice", 2))
		}))
		newServer(server)
		client := newClient(t, server)
		client.SetRest(0)
		if server.TLS != nil {
			client.Trust(server.Certificate())
		}
		var bodies []string
		for _, path := range []string{"/", "/", "/twice", "/", "/"} {
			body, err := get(t.Context(), client, path)
			require.NoError(t, err, name)
			bodies = append(bodies, body)
		}
		assert.Equal(t, bodies[0], bodies[1], name)
		assert.Len(t, slices.Compact(bodies), 4, "%s: after a stray reply, no connection is used again", name)
	}
}

func TestOnlyAConnectionThatEchoesIsSharedOrUsedAgainAtOnce(t *testing.T) {
	// A call is a path, a team and a request id. The backend echoes at /echo.
	for name, c := range map[string]struct {
		rest        time.Duration
		calls       string
		connections string
	}{
		"echoes":           {time.Hour, "echo a 1, echo b 2, echo - 3", "A A A"},
		"teams":            {0, "mute a 1, mute b 2, mute a 3, mute b 4", "A B A B"},
		"no team":          {0, "mute - 1, mute - 2, mute a 3", "A B C"},
		"not rested":       {time.Hour, "mute a 1, mute a 2", "A B"},
		"stops echoing":    {0, "echo a 1, mute a 2, echo b 3", "A A B"},
		"starts to echo":   {0, "mute a 1, echo a 2, echo b 3", "A A B"},
		"one id, repeated": {0, "echo a 1, echo a 1, echo a 1, echo b 1, echo b 1", "A B B C C"},
	} {
		client := newClient(t, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/echo" {
				w.Header().Set("X-Request-Id", r.Header.Get("X-Request-Id"))
			}
			fmt.Fprint(w, r.RemoteAddr)
		})))
		client.SetRest(c.rest)
		var addresses, used []string
		for call := range strings.SplitSeq(c.calls, ",") {
			words := strings.Fields(call)
			address, err := getAs(t.Context(), client, "/"+words[0], strings.Trim(words[1], "-"), words[2])
			require.NoError(t, err)
			if !slices.Contains(addresses, address) {
				addresses = append(addresses, address)
			}
			used = append(used, string(rune('A'+slices.Index(addresses, address))))
		}
		assert.Equal(t, c.connections, strings.Join(used, " "), name)
	}
}

func TestAReplyThatWaitsToBeDecompressedHoldsNoSlot(t *testing.T) {
	setup := newClient(t, httptest.NewServer(http.HandlerFunc(repeat))).Setup
	setup.MaxConcurrent = 1
	setup.Shares.Cores = limit.NewLanes(1, 1)
	opened, err := httpapi.Open(setup)
	require.NoError(t, err)
	client := opened.(*httpapi.Client)
	leave, err := client.Shares.Cores.Enter(t.Context(), "other")
	require.NoError(t, err)
	var waiting sync.WaitGroup
	defer waiting.Wait()
	defer leave()
	waiting.Go(func() {
		_, err := get(t.Context(), client, "/word/100000/gzip")
		assert.NoError(t, err)
	})
	require.Eventually(t, func() bool { return client.Shares.Cores.Jobs("acme") == 1 }, 10*time.Second, time.Millisecond)
	_, err = get(t.Context(), client, "/word/1/sized")
	assert.NoError(t, err)
}
