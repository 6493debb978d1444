package gatewaytest

import (
	"encoding/json"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"
)

// Eras are a protocol version from before the handshake was removed, and one from after.
var Eras = []string{mcp.ProtocolVersion20250618, mcp.ProtocolVersion20260728}

// Session is mcp-go's client, connected.
type Session struct {
	Client
	Library *client.Client
	// Called holds the tools that have succeeded. Sessions may share it.
	Called map[string]bool
}

// Connect opens mcp-go's client in one protocol version.
func (c Client) Connect(version string, called map[string]bool) Session {
	c.T.Helper()
	wire, err := transport.NewStreamableHTTP(c.URL, transport.WithHTTPBasicClient(c.HTTP),
		transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + c.Secret}))
	require.NoError(c.T, err)
	library := client.NewClient(wire, client.WithProtocolVersion(version))
	require.NoError(c.T, library.Start(c.T.Context()))
	agreed, err := library.Initialize(c.T.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{
		ProtocolVersion: version, ClientInfo: mcp.Implementation{Name: "test", Version: "1"},
	}})
	require.NoError(c.T, err)
	require.Equal(c.T, version, agreed.ProtocolVersion)
	return Session{c, library, called}
}

// Must calls a tool that has to succeed, and returns its structured content.
func (s Session) Must(tool string, arguments Object) Response {
	s.T.Helper()
	result, err := s.Library.CallTool(s.T.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}})
	require.NoError(s.T, err, tool)
	require.False(s.T, result.IsError, "%s: %v", tool, result.Content)
	structured, err := json.Marshal(result.StructuredContent)
	require.NoError(s.T, err)
	s.Called[tool] = true
	return Response{Body: string(structured)}
}

// RequireAllCalled requires that tools/list has this many tools, and that each was called.
func (s Session) RequireAllCalled(count int) {
	s.T.Helper()
	list, err := s.Library.ListTools(s.T.Context(), mcp.ListToolsRequest{})
	require.NoError(s.T, err)
	require.Len(s.T, list.Tools, count)
	for _, tool := range list.Tools {
		require.True(s.T, s.Called[tool.Name], "%s was not called", tool.Name)
	}
}
