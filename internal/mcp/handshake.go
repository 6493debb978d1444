package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	mcpgo "github.com/mark3labs/mcp-go/mcp"
)

// greeting is the result of initialize or, from 2026-07-28 on, of server/discover.
type greeting struct {
	Capabilities struct {
		Prompts struct{} `json:"prompts"`
		Tools   struct{} `json:"tools"`
	} `json:"capabilities"`
	Instructions string `json:"instructions,omitzero"`

	ProtocolVersion string      `json:"protocolVersion,omitzero"`
	ServerInfo      *serverInfo `json:"serverInfo,omitzero"`

	SupportedVersions []string               `json:"supportedVersions,omitzero"`
	ResultType        string                 `json:"resultType,omitzero"`
	CacheScope        string                 `json:"cacheScope,omitzero"`
	TTL               int                    `json:"ttlMs,omitzero"`
	Meta              map[string]*serverInfo `json:"_meta,omitzero"`
}

type serverInfo struct {
	Name    string `json:"name"`
	Title   string `json:"title,omitzero"`
	Version string `json:"version"`
}

// handshake answers the methods that are about the connection, and refuses any other.
func (d *Door) handshake(ctx context.Context, out []byte, x *exchange, m *message) ([]byte, *failure) {
	p := d.endpoint.Plugin
	info, result := &serverInfo{p.Name, p.Title, d.version}, greeting{Instructions: strings.TrimSpace(p.Instructions)}
	switch {
	case m.Method == mcpgo.MethodPing && !m.modern:
		return append(appendHead(out, m, 0), "{}}"...), nil
	case m.Method == mcpgo.MethodInitialize && !m.modern:
		result.ProtocolVersion, result.ServerInfo = negotiate(m.Params.ProtocolVersion), info
	case m.Method == mcpgo.MethodServerDiscover && m.modern:
		result.SupportedVersions, result.Meta = versions, map[string]*serverInfo{mcpgo.MetaKeyServerInfo: info}
		result.ResultType, result.CacheScope, result.TTL = "complete", "private", listTTL
	default:
		message := fmt.Sprintf("The method %.80q is not served here, or not in this protocol version.", m.Method)
		return out, &failure{code: mcpgo.METHOD_NOT_FOUND, reason: "unknown_method", message: message}
	}
	encoded, _ := json.Marshal(result, jsontext.AllowInvalidUTF8(true)) // it holds only text and numbers
	if refusal := d.reserve(ctx, x, len(encoded)); refusal != nil {
		return out, refusal
	}
	return append(append(appendHead(out, m, len(encoded)), encoded...), '}'), nil
}

// negotiate agrees to any version that has a handshake, and else offers the latest of those.
func negotiate(asked string) string {
	if slices.Contains(versions[1:], asked) {
		return asked
	}
	return versions[1]
}
