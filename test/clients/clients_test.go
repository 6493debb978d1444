//go:build clients

package clients

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
)

type object = gatewaytest.Object

var clients = []struct {
	name    string
	signsIn bool
	use     func(*person)
}{
	{"claude-code", true, claudeCode},
	{"codex", true, codex},
	{"gemini", true, gemini},
	{"inspector", true, inspector},
	{"mcp-remote", true, mcpRemote},
	{"sdk", true, sdk("1")},
	{"client", true, sdk("2")},
	{"curl", false, func(p *person) { require.Contains(p.t, p.shell(p.settings("curl")), `"name":"`+p.tool+`"`) }},
}

func TestClients(t *testing.T) {
	d := startDev(t)
	for _, client := range clients {
		for _, product := range products {
			t.Run(client.name+"/"+product.name+"/key", func(t *testing.T) {
				t.Parallel()
				p := newPerson(t, d, product, true)
				client.use(p)
				require.Zero(t, p.approvals)
			})
			if !client.signsIn {
				continue
			}
			t.Run(client.name+"/"+product.name+"/oauth", func(t *testing.T) {
				t.Parallel()
				p := newPerson(t, d, product, false)
				client.use(p)
				require.Equal(t, 1, p.approvals)
			})
		}
	}
}

func claudeCode(p *person) {
	p.shell(p.settings("claude-code"))
	if p.withKey {
		p.shell(`! grep --quiet --fixed-strings "$KEY" ~/.claude.json && grep --quiet _KEY ~/.claude.json`)
	}
	if !p.withKey {
		p.shell(`script --quiet --return --command "claude mcp login $PRODUCT" /dev/null`) // it wants a terminal
	}
	require.Regexp(p.t, `(?m)^`+p.name+`: .* Connected$`, p.shell("claude mcp list"))
	tool := "mcp__" + p.name + "__" + p.tool
	output := p.shell("ANTHROPIC_API_KEY=unused ANTHROPIC_BASE_URL=" +
		claudeModel(p.t, tool) + " claude --print Go --allowedTools " + tool + " </dev/null")
	require.Contains(p.t, output, p.sample)
}

func codex(p *person) {
	p.write(".codex/config.toml", "mcp_oauth_credentials_store = \"file\"\nanalytics.enabled = false\n"+p.settings("codex"))
	if !p.withKey {
		p.shell("codex mcp login $PRODUCT")
	}
	server := p.start("codex", "app-server")
	server.ask("initialize", object{"clientInfo": object{"name": "test", "version": "1"}})
	server.notify("initialized")
	require.Contains(p.t, server.ask("mcpServerStatus/list", object{}).Text("result.data.0.tools"), p.tool)
	thread := server.ask("thread/start", object{}).Text("result.thread.id")
	result := server.ask("mcpServer/tool/call", object{"threadId": thread, "server": p.name, "tool": p.tool, "arguments": object{}})
	require.Contains(p.t, result.Text("result.structuredContent"), p.sample)
}

func gemini(p *person) {
	settings := object{
		"privacy": object{"usageStatisticsEnabled": false}, "security": object{"auth": object{"selectedType": "gemini-api-key"}},
	}
	require.NoError(p.t, json.Unmarshal([]byte(p.settings("gemini")), &settings))
	file, err := json.Marshal(settings)
	require.NoError(p.t, err)
	p.write(".gemini/settings.json", string(file))
	p.env = append(p.env, "GEMINI_API_KEY=unused",
		"GOOGLE_GEMINI_BASE_URL="+geminiModel(p.t, "mcp_"+p.name+"_"+p.tool), "GEMINI_MODEL=gemini-2.5-flash",
		"GEMINI_CLI_TRUST_WORKSPACE=true", // it connects to no server from a folder that is not trusted
		"GEMINI_FORCE_FILE_STORAGE=true", "DISPLAY=:none")
	if !p.withKey {
		screen := p.start("script", "--quiet", "--command",
			`stty cols 200 rows 50; gemini --screen-reader --prompt-interactive "/mcp auth $PRODUCT"`, "/dev/null")
		screen.await("Do you want to continue")
		screen.until(func() bool { // the question is drawn before it takes keys
			screen.press("\r")
			time.Sleep(time.Second)
			screen.browse()
			return p.approvals > 0
		})
		screen.await("Successfully authenticated")
	}
	require.Regexp(p.t, `(?m) `+p.name+`: .* - Connected$`, p.shell("gemini mcp list"))
	require.Contains(p.t, p.shell("gemini --yolo --prompt Go </dev/null"), p.sample)
}

// Inspector and the SDKs have no settings of their own: they take the URL and the key.
func inspector(p *person) {
	p.settings("gemini")
	command := `MCP_AUTO_OPEN_ENABLED=true MCP_INSPECTOR_SECRET_STORE=file MCP_OAUTH_CALLBACK_URL=http://127.0.0.1:0/callback ` +
		`mcp-inspector --cli "$URL" --transport http ${KEY:+--header "Authorization: Bearer $KEY"} `
	require.Contains(p.t, p.shell(command+"--method tools/list --strict"), p.tool)
	require.Contains(p.t, p.shell(command+"--protocol-era modern --method tools/call --tool-name $TOOL"), p.sample)
}

func sdk(major string) func(*person) {
	return func(p *person) {
		p.settings("gemini")
		require.Contains(p.t, p.shell(`node "$TESTS/sdk.js" `+major), p.sample)
	}
}

func mcpRemote(p *person) {
	var settings struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		}
	}
	require.NoError(p.t, json.Unmarshal([]byte(p.settings("stdio")), &settings))
	// As a real client does, it passes on no key but what the settings give the child.
	key := p.forgetKey()
	for name, value := range settings.MCPServers[p.name].Env {
		p.env = append(p.env, name+"="+os.Expand(value, func(string) string { return key }))
	}
	server := p.start(settings.MCPServers[p.name].Command, settings.MCPServers[p.name].Args...)
	server.ask("initialize", object{
		"protocolVersion": "2025-11-25", "capabilities": object{}, "clientInfo": object{"name": "test", "version": "1"},
	})
	server.notify("notifications/initialized")
	require.Contains(p.t, server.ask("tools/list", object{}).Text("result.tools"), p.tool)
	require.Contains(p.t, server.ask("tools/call", object{"name": p.tool}).Text("result.structuredContent"), p.sample)
}
