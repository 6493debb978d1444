package plugins_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/onboard"
	"github.com/gatehouse-mcp/gatehouse/plugins/steerd"
	"github.com/gatehouse-mcp/gatehouse/plugins/stuckbot"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

var update = flag.Bool("update", false, "rewrite the references instead of comparing them")

func TestBuiltInPluginsAreCheckedAndDocumented(t *testing.T) {
	for _, folder := range []sdk.Plugin{steerd.Plugin(), stuckbot.Plugin()} {
		report, err := manifest.Inspect(folder)
		require.NoError(t, err)
		assert.Empty(t, onboard.Check(report), folder.Dir)

		var want bytes.Buffer
		require.NoError(t, onboard.Reference(&want, report.Plugin))
		path := filepath.Join(report.Plugin.Name, "README.md")
		if *update {
			require.NoError(t, os.WriteFile(path, want.Bytes(), 0o644))
		}
		saved, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want.String(), string(saved), "%s is out of date; run `go test ./plugins -update`", path)
	}
}
