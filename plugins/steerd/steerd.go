// Package steerd is the plugin for Steerd, a CRM. It needs no code of its own:
// every tool is one request, declared in plugin.yaml.
package steerd

import (
	"embed"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

//go:embed plugin.yaml openapi.json
var files embed.FS

// Plugin returns the plugin.
func Plugin() sdk.Plugin { return sdk.Plugin{Dir: "plugins/steerd", Files: files} }
