//go:build linux

package wholefile

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFileThatNobodyOpenedIsNotBusy(t *testing.T) {
	for name, change := range map[string]func(string) error{
		"touch -c -m": func(path string) error { return os.Chtimes(path, time.Time{}, time.Now()) },
		"truncate":    func(path string) error { return os.Truncate(path, 1) },
	} {
		path := filepath.Join(t.TempDir(), "plugin.yaml")
		require.NoError(t, os.WriteFile(path, []byte("ab"), 0o600))
		writers := WatchWriters()
		defer writers.Close()
		require.Empty(t, writers.Busy(slices.Values([]string{path})))
		require.NoError(t, change(path))
		assert.Empty(t, writers.Busy(slices.Values([]string{path})), name)
	}
}
