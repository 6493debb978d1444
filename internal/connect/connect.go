// Package connect owns the settings with which each MCP client reaches an
// endpoint. The console and the connect command both show them.
package connect

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

// Client is a program that can be connected.
type Client struct {
	Name  string `json:"client"`
	Title string `json:"title"`
	// Where says what to do with the settings.
	Where string `json:"where"`
	// TakesKey is false for a client that can only sign in.
	TakesKey bool `json:"-"`

	// signIn is how a person starts to sign in, or empty if the client cannot.
	signIn string
	write  func(target) string
}

// SignsIn reports whether the client can connect by OAuth.
func (c Client) SignsIn() bool { return c.signIn != "" }

// target is what settings are written for. Variable holds the key, if one is used.
type target struct{ name, url, variable string }

type object = map[string]any

// Clients are in the order in which they are offered.
var Clients = []Client{
	{
		"claude-code", "Claude Code", "Run this in a terminal.", true, "Start Claude Code, type /mcp and choose NAME.",
		func(t target) string {
			// In single quotes the shell leaves the variable alone, so Claude Code stores its name and not the key.
			return "claude mcp add --transport http " + t.name + " " + shellWord(t.url) + t.keyed(` --header 'Authorization: Bearer ${%s}'`)
		},
	},
	{
		"claude", "Claude", "In Claude, open Settings, then Connectors, and add a custom connector.", false, "Press Connect.",
		func(t target) string {
			return "Name: " + t.name + "\nURL:  " + t.url
		},
	},
	{"codex", "Codex", "Add this to ~/.codex/config.toml.", true, "Run: codex mcp login NAME", func(t target) string {
		return fmt.Sprintf("[mcp_servers.%s]\nurl = %q", t.name, t.url) + t.keyed("\nbearer_token_env_var = %q")
	}},
	{
		"cursor", "Cursor", "Add this to ~/.cursor/mcp.json.", true, "Open Cursor's MCP settings and sign in to NAME.",
		func(t target) string {
			return encode(object{"mcpServers": t.server(object{"url": t.url}, "${env:%s}")})
		},
	},
	{
		"vscode", "VS Code", "Add this to .vscode/mcp.json.", true, "Start the server, and VS Code asks you to sign in.",
		func(t target) string {
			settings := object{"servers": t.server(object{"type": "http", "url": t.url}, "${input:%s}")}
			if t.variable != "" {
				settings["inputs"] = []object{
					{"type": "promptString", "id": t.variable, "description": "Key for " + t.name, "password": true},
				}
			}
			return encode(settings)
		},
	},
	{
		"gemini", "Gemini CLI", "Add this to ~/.gemini/settings.json.", true, "Start Gemini and type: /mcp auth NAME",
		func(t target) string {
			return encode(object{"mcpServers": t.server(object{"httpUrl": t.url}, "$%s")})
		},
	},
	{
		"stdio", "Other (stdio)", "Add this to the settings of a client that only starts local servers.",
		true, "Start the client, and a browser opens.",
		func(t target) string {
			args := []string{"-y", "mcp-remote", t.url}
			if strings.HasPrefix(t.url, "http:") {
				args = append(args, "--allow-http")
			}
			server := object{"command": "npx"}
			if t.variable != "" {
				// Clients pass a child few variables, and some split an argument at its spaces.
				args = append(args, "--header", t.keyed("Authorization:${%s_HEADER}"))
				server["env"] = object{t.keyed("%s_HEADER"): t.keyed("Bearer ${%s}")}
			}
			server["args"] = args
			return encode(object{"mcpServers": object{t.name: server}})
		},
	},
	{"curl", "curl", "Run this in a terminal to list the tools.", true, "", func(t target) string {
		return "curl " + shellWord(t.url) + t.keyed(" \\\n  -H \"Authorization: Bearer $%s\"") +
			" \\\n  -H \"Content-Type: application/json\" \\\n  -d '" + `{"jsonrpc":"2.0","id":1,"method":"tools/list"}'`
	}},
}

// Setup is all that a person needs to connect one client.
type Setup struct {
	Client
	URL      string `json:"url"`
	Settings string `json:"settings"`
	// Variable is the environment variable that holds the key, if one is used.
	Variable string `json:"key_variable,omitempty"`
	// Then is the step after the settings.
	Then string `json:"then"`
	// Instructions are the product's rule for an agent.
	Instructions string `json:"instructions,omitempty"`
}

// For returns a client's setup. It signs in with OAuth unless a key is asked for, or the client cannot.
func For(name string, endpoint *config.Endpoint, withKey bool) (*Setup, error) {
	i := slices.IndexFunc(Clients, func(c Client) bool { return strings.EqualFold(c.Name, strings.TrimSpace(name)) })
	if i < 0 {
		return nil, fault.New(fault.NotFound, "there is no client %.40q; there are %s", name, strings.Join(Names(), ", "))
	}
	client, product := Clients[i], endpoint.Plugin
	if withKey && !client.TakesKey {
		return nil, fault.New(fault.InvalidRequest, "%s cannot send a key; it signs in", client.Title)
	}
	setup := &Setup{
		Client: client, URL: endpoint.URL, Then: strings.ReplaceAll(client.signIn, "NAME", product.Name),
		Instructions: strings.TrimSpace(product.Instructions),
	}
	if withKey || !client.SignsIn() {
		setup.Variable = strings.ToUpper(strings.ReplaceAll(product.Name, "-", "_")) + "_KEY"
		setup.Then = "It reads the key from the environment variable " + setup.Variable + "."
		switch client.Name {
		case "vscode":
			setup.Then = "VS Code asks for the key when it starts the server."
		case "stdio":
			setup.Then = "In the settings, put the key in place of ${" + setup.Variable +
				"}, unless the client fills in variables itself. The file then holds the key."
		}
	}
	setup.Settings = client.write(target{product.Name, endpoint.URL, setup.Variable})
	return setup, nil
}

// Names returns the clients' names.
func Names() (names []string) {
	for _, client := range Clients {
		names = append(names, client.Name)
	}
	return names
}

// keyed fills the key's variable into format, or returns "" if no key is used.
func (t target) keyed(format string) string {
	if t.variable == "" {
		return ""
	}
	return fmt.Sprintf(format, t.variable)
}

// server names an entry, and gives it the key as the client refers to one.
func (t target) server(entry object, reference string) object {
	if t.variable != "" {
		entry["headers"] = object{"Authorization": "Bearer " + t.keyed(reference)}
	}
	return object{t.name: entry}
}

func encode(settings object) string {
	encoded, _ := json.MarshalIndent(settings, "", "  ") // it holds only strings and booleans
	return string(encoded)
}

var plainWord = regexp.MustCompile(`^[\w./:%-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
