//go:build integration

package conformance

import (
	"bytes"
	"context"
	"encoding/base64"
	"image"
	"image/png"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// silence is a WAV file with no samples.
const silence = "RIFF\x24\x00\x00\x00WAVEfmt " +
	"\x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00data\x00\x00\x00\x00"

func fixtures() sdk.Plugin {
	text := mcp.NewTextContent("Some text.")
	folder := manifest.Dir("testdata/fixtures")
	folder.Prompts = composed
	folder.Handlers = map[string]sdk.Handler{
		"text":     blocks(text),
		"image":    blocks(pixel()),
		"audio":    blocks(mcp.NewAudioContent(base64.StdEncoding.EncodeToString([]byte(silence)), "audio/wav")),
		"resource": blocks(resource("test://embedded-resource")),
		"mixed":    blocks(text, pixel(), resource("test://mixed-content-resource")),
		"fail": func(context.Context, sdk.Host, sdk.Arguments) (sdk.Reply, error) {
			return sdk.Reply{}, fault.New(fault.InvalidRequest, "This tool always fails.")
		},
	}
	return folder
}

// composed are the prompts that hold more than text.
var composed = []sdk.Prompt{
	{
		Name: "test_prompt_with_image", Description: "Shows an image.",
		Compose: func(map[string]string) ([]mcp.PromptMessage, error) { return askAbout(pixel()), nil },
	},
	{
		Name: "test_prompt_with_embedded_resource", Description: "Shows a resource.",
		Arguments: map[string]sdk.PromptArgument{"resourceUri": {Required: true}},
		Compose: func(arguments map[string]string) ([]mcp.PromptMessage, error) {
			return askAbout(resource(arguments["resourceUri"])), nil
		},
	},
}

func blocks(content ...mcp.Content) sdk.Handler {
	return func(context.Context, sdk.Host, sdk.Arguments) (sdk.Reply, error) {
		return sdk.Reply{Content: content}, nil
	}
}

func askAbout(content mcp.Content) []mcp.PromptMessage {
	return []mcp.PromptMessage{
		mcp.NewPromptMessage(mcp.RoleUser, content), mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent("Describe it.")),
	}
}

func pixel() mcp.Content {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 1, 1)))
	return mcp.NewImageContent(base64.StdEncoding.EncodeToString(file.Bytes()), "image/png")
}

func resource(uri string) mcp.Content {
	return mcp.NewEmbeddedResource(mcp.TextResourceContents{URI: uri, MIMEType: "text/plain", Text: "A resource."})
}
