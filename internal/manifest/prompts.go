package manifest

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/template"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// addPrompts adds those of plugin.yaml, and then those that are written in Go.
func (b *builder) addPrompts(inGo []sdk.Prompt) error {
	for _, name := range tree.SortedKeys(b.Prompts) {
		entry, at := b.Prompts[name], b.at.At("prompts", name)
		if !toolName.MatchString(name) || entry.Text == "" {
			return at.Errorf("a prompt has a text, and a name of up to 64 letters, digits, _ and -")
		}
		compose, err := composer(name, entry)
		if err != nil {
			return at.At("text").Wrap(err)
		}
		prompt := sdk.Prompt{Name: name, Title: entry.Title, Description: entry.Description, Arguments: entry.Arguments, Compose: compose}
		b.addPrompt(prompt)
	}
	for _, prompt := range inGo {
		taken := slices.ContainsFunc(b.Plugin.Prompts, func(other plugin.Prompt) bool { return other.Name == prompt.Name })
		if taken || !toolName.MatchString(prompt.Name) || prompt.Compose == nil {
			return fmt.Errorf("the Go prompt %q needs Compose, and a name of its own of up to 64 letters, digits, _ and -", prompt.Name)
		}
		b.addPrompt(prompt)
	}
	return nil
}

// composer returns the function that fills in a prompt's text. It refuses a blank that names no argument.
func composer(name string, entry promptEntry) (func(map[string]string) ([]mcp.PromptMessage, error), error) {
	text, err := template.New(name).Option("missingkey=error").Parse(entry.Text)
	if err != nil {
		return nil, err
	}
	all := map[string]string{}
	for argument := range entry.Arguments {
		all[argument] = argument
	}
	err = text.Execute(io.Discard, all)
	text.Option("missingkey=zero")
	return func(arguments map[string]string) ([]mcp.PromptMessage, error) {
		var filled strings.Builder
		err := text.Execute(&filled, arguments)
		return []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(filled.String()))}, err
	}, err
}

// addPrompt makes a prompt a read that Go code answers, so that it passes through the pipeline as tools do.
func (b *builder) addPrompt(prompt sdk.Prompt) {
	text, properties := object{"type": "string"}, object{}
	for name := range prompt.Arguments {
		properties[name] = text
	}
	input, _ := schema.Compile(object{"type": "object", "properties": properties, "additionalProperties": text}) // it has only types
	name := plugin.PromptPrefix + prompt.Name
	b.Plugin.Prompts = append(b.Plugin.Prompts, plugin.Prompt{Prompt: prompt, Operation: &plugin.Operation{
		Name: name, Identity: name, Title: prompt.Title, Description: prompt.Description, Input: input,
		Access: plugin.Read, Scopes: plugin.Requirement{{}}, Credentials: usualKinds, Handler: promptHandler(prompt),
	}})
}

func promptHandler(prompt sdk.Prompt) sdk.Handler {
	return func(_ context.Context, _ sdk.Host, arguments sdk.Arguments) (sdk.Reply, error) {
		var given map[string]string
		if err := sdk.Bind(arguments, &given); err != nil {
			return sdk.Reply{}, err
		}
		for name, argument := range prompt.Arguments {
			if argument.Required && given[name] == "" {
				return sdk.Reply{}, fault.New(fault.InvalidRequest, "the argument %s is required", name)
			}
		}
		messages, err := prompt.Compose(given)
		if err != nil {
			return sdk.Reply{}, sdk.Errorf(sdk.InvalidRequest, "%s", err)
		}
		return sdk.Reply{Value: mcp.NewGetPromptResult(prompt.Description, messages)}, nil
	}
}
