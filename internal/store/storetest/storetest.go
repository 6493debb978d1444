// Package storetest gives tests a real database, so that one suite runs on
// both kinds: SQLite by default, PostgreSQL under the build tag integration.
package storetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// Main runs a package's tests, then stops the database server that they
// shared. Every package that uses this one calls it from TestMain.
func Main(m *testing.M) int {
	defer func() { stop() }() // stop is set when the server starts
	return m.Run()
}

// Open returns a new database with the schema applied.
func Open(t testing.TB, schema store.Schema) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), Address(t), 0, schema)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}
