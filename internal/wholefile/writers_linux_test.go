package wholefile

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWritersNoticesAFileUntilItIsClosedOrReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plugin.yaml")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	writers := WatchWriters()
	defer writers.Close()
	busy := func() bool { return writers.Busy(slices.Values([]string{path})) != "" }
	for name, end := range map[string]func(*os.File) error{
		"closed": (*os.File).Close,
		"replaced": func(*os.File) error {
			return errors.Join(os.WriteFile(path+".new", nil, 0o600), os.Rename(path+".new", path))
		},
	} {
		require.False(t, busy())
		file, err := os.Create(path)
		require.NoError(t, err)
		defer file.Close()
		assert.True(t, busy(), name)
		require.NoError(t, end(file))
		assert.False(t, busy(), name)
	}
}
