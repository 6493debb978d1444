package server_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

func TestAFileThatIsStillBeingWrittenIsNotServed(t *testing.T) {
	const half = "name: shop\nkey_prefixes: {key: shop}\noperations:\n  ping:\n    route: GET /ping\n    scopes: any\n"
	const rest = "    result: {drop: [header]}\n"
	g := gatewaytest.New(t)
	path := filepath.Join(g.Dir, "shop", "plugin.yaml")
	require.NoError(t, os.Mkdir(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(half+rest), 0o600))
	g.Start(nil, shopConfig, g.Backend(gatewaytest.Echo))
	client := g.Key("local", "shop", policy.Service, realm.KeySpec{})

	file, err := os.Create(path)
	require.NoError(t, err)
	fmt.Fprint(file, half)
	gatewaytest.Until(t, 10*time.Second, "the reload to be put off", func() bool {
		require.Nil(t, client.Must("ping", "{}").Get("header"))
		return strings.Contains(g.Log(), "still open for writing")
	})
	_, err = g.Config.Reload()
	assert.ErrorContains(t, err, "still open for writing", "nor does a process start on it")

	fmt.Fprint(file, rest+"  pong: {route: GET /pong, scopes: any}\n")
	require.NoError(t, file.Close())
	gatewaytest.Until(t, 10*time.Second, "the whole file", func() bool { return len(client.Tools()) == 2 })
	assert.Nil(t, client.Must("ping", "{}").Get("header"))
}
