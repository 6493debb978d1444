// Package stuckbot is the plugin for StuckBot. Its code covers what takes more
// than one request, and uses only StuckBot's public REST contract.
package stuckbot

import (
	"embed"

	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

//go:embed plugin.yaml openapi.json
var files embed.FS

// Folder returns the plugin.
func Folder() openapi.Folder {
	return openapi.Folder{Name: "plugins/stuckbot", Files: files, Handlers: map[string]plugin.Handler{
		"wait": waitForTicket, "register": registerAgent, "renew": renewToken, "retire": retireAgent,
	}}
}
