package rest_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

func start(t *testing.T, backend http.Handler) (*gatewaytest.Gateway, gatewaytest.Client) {
	g := gatewaytest.StartNotes(t, backend, "")
	return g, g.Key("local", "notes", policy.Service, realm.KeySpec{})
}

//nolint:lll // its table reads best with one case to a line
func TestRequestsAreRebuiltFromTheirArguments(t *testing.T) {
	_, client := start(t, gatewaytest.Echo)
	for _, c := range []struct{ method, path, body, request, sent string }{
		{"GET", "/api/notes/?tags=a,b&limit=5&query=x+%26y", "", "GET /api/notes?limit=5&query=x%20%26y&tags=a%2Cb", ""},
		{"GET", "/api/notes/a%2Fb%3F", "", "GET /api/notes/a%2Fb%3F", ""},
		{"GET", "/api/NOTES/stats", "", "GET /api/notes/stats", ""},
		{"POST", "/api/notes", "\ufeff{\"size\": 9007199254740993,\r\n\"message\": \"<a>\"}", "POST /api/notes", `{"size":9007199254740993,"text":"<a>"}` + "\n"},
		{"DELETE", "/api/notes/7", "", "DELETE /api/notes/7", ""},
	} {
		response := client.REST(c.method, c.path, c.body)
		assert.Equal(t, c.request, response.Text("request"), response.Body)
		assert.Equal(t, c.sent, response.Text("body"))
	}
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	_, client := start(t, gatewaytest.Echo)
	for _, c := range []struct {
		method, path, body string
		status             int
		cause              string
	}{
		{"GET", "/api/secrets", "", 404, "no operation at this path"},
		{"PATCH", "/api/notes/1", "", 405, "DELETE, GET, PUT"},
		{"GET", "/api/notes?limit=many", "", 400, "limit: got string, want integer"},
		{"GET", "/api/notes?limit=1&limit=2", "", 400, "limit: got array"},
		{"GET", "/api/notes?team=other", "", 400, "team: is not a parameter"},
		{"GET", "/api/notes?query=%ff", "", 400, "not UTF-8"},
		{"POST", "/api/notes?text=a", "", 400, "text: is not a parameter"},
		{"POST", "/api/notes", `{"text":"a","message":"b"}`, 400, "given twice"},
		{"POST", "/api/notes", `{"text":"a","text":"b"}`, 400, "appears twice"},
		{"POST", "/api/notes", `{"Text":"a"}`, 400, "Text: is not a field"},
		{"POST", "/api/notes", `[]`, 400, "must be a JSON object"},
		{"PUT", "/api/notes/1", `{"id":"2","text":"a"}`, 400, "id: is not a field"},
		{"POST", "/api/notes", `{"text":"` + strings.Repeat("a", 1<<20) + `"}`, 413, "1 MiB"},
	} {
		response := client.REST(c.method, c.path, c.body)
		assert.Equal(t, c.status, response.Status, c.path)
		assert.Contains(t, response.Text("error.message"), c.cause)
		assert.Equal(t, response.Header.Get("X-Request-Id"), response.Text("error.request_id"))
	}
	assert.Equal(t, 415, client.REST("POST", "/api/notes", "text=a", "Content-Type", "text/plain").Status)
}

func TestOnlyListedHeadersPass(t *testing.T) {
	_, client := start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "session=1")
		w.Header().Set("X-Internal", "1")
		w.Header().Set("ETag", `"v1"`)
		if r.Header.Get("If-None-Match") == `"v1"` {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		gatewaytest.Echo(w, r)
	}))
	response := client.REST("POST", "/api/notes", `{"text":"a"}`, "Cookie", "a=b",
		"X-Team", "other", "Idempotency-Key", "k1", "X-Request-Id", "my-request-1")
	assert.ElementsMatch(t, []string{"Accept", "Authorization", "Content-Length", "Content-Type", "User-Agent", "X-Request-Id"},
		slices.Collect(maps.Keys(response.Get("header").(gatewaytest.Object))))
	assert.Equal(t, "my-request-1", response.Text("header.X-Request-Id.0"))
	assert.NotContains(t, response.Body, client.Secret)
	assert.Empty(t, response.Header.Get("Set-Cookie")+response.Header.Get("X-Internal"))
	assert.Equal(t, []string{`"v1"`, "600", "599"}, []string{
		response.Header.Get("ETag"), response.Header.Get("X-RateLimit-Limit"), response.Header.Get("X-RateLimit-Remaining"),
	})
	assert.Equal(t, http.StatusNotModified, client.REST("GET", "/api/notes", "", "If-None-Match", `"v1"`).Status)
}

