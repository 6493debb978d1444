//go:build integration

package onboard_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

// TestGuide follows docs/onboarding.md in one shell, on free ports. A block
// with a title is a file, an sh block is run, and each line of a text block
// must be in the output of the sh block before it.
func TestGuide(t *testing.T) {
	guide, err := os.ReadFile("../../docs/onboarding.md")
	require.NoError(t, err)
	ports := map[string]string{}
	free := func(port string) string {
		if ports[port] == "" {
			ports[port] = testbed.Port(testbed.FreeAddress())
		}
		return ports[port]
	}
	text := regexp.MustCompile(`\b(3[123]00|9[23]00|9093|8081)\b`).ReplaceAllStringFunc(string(guide), free)
	text = strings.Replace(text, "gatehouse dev ", fmt.Sprintf("gatehouse dev --listen 127.0.0.1:%s --ops-listen %s ", free("3100"), testbed.FreeAddress()), 1)
	servers := []string{"9093", "3100", "8081", "3200", "3300"} // in the order in which the guide starts them

	dir := t.TempDir()
	files, wants := map[string]string{}, map[int]string{}
	script, step := "set -e\n", 0
	for _, block := range regexp.MustCompile("(?ms)^```(\\w+)(?: title=\"(.+?)\")?\n(.*?)^```").FindAllStringSubmatch(text, -1) {
		switch kind, title, body := block[1], block[2], block[3]; {
		case title != "":
			files[title] = body
			script += fmt.Sprintf("mkdir -p %s\ncat > %s <<'END'\n%sEND\n", filepath.Dir(title), title, body)
		case kind == "text":
			wants[step] = body
		default:
			step++
			script += fmt.Sprintf("{\n%s} > step%d\n", regexp.MustCompile(`&\n`).ReplaceAllStringFunc(body, func(string) string {
				port := free(servers[0])
				servers = servers[1:]
				return "&\ncurl -s -o /dev/null --retry 30 --retry-delay 1 --retry-connrefused http://127.0.0.1:" + port + "\n"
			}), step)
		}
	}
	require.Empty(t, servers)
	buildWithGoTool(t, dir, files)
	for name, source := range map[string]string{"alertmanager.yaml": "testdata/alertmanager.yaml", "node_modules": "testdata/sdk/node_modules"} {
		require.NoError(t, os.Symlink(absolute(t, source), filepath.Join(dir, name)))
	}

	log, err := os.Create(filepath.Join(dir, "log"))
	require.NoError(t, err)
	defer log.Close()
	shell := exec.CommandContext(t.Context(), "bash", "-c", script)
	shell.Dir, shell.Stderr, shell.SysProcAttr = dir, log, &syscall.SysProcAttr{Setpgid: true}
	shell.Env = append(os.Environ(), "PATH="+dir+":"+os.Getenv("PATH"), "GATEHOUSE_CONFIG=")
	require.NoError(t, shell.Start())
	t.Cleanup(func() { _ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) })
	err = shell.Wait()
	logged, _ := os.ReadFile(log.Name())
	require.NoError(t, err, "%s", logged)
	require.Len(t, wants, 4)
	for step, want := range wants {
		output, err := os.ReadFile(filepath.Join(dir, fmt.Sprint("step", step)))
		require.NoError(t, err)
		for line := range strings.Lines(want) {
			assert.Contains(t, string(output), strings.TrimSpace(line))
		}
	}
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	require.NoError(t, err)
	return path
}

// buildWithGoTool builds the binary as if the guide's plugin had been added to the checkout.
func buildWithGoTool(t *testing.T, dir string, files map[string]string) {
	const mainFile = "cmd/gatehouse/main.go"
	source, err := os.ReadFile("../../" + mainFile)
	require.NoError(t, err)
	files[mainFile] = strings.NewReplacer(
		"import (", `import ("github.com/gatehouse-mcp/gatehouse/plugins/oncall"`, "[]openapi.Folder{", "[]openapi.Folder{oncall.Folder(), ",
	).Replace(string(source))
	replace, scratch := map[string]string{}, t.TempDir()
	for _, name := range []string{mainFile, "plugins/oncall/oncall.go", "plugins/oncall/plugin.yaml"} {
		copied := filepath.Join(scratch, filepath.Base(name))
		replace[absolute(t, "../../"+name)] = copied
		require.NoError(t, os.WriteFile(copied, []byte(files[name]), 0o600))
	}
	overlay, err := json.Marshal(object{"Replace": replace})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(scratch, "overlay.json"), overlay, 0o600))
	build(t, dir, "-overlay", filepath.Join(scratch, "overlay.json"))
}

func TestTheSDKAcceptsResultsThatHaveAnOutputSchema(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"plugin.yaml": {Data: []byte(`{name: api, openapi: api.yaml, key_prefixes: {key: api}, scopes: {a: {}},
operations: {op: {scopes: a, output_schema: true, result: {drop: [cost]}}}}`)},
		"api.yaml": {Data: []byte(`paths: {"/{kind}": {get: {operationId: op, responses: {204: {},
  200: {schema: {required: [id, cost], additionalProperties: false, properties: {id: {type: integer}, cost: {}}}}, 206: {schema: {type: array}}}}}}`)},
	}))
	_, client := serve(t, dir, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{"/object": `{"id":1,"cost":2}`, "/list": `[1]`}[r.URL.Path])
	}))
	require.Contains(t, client.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).Body, `"outputSchema"`)
	for _, kind := range []string{"object", "list", "empty"} {
		assert.Equal(t, []string{"op"}, listWithSDK(t, client, "op", `{"kind":"`+kind+`"}`))
	}
}
