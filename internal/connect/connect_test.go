package connect_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/connect"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

func TestSettings(t *testing.T) {
	endpoint := &config.Endpoint{Plugin: &plugin.Plugin{Settings: plugin.Settings{Name: "my-notes"}}}
	settings := func(client string, withKey bool) string {
		setup, err := connect.For(client, endpoint, withKey)
		require.NoError(t, err)
		if strings.HasPrefix(setup.Settings, "{") {
			var decoded any
			require.NoError(t, json.Unmarshal([]byte(setup.Settings), &decoded))
			compact, _ := json.Marshal(decoded)
			return string(compact)
		}
		return setup.Settings
	}
	endpoint.URL = "https://n.test/mcp"
	for client, want := range map[string]string{
		"claude-code": `claude mcp add --transport http my-notes https://n.test/mcp --header 'Authorization: Bearer ${MY_NOTES_KEY}'`,
		"codex":       "[mcp_servers.my-notes]\nurl = \"https://n.test/mcp\"\nbearer_token_env_var = \"MY_NOTES_KEY\"",
		"cursor":      `{"mcpServers":{"my-notes":{"headers":{"Authorization":"Bearer ${env:MY_NOTES_KEY}"},"url":"https://n.test/mcp"}}}`,
		"gemini":      `{"mcpServers":{"my-notes":{"headers":{"Authorization":"Bearer $MY_NOTES_KEY"},"httpUrl":"https://n.test/mcp"}}}`,
		"stdio": `{"mcpServers":{"my-notes":{"args":["-y","mcp-remote",` +
			`"https://n.test/mcp","--header","Authorization:${MY_NOTES_KEY_HEADER}"],` +
			`"command":"npx","env":{"MY_NOTES_KEY_HEADER":"Bearer ${MY_NOTES_KEY}"}}}}`,
		"vscode": `{"inputs":[{"description":"Key for my-notes","id":"MY_NOTES_KEY","password":true,"type":"promptString"}],` +
			`"servers":{"my-notes":{"headers":{"Authorization":"Bearer ${input:MY_NOTES_KEY}"},"type":"http","url":"https://n.test/mcp"}}}`,
	} {
		assert.Equal(t, want, settings(client, true))
		assert.NotContains(t, settings(client, false), "KEY")
	}
	endpoint.URL = "https://n.test/it's;a$path"
	assert.Contains(t, settings("curl", false), `curl 'https://n.test/it'\''s;a$path' `)
}
