//go:build integration

package storetest

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

var (
	stop      = func() {}
	databases atomic.Int64
	server    = sync.OnceValues(func() (*testbed.Postgres, error) {
		postgres, err := testbed.NewPostgres()
		if err == nil {
			stop = postgres.Remove
		}
		return postgres, err
	})
)

// Address returns the address of a new, empty database.
func Address(t testing.TB) string {
	t.Helper()
	postgres, err := server()
	require.NoError(t, err)
	conn, err := pgx.Connect(t.Context(), postgres.Address("postgres"))
	require.NoError(t, err)
	name := fmt.Sprintf("test%d", databases.Add(1))
	_, err = conn.Exec(t.Context(), "CREATE DATABASE "+name)
	require.NoError(t, err)
	require.NoError(t, conn.Close(t.Context()))
	return postgres.Address(name)
}