func TestRepliesKeepTheirStatusUnlessUnsafe(t *testing.T) {
	_, client := start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(path.Base(r.URL.Path))
		w.Header().Set("Retry-After", "7")
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprint(w, "the backend's words")
	}))
	for sent, want := range map[int]int{201: 201, 409: 409, 429: 429, 302: 502, 401: 502, 500: 502, 503: 503} {
		response := client.REST("GET", fmt.Sprint("/api/notes/", sent), "")
		assert.Equal(t, want, response.Status)
		assert.Equal(t, want < 500, response.Body == "the backend's words", sent)
		assert.Equal(t, want != 502, response.Header.Get("Retry-After") == "7", sent)
	}
}

func TestADeniedToolIsDeniedHoweverItsPathIsSpelled(t *testing.T) {
	var reached atomic.Int64
	g, client := start(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if strings.EqualFold(path.Clean(r.URL.Path), "/api/notes/stats") { // as a lax backend routes
			reached.Add(1)
		}
	}))
	require.Equal(t, 200, client.REST("GET", "/api/notes/stats", "").Status)
	_, err := g.Realm("local").Deny(t.Context(), g.Config.Endpoints[0].Plugin, realm.Rule{Team: "acme", Pattern: "get_stats"})
	require.NoError(t, err)
	gatewaytest.Within(t, "the rule", func() bool { return client.REST("GET", "/api/notes/stats", "").Status == 403 })
	reached.Store(0)
	for _, spelling := range []string{
		"/api/notes/stats/", "/api/notes/STATS", "/api/notes/%73tats", "/api/notes//stats", "/api//notes/stats", "/api/notes/./stats",
		"/api/notes/1/../stats", "/api/notes/1%2F..%2Fstats", "/api/notes/%2Fstats",
		"/api/notes/stats%2F", "/api/notes/..%2Fnotes%2Fstats", "/api/notes/stats?",
	} {
		assert.Contains(t, []int{400, 403, 404}, client.REST("GET", spelling, "").Status, spelling)
	}
	for _, id := range []string{"stats", "Stats", "stats/", "1/../stats", "1/file"} {
		assert.Equal(t, "invalid_request", client.Call("get_note", gatewaytest.Object{"id": id}).Code(), id)
	}
	assert.Zero(t, reached.Load())
}

func TestFilesAreStreamedAndNeverRendered(t *testing.T) {
	const limit = 10 << 20
	_, client := start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, err := strconv.Atoi(strings.Split(r.URL.Path, "/")[3])
		switch {
		case err != nil:
			http.Error(w, "no such note", http.StatusNotFound)
		case r.Method == http.MethodPost:
			received, _ := io.Copy(io.Discard, r.Body)
			fmt.Fprint(w, received, " ", r.Header.Get("Content-Type"))
		default:
			w.Header().Set("Content-Type", "text/html")
			w.Header().Set("Content-Length", strconv.Itoa(size))
			w.Header().Set("Content-Disposition", `inline; filename="a b.html"`)
			_, _ = w.Write(make([]byte, size))
		}
	}))
	upload := func(id string, body io.Reader) gatewaytest.Response {
		return client.Do("POST", client.Origin+"/api/notes/"+id+"/file", body, "Content-Type", "image/png")
	}
	sized := func(size int) io.Reader { return bytes.NewReader(make([]byte, size)) }
	chunked := func(size int) io.Reader { return io.MultiReader(sized(size)) }
	for _, body := range []func(int) io.Reader{sized, chunked} {
		assert.Equal(t, "10485760 image/png", upload("1", body(limit)).Body)
		assert.Equal(t, "The upload is over the limit of 10 MiB.", upload("1", body(limit+1<<20)).Text("error.message"))
		assert.Equal(t, http.StatusNotFound, upload("none", body(limit)).Status, "a refusal that comes before the upload is read")
	}

	download := client.REST("GET", fmt.Sprintf("/api/notes/%d/file", limit), "")
	assert.Len(t, download.Body, limit)
	assert.Equal(t, `attachment; filename="a b.html"`, download.Header.Get("Content-Disposition"))
	assert.Equal(t, "nosniff", download.Header.Get("X-Content-Type-Options"))
	assert.Contains(t, download.Header.Get("Content-Security-Policy"), "sandbox")
	assert.Contains(t, client.REST("GET", fmt.Sprintf("/api/notes/%d/file", limit+1), "").Body, "over the limit of 10 MiB")
	assert.Equal(t, "no such note\n", client.REST("GET", "/api/notes/none/file", "").Body)
}

func TestTheDoorCanBeClosed(t *testing.T) {
	client := gatewaytest.StartNotes(t, gatewaytest.Echo, "rest: false").Key("local", "notes", policy.Service, realm.KeySpec{})
	assert.Equal(t, http.StatusNotFound, client.REST("GET", "/api/notes", "").Status)
	client.Must("list_notes", "{}")
}
