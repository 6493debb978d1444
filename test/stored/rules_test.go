package stored

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

func TestAnOldRuleIsTheTeamsOnlyIfItWasMadeInTheConsole(t *testing.T) {
	for door, want := range map[string]string{"console": "team", "cli": "operator", "admin": "operator"} {
		db, err := store.Connect(t.Context(), restore(t, "testdata/0.1.0", store.Gateway), 0)
		require.NoError(t, err)
		defer db.Close()
		require.NoError(t, db.Exec("UPDATE audit SET door = ? WHERE operation = 'rule.create'", door).Error)
		_, err = db.Migrate(t.Context(), store.Gateway)
		require.NoError(t, err)
		var authors []string
		require.NoError(t, db.Table("rules").Pluck("author", &authors).Error)
		require.Equal(t, []string{want}, authors, door)
	}
}
