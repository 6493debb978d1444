package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
)

const good = `secrets: ["${TEST_SECRET}"]
database_pool: ${TEST_POOL}
environments:
  staging:
    products:
      notes:
        url: https://staging.example.com/mcp
        backend: {url: "http://notes:8080/", timeout: 5s}
        limits: {credential: 10/m}
`

const secret = "hunter2-hunter2-hunter2-hunter2-hunter2"

func load(t *testing.T, dir, text string) (*config.Config, error) {
	t.Setenv("TEST_SECRET", secret+"\n")
	t.Setenv("TEST_POOL", "4")
	path := filepath.Join(dir, "gatehouse.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return config.Load(path, gatewaytest.Notes())
}

func TestAFileAsPeopleSaveItGivesTheSameConfiguration(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"clean":          good,
		"from Windows":   "\ufeff" + strings.ReplaceAll(good, "\n", "\r\n"),
		"stray spaces":   "---\n\n" + strings.NewReplacer("\n", "  \n\n", "10/m", "10 / M").Replace(good),
		"in other cases": strings.NewReplacer("secrets", "Secrets", "url: https://staging", "URL: HTTPS://Staging").Replace(good),
	} {
		c, err := load(t, dir, text)
		require.NoError(t, err, name)
		e := c.Endpoints[0]
		assert.Equal(t, []any{[]string{secret}, 4, "sqlite:" + filepath.Join(dir, "gatehouse.db")}, []any{
			c.Secrets, c.DatabasePool, c.Database,
		}, name)
		assert.Equal(t, []string{"https://staging.example.com/mcp", "http://notes:8080", "10/m", "6000/m", "*"},
			[]string{e.URL, e.Backend.URL, e.Limits.Credential.String(), e.Limits.Team.String(), e.Teams[0]}, name)
	}
}

func TestABadFileIsRefusedWithItsLine(t *testing.T) {
	const second = "  production:\n    products:\n      notes: {url: " +
		"\"https://staging.example.com:443/x\", backend: {url: \"http://notes\"}}\n"
	for _, c := range [][3]string{
		{"database_pool", "databse_pool", `:2: unknown key "databse_pool"`},
		{"TEST_POOL", "TEST_UNSET", ":2: the environment variable TEST_UNSET is not set"},
		{"${TEST_POOL}", "${TEST_SECRET}", ":2: database_pool: expected a whole number"},
		{`["${TEST_SECRET}"]`, "${TEST_SECRET}", ":1: secrets: expected a list"},
		{"${TEST_SECRET}", "hunter2", ":1: secrets.0: expected a secret of 32 or more"},
		{"database_pool: ${TEST_POOL}", "Secrets: []", `:2: "secrets" is already set on line 1`},
		{"database_pool: ${TEST_POOL}", "database: mysql://u:hunter2@db/x", ":2: database: a database is"},
		{"database_pool: ${TEST_POOL}", "redis: hunter2", ":2: redis: expected redis://"},
		{"database_pool: ${TEST_POOL}", "listen: 3100", ":2: listen: expected HOST:PORT"},
		{"database_pool: ${TEST_POOL}", "trusted_proxies: [proxy]", ":2: trusted_proxies.0: expected an address"},
		{"database_pool: ${TEST_POOL}", "plugins: [missing]", ":2: plugins.0: "},
		{"  staging:", "  my_staging:", ":4: environments.my_staging: an environment's name"},
		{"      notes:", "      motes:", ":6: environments.staging.products.motes: no plugin has this name; there are: notes"},
		{"https://staging", "staging", ":7: environments.staging.products.notes.url: expected a URL"},
		{"http://notes", "http://u:hunter2@notes", ":8: environments.staging.products.notes.backend.url: a URL here has no password"},
		{"5s", "5", ":8: environments.staging.products.notes.backend.timeout: expected a length of time"},
		{"timeout: 5s", "auth: shared", ":6: environments.staging.products.notes: this backend does not keep teams apart"},
		{"timeout: 5s", "headers: {authorization: hunter2}", ":8: environments.staging.products.notes.backend.headers.authorization: " +
			"the gateway sets"},
		{"10/m", "ten", ":9: environments.staging.products.notes.limits.credential: expected a rate"},
		{"        limits", "\tlimits", ":9: not valid YAML"},
		{"10/m}\n", "10/m}\n" + second, ":7: environments.staging.products.notes.url: " +
			"staging.example.com belongs to the environment production"},
		{good, "# nothing yet\n", ":1: the file is empty"},
	} {
		_, err := load(t, t.TempDir(), strings.Replace(good, c[0], c[1], 1))
		if assert.ErrorContains(t, err, "gatehouse.yaml"+c[2]) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestPlatformRulesAreCheckedToo(t *testing.T) {
	const allow = "p, *, *, *, *, read, *, allow\n"
	for rules, want := range map[string]string{
		"\ufeff# Rules\r\n\r\n  # more\r\nP , Viewer, *, *, *, Read, *, ALLOW ,\r\n,,,\r\n": "",
		allow +
			"p, *, *, notes, *, *, get_nots, deny": "rules.csv:2: \"get_nots\" matches no operation",
		allow +
			"p, *, *, *, *, *, create_note, deny, args.sise > 1": "rules.csv:2: the condition does not fit create_note: undefined field",
		allow + "p, *, prodution, *, *, *, *, deny": `rules.csv:2: the environment "prodution"`,
		allow + "p, membr, *, *, *, *, *, deny":     `rules.csv:2: the role "membr"`,
		allow + "p, *, *, *, *, *, deny":            "rules.csv:2: expected eight columns",
		allow + "p, *, *, *, *, *, *, maybe":        "rules.csv:2: the effect is",
		"p, *, *, *, *, *, get_note, deny":          "allows anything",
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "rules.csv"), []byte(rules), 0o600))
		c, err := load(t, dir, good+"policies: .\n")
		if want != "" {
			assert.ErrorContains(t, err, want)
		} else if assert.NoError(t, err) {
			assert.Equal(t, []any{1, "viewer", false}, []any{len(c.Platform), c.Platform[0].Role, c.Platform[0].Deny})
		}
	}
}
