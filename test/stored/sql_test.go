package stored

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
)

// fileFor names a sample for the kind of database at address: NAME.sqlite.sql or NAME.postgres.sql.
func fileFor(dir, name, address, extension string) string {
	kind, _, _ := strings.Cut(address, ":")
	return filepath.Join(dir, name+"."+kind+"."+extension)
}

// asides are pg_dump's headings, and its commands to psql.
var asides = regexp.MustCompile(`(?m)^(--\n-- .*\n--|-- Dumped .*|\\(un)?restrict .*)\n+`)

// dump returns a database's schema and rows, as its own tools write them.
func dump(t *testing.T, address string) []byte {
	cmd := exec.CommandContext(t.Context(), "pg_dump", "--no-owner", "--no-privileges", "--rows-per-insert=100", address)
	if path, ok := store.SQLiteFile(address); ok {
		cmd = exec.CommandContext(t.Context(), "sqlite3", path, ".dump")
	}
	cmd.Stderr = t.Output()
	text, err := cmd.Output()
	require.NoError(t, err)
	return asides.ReplaceAll(text, nil)
}

// restore loads a sample into a new database, and returns its address.
func restore(t *testing.T, dir string, schema store.Schema) string {
	address := storetest.Address(t)
	text, err := os.ReadFile(fileFor(dir, schema.Name, address, "sql"))
	require.NoError(t, err)
	db, err := store.Connect(t.Context(), address, 1)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ConnPool.ExecContext(t.Context(), string(text))
	require.NoError(t, err)
	return address
}

// columns returns the columns of each table, less those in which SQLite keeps its own affairs.
func columns(t *testing.T, db *store.DB) map[string][]string {
	query := `SELECT t.name AS owner, c.name FROM pragma_table_list t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY 1, 2`
	if db.Postgres() {
		query = `SELECT table_name AS owner, ` +
			`column_name AS name FROM information_schema.columns WHERE table_schema = 'public' ORDER BY 1, 2`
	}
	return byTable(t, db, query)
}

func indexes(t *testing.T, db *store.DB) map[string][]string {
	if db.Postgres() {
		return byTable(t, db, `SELECT tablename AS owner, indexdef AS name FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1, 2`)
	}
	return byTable(t, db, `SELECT tbl_name AS owner, COALESCE(sql, name) AS name FROM sqlite_schema WHERE type = 'index' ORDER BY 1, 2`)
}

func byTable(t *testing.T, db *store.DB, query string) map[string][]string {
	var found []struct{ Owner, Name string }
	require.NoError(t, db.Raw(query).Scan(&found).Error)
	require.NotEmpty(t, found)
	names := map[string][]string{}
	for _, one := range found {
		names[one.Owner] = append(names[one.Owner], one.Name)
	}
	return names
}

type row = map[string]any

func rows(t *testing.T, db *store.DB, table string, columns []string) (found []row) {
	require.NoError(t, db.Raw(`SELECT "`+strings.Join(columns, `", "`)+`" FROM "`+table+`"`).Scan(&found).Error)
	return found
}
