package server_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/idempotency"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/plugins/stuckbot"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

func TestOnlyWhatIsPastItsTimeIsDeleted(t *testing.T) {
	g := gatewaytest.New(t)
	g.Start([]sdk.Plugin{stuckbot.Plugin()},
		`environments: {local: {products: {stuckbot: {url: "http://localhost/mcp", backend: {url: "http://127.0.0.1:1"}}}}}`)
	enrollment := g.Key("local", "stuckbot", policy.Service, realm.KeySpec{Enrollment: true})
	require.Equal(t, http.StatusCreated, enrollment.REST("POST", "/api/v1/agents/register", "", "Idempotency-Key", "k").Status)
	g.Stop()

	const day = 24 * time.Hour
	left := func(later time.Duration) (rows [4]int64) {
		now := time.Now().Add(later)
		require.NoError(t, errors.Join(
			audit.Expire(t.Context(), g.DB, audit.Retention{Audit: 90 * day, Usage: 60 * day}, now),
			idempotency.Expire(t.Context(), g.DB, now), g.Realm("local").Sweep(t.Context(), now)))
		for i, table := range []string{"replays", "credentials", "usage", "audit"} {
			require.NoError(t, g.DB.Table(table).Count(&rows[i]).Error)
		}
		return rows
	}
	assert.Equal(t, [4]int64{1, 2, 1, 4}, left(23*time.Hour))
	assert.Equal(t, [4]int64{0, 2, 1, 4}, left(29*day))
	assert.Equal(t, [4]int64{0, 1, 1, 4}, left(59*day))
	assert.Equal(t, [4]int64{0, 1, 0, 4}, left(89*day))
	assert.Equal(t, [4]int64{0, 1, 0, 0}, left(91*day))
}
