package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
)

func TestEveryCommandHasAnExampleOfItself(t *testing.T) {
	walk(new(app).program(), func(cmd *cobra.Command) {
		assert.Contains(t, cmd.UsageString(), "Examples:", cmd.CommandPath())
		assert.Contains(t, cmd.Example, cmd.CommandPath())
	})
}

func TestCompletion(t *testing.T) {
	path := filepath.Join(t.TempDir(), configName)
	t.Setenv("GATEHOUSE_CONFIG", path)
	require.NoError(t, os.WriteFile(path, []byte(`
secrets: [a secret for tests that is long enough]
environments:
  live: {products: {
    notes: {url: "https://live.test/notes/mcp", backend: {url: "http://notes.test"}},
    shop: {url: "https://live.test/shop/mcp", backend: {url: "http://shop.test"}}}}
  trial: {products: {notes: {url: "https://trial.test/notes/mcp", backend: {url: "http://notes.test"}}}}
`), 0o600))
	for line, want := range map[string]string{
		"ke":                                  "key",
		"connect cl":                          "claude-code claude",
		"key create --ex":                     "--expires",
		"key create --env ":                   "live trial",
		"key create --product ":               "notes shop",
		"key create --env trial --product ":   "notes",
		"key create --product notes --scope ": "notes:read notes:write",
		"usage --product shop --tool ":        "create_note list_notes list_projects replace_note",
		"policy deny --role ":                 "owner admin member viewer service",
		"key list --config absent --product ": "",
	} {
		var out strings.Builder
		root := (&app{BuiltIn: BuiltIn{Plugins: append(gatewaytest.Notes(), gatewaytest.Shop())}}).program()
		root.SetOut(&out)
		root.SetErr(io.Discard)
		root.SetArgs(append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Split(line, " ")...))
		require.NoError(t, root.Execute())
		offered := strings.Fields(out.String())
		assert.Equal(t, want, strings.Join(offered[:len(offered)-1], " "), line) // the last line is for the shell
	}
}
