// Package sdk is the Go API of Gatehouse. It has two uses:
//
//   - A [Plugin] adds tools that are written in Go. Pass it to
//     [github.com/gatehouse-mcp/gatehouse.Main] to build a gateway that has it, and test it
//     with [github.com/gatehouse-mcp/gatehouse/sdk/sdktest].
//   - A backend checks the gateway's identity token with a [Verifier], and learns the [Caller].
package sdk

import (
	"io/fs"

	"github.com/mark3labs/mcp-go/mcp"
)

// Plugin is a plugin's files, and the Go code that they may name.
type Plugin struct {
	// Files has plugin.yaml at its root, and any OpenAPI document that it names.
	Files fs.FS
	// Handlers are the Go tools, by the name that an operation gives under "handler".
	Handlers map[string]Handler
	// Prompts are those that are written in Go, besides those in plugin.yaml.
	Prompts []Prompt
	// Dir, if set, is what errors call the folder that Files came from.
	Dir string
}

// Prompt is a message template that clients offer to people.
type Prompt struct {
	Name, Title, Description string
	// Arguments are the blanks that a person fills in, by name.
	Arguments map[string]PromptArgument
	// Compose returns the messages. The text of its error is shown to the caller.
	Compose func(arguments map[string]string) ([]mcp.PromptMessage, error)
}

// PromptArgument is a blank in a [Prompt].
type PromptArgument struct {
	Description string `yaml:"description"`
	Required    bool   `yaml:"required"`
}
