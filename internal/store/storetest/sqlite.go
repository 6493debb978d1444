//go:build !integration

package storetest

import (
	"path/filepath"
	"testing"
)

// Address returns the address of a new, empty database.
func Address(t testing.TB) string {
	t.Helper()
	return "sqlite:" + filepath.Join(t.TempDir(), "test.db")
}

func stop() {}
