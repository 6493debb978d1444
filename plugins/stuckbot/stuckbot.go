// Package stuckbot is the plugin for StuckBot. Its code covers what takes more
// than one request, and uses only StuckBot's public REST contract.
package stuckbot

import (
	"embed"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

//go:embed plugin.yaml openapi.json
var files embed.FS

// Plugin returns the plugin.
func Plugin() sdk.Plugin {
	return sdk.Plugin{Dir: "plugins/stuckbot", Files: files, Handlers: map[string]sdk.Handler{
		"wait": waitForTicket, "register": registerAgent, "renew": renewToken, "retire": retireAgent,
	}}
}
