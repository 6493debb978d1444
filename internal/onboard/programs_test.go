//go:build corpus || integration

package onboard_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
)

// listWithSDK returns the tools that the official TypeScript SDK accepts. A
// tool's name and arguments, if given, are then called.
func listWithSDK(t *testing.T, client gatewaytest.Client, call ...string) (names []string) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "node",
		append([]string{"testdata/sdk/list-tools.js", client.URL, client.Secret}, call...)...).CombinedOutput()
	require.NoError(t, err, "this needs Node and `npm ci` in testdata/sdk: %s", output)
	require.NoError(t, json.Unmarshal(output, &names), "%s", output)
	return names
}

// build makes the binary in dir.
func build(t testing.TB, dir string) string {
	binary := filepath.Join(dir, "gatehouse")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "../../cmd/gatehouse").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return binary
}
