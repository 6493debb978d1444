//go:build integration

package onboard_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

// TestGuide follows docs/onboarding.md in one shell, on free ports. That includes
// building a gateway in a module of its own, and calling its Go tool.
func TestGuide(t *testing.T) {
	text, err := os.ReadFile("../../docs/onboarding.md")
	require.NoError(t, err)
	guide := testbed.ReadGuide(strings.Replace(string(text), "gatehouse dev ",
		"gatehouse dev --listen 127.0.0.1:3100 --ops-listen 127.0.0.1:9100 ", 1),
		"3100", "3200", "3300", "9100", "9200", "9300", "9093", "8081")
	servers := []string{"9093", "3100", "8081", "3200", "3300"} // in the order in which the guide starts them
	dir := t.TempDir()
	for i, block := range guide.Blocks {
		if block.Kind != "sh" {
			continue
		}
		// The Go tool's module gets this checkout, where a reader's gets a release.
		block.Body = strings.Replace(block.Body, "go mod tidy", "go work init . "+absolute(t, "../.."), 1)
		guide.Blocks[i].Body = regexp.MustCompile(`&\n`).ReplaceAllStringFunc(block.Body, func(string) string {
			port := guide.OnFreePorts(servers[0])
			servers = servers[1:]
			return "&\ncurl -s -o /dev/null --retry 30 --retry-delay 1 --retry-connrefused http://127.0.0.1:" + port + "\n"
		})
	}
	require.Empty(t, servers)
	build(t, dir)
	for name, source := range map[string]string{
		"alertmanager.yaml": "testdata/alertmanager.yaml", "node_modules": "testdata/sdk/node_modules",
	} {
		require.NoError(t, os.Symlink(absolute(t, source), filepath.Join(dir, name)))
	}
	guide.Follow(t, dir, "")
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	require.NoError(t, err)
	return path
}

func TestTheSDKAcceptsResultsThatHaveAnOutputSchema(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"plugin.yaml": {Data: []byte(`{name: api, openapi: api.yaml, key_prefixes: {key: api}, scopes: {a: {}},
operations: {op: {scopes: a, output_schema: true, result: {drop: [cost]}}}}`)},
		"api.yaml": {Data: []byte(`paths: {"/{kind}": {get: {operationId: op, responses: {204: {},
  200: {schema: {required: [id, cost], additionalProperties: false, ` +
			`properties: {id: {type: integer}, cost: {}}}}, 206: {schema: {type: array}}}}}}`)},
	}))
	_, client := serve(t, dir, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{"/object": `{"id":1,"cost":2}`, "/list": `[1]`}[r.URL.Path])
	}))
	require.Contains(t, client.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).Body, `"outputSchema"`)
	for _, kind := range []string{"object", "list", "empty"} {
		assert.Equal(t, []string{"op"}, listWithSDK(t, client, "op", `{"kind":"`+kind+`"}`))
	}
}
