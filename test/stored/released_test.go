package stored

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// released.sha256 lists the migrations and samples of every released version,
// as sha256sum prints them from the repository's root.
func TestReleasedFilesNeverChange(t *testing.T) {
	list, err := os.ReadFile("released.sha256")
	require.NoError(t, err)
	require.NotEmpty(t, list)
	for line := range strings.Lines(string(list)) {
		want, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		file, err := os.ReadFile(filepath.Join("../..", name))
		require.NoError(t, err)
		require.Equal(t, want, fmt.Sprintf("%x", sha256.Sum256(file)), "%s is released; add a migration instead", name)
	}
}

func requireUnreleased(t *testing.T, version string) {
	list, err := os.ReadFile("released.sha256")
	require.NoError(t, err)
	require.NotContains(t, string(list), "testdata/"+version+"/", "the samples of a released version are never rewritten")
}
