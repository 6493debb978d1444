package oauth_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/oauth"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

func TestRegistration(t *testing.T) {
	a := start(t, "")
	reply := a.register("", callback)
	assert.Equal(t, http.StatusCreated, reply.Status)
	assert.Equal(t, "none", reply.Text("token_endpoint_auth_method"))
	assert.NotRegexp(t, `null|""`, reply.Body)
	assert.Equal(t, "invalid_redirect_uri", a.register("x").Text("error"))
	assert.Equal(t, "invalid_client_metadata", a.own.REST("POST", "/oauth/register", `{"redirect_uris": 1}`).Text("error"))
	assert.Equal(t, http.StatusRequestEntityTooLarge, a.register(strings.Repeat("x", 33<<10), callback).Status)
	assert.Equal(t, http.StatusNoContent, a.own.REST("OPTIONS", "/oauth/register", "").Status)

	a.id = a.register(strings.Repeat("\U0001F600", 1000), callback).Text("client_id")
	assert.True(t, a.works(a.connect()), "a long name is cut to fit a credential's")

	for range 60 {
		reply = a.register("x", callback)
	}
	assert.Equal(t, http.StatusTooManyRequests, reply.Status)
	assert.NotEmpty(t, reply.Header.Get("Retry-After"))
}

func TestOnlyOldClientsWithoutAConnectionArePurged(t *testing.T) {
	a := start(t, "")
	known := func(id string) bool { return a.person.Get(a.request("client_id", id)).Status == http.StatusOK }
	a.connect()
	live, idle := a.id, a.register("idle", callback).Text("client_id")
	a.id = a.register("ended", callback).Text("client_id")
	a.own.PostForm("/oauth/revoke", gatewaytest.Values("token", a.connect().Text("access_token")))
	old := store.Now().AddDate(0, 0, -91)
	a.sql("UPDATE oauth_clients SET created_at = ?", old)
	a.sql("UPDATE oauth_clients SET approved_at = ? WHERE approved_at IS NOT NULL", old)
	young := a.register("young", callback).Text("client_id")
	assert.Equal(t, []bool{true, true, false, false}, []bool{known(live), known(young), known(idle), known(a.id)})

	a.sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9999)
		INSERT INTO oauth_clients SELECT 'c' || i, environment, site, name, redirect_uris, `+
		`created_at, NULL FROM n, oauth_clients WHERE id = ?`, young)
	a.sql("UPDATE oauth_clients SET created_at = ? WHERE id = 'c7'", store.Now().Add(-time.Minute))
	newest := a.register("one too many", callback).Text("client_id")
	assert.Equal(t, []bool{true, true, true, false}, []bool{known(live), known(young), known(newest), known("c7")})
}

// documentServer serves client metadata on loopback, and counts its requests.
func documentServer(t *testing.T) (*httptest.Server, *atomic.Int64) {
	var requests atomic.Int64
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		id, padding := "https://"+r.Host+r.URL.Path, ""
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/arrived", http.StatusFound)
			return
		case "/arrived":
			id = "https://" + r.Host + "/moved"
		case "/another":
			id += "-one"
		case "/large":
			padding = strings.Repeat(" ", 17<<10)
		}
		fmt.Fprintf(w, `{"client_id": %q, "client_name": "Documented", "redirect_uris": ["http://127.0.0.1/callback"]}%s`, id, padding)
	}))
	t.Cleanup(server.Close)
	return server, &requests
}

func TestMetadataDocumentsComeOnlyFromPublicAddresses(t *testing.T) {
	server, requests := documentServer(t)
	a := start(t, "")
	assert.Equal(t, http.StatusBadRequest, a.person.Get(a.request("client_id", server.URL+"/client")).Status)
	assert.Contains(t, a.Log(), "the address is not public")
	assert.Zero(t, requests.Load())
}

func TestMetadataDocuments(t *testing.T) {
	server, requests := documentServer(t)
	oauth.FetchDocumentsWith(t, server.Client().Transport)
	advertised := func(a *app) any { return a.own.Get(oauth.MetadataPath).Get("client_id_metadata_document_supported") }

	off := start(t, "oauth: {client_metadata_documents: false}")
	assert.Equal(t, false, advertised(off))
	assert.Equal(t, http.StatusBadRequest, off.person.Get(off.request("client_id", server.URL+"/client")).Status)
	require.Zero(t, requests.Load())

	a := start(t, "")
	assert.Equal(t, true, advertised(a))
	a.id = server.URL + "/client"
	assert.True(t, a.works(a.refresh(a.connect())))
	assert.EqualValues(t, 1, requests.Load(), "it is cached")
	for _, id := range []string{
		server.URL + "/moved", server.URL + "/another", server.URL + "/large", server.URL,
		server.URL + "/a/../client", strings.Replace(a.id, "https", "http", 1),
	} {
		assert.Equal(t, http.StatusBadRequest, a.person.Get(a.request("client_id", id)).Status, id)
	}
	assert.EqualValues(t, 4, requests.Load(), "only the first three are worth a request")
}
