//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	stock "github.com/mark3labs/mcp-go/server"

	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

// serveBaseline is what one writes first: stock mcp-go, stateless, with a pooled
// net/http client. It has no authentication, policy, limits, validation or records.
func serveBaseline(address, backend, pluginDir string) error {
	p, err := manifest.Load(manifest.Dir(pluginDir))
	if err != nil {
		return err
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}
	tools := stock.NewMCPServer(p.Name, "1")
	for _, operation := range p.Operations {
		tools.AddTool(mcp.NewToolWithRawSchema(operation.Name, operation.Description, json.RawMessage(operation.Input.JSON)),
			func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				body, err := forward(ctx, client, backend, operation, request.GetArguments())
				return mcp.NewToolResultStructured(json.RawMessage(body), string(body)), err
			})
	}
	return http.ListenAndServe(address, stock.NewStreamableHTTPServer(tools, stock.WithStateLess(true)))
}

func forward(
	ctx context.Context, client *http.Client, backend string, operation *plugin.Operation, arguments map[string]any,
) (body []byte, err error) {
	target := backend + strings.Replace(operation.Path, "{id}", url.PathEscape(fmt.Sprint(arguments["id"])), 1)
	delete(arguments, "id")
	if operation.Method == http.MethodGet {
		query := url.Values{}
		for name, value := range arguments {
			query.Set(name, fmt.Sprint(value))
		}
		target += "?" + query.Encode()
	} else if body, err = json.Marshal(arguments); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, operation.Method, target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}
