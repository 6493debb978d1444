//go:build integration

package failover

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/server"
)

func TestTheLiveCheckFailsWhereServeWould(t *testing.T) {
	w := newWorld(t, nil)
	w.Stop()
	_, db := w.operator(w.primary.Host())
	require.NoError(t, server.CheckDatabase(t.Context(), w.Config))
	require.NoError(t, server.CheckBuild(t.Context(), w.Config))
	for _, c := range []struct{ user, spoil, mend, want string }{
		{"test", "INSERT INTO gatehouse_readers VALUES (999)", "DELETE FROM gatehouse_readers WHERE oldest = 999", "needs a binary"},
		{"test", "ALTER ROLE test SET default_transaction_read_only = on", "ALTER ROLE test RESET ALL", "read-only"},
		{"reader", "CREATE ROLE reader LOGIN IN ROLE pg_read_all_data", "DROP ROLE reader", "permission denied"},
		{"guest", "CREATE ROLE guest LOGIN", "DROP ROLE guest", "permission denied"},
	} {
		require.NoError(t, db.Exec(c.spoil).Error)
		w.Config.Database = strings.Replace(database(w.primary.Host()), "test@", c.user+"@", 1)
		assert.ErrorContains(t, server.CheckDatabase(t.Context(), w.Config), c.want)
		require.NoError(t, db.Exec("BEGIN READ WRITE; "+c.mend+"; COMMIT").Error)
	}
}
