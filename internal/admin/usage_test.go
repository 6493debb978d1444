package admin_test

import (
	"encoding/json"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
)

func TestUsageIsSentAsItIsRead(t *testing.T) {
	g, api, _ := start(t)
	const rows = 20_000
	require.NoError(t, g.DB.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO usage SELECT 't', CURRENT_TIMESTAMP, 'c' || i || ?, 'tool', 'ok', 'staging', 'acme', 'notes', 1, 1 FROM n`,
		rows, strings.Repeat("c", 1300)).Error)
	heap := func() int {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, api.Origin+"/usage?by=credential", nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+api.Secret)
	response, err := api.HTTP.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Less(t, (heap()-before)>>20, 10, "MiB held, of a reply of 26")

	var reply struct{ Items []audit.Total }
	require.NoError(t, json.NewDecoder(response.Body).Decode(&reply))
	assert.Len(t, reply.Items, rows)
	must(api, http.StatusBadRequest, "GET", "/usage?by=colour", "")
}

func TestSlowReportsInOneEnvironmentDoNotStopListsInAnother(t *testing.T) {
	g, staging, production := start(t)
	require.NoError(t, g.DB.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
		INSERT INTO usage SELECT 't', CURRENT_TIMESTAMP, 'c' || i || ?, 'tool', 'ok', 'staging', 'acme', 'notes', 1, 1 FROM n`,
		strings.Repeat("c", 1300)).Error)
	must(production, http.StatusOK, "PUT", "/teams/org", `{"slug":"acme"}`)
	for range 2 {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, staging.Origin+"/usage?by=credential", nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+staging.Secret)
		response, err := staging.HTTP.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
	}
	production.HTTP = &http.Client{Timeout: 5 * time.Second}
	_, err := production.Try(http.MethodGet, production.Origin+"/teams/org/keys", nil)
	assert.NoError(t, err, "listing keys, to find the one to revoke")
}
