// Package steerd is the plugin for Steerd, a CRM. It needs no code of its own:
// every tool is one request, declared in plugin.yaml.
package steerd

import (
	"embed"

	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
)

//go:embed plugin.yaml openapi.json
var files embed.FS

// Folder returns the plugin.
func Folder() openapi.Folder { return openapi.Folder{Name: "plugins/steerd", Files: files} }
