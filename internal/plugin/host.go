package plugin

import (
	"context"
	"encoding/json"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/gatehouse-mcp/gatehouse/internal/identity"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// Arguments are a call's validated arguments. Numbers are json.Number.
type Arguments = schema.Arguments

// Bind copies arguments into a struct with json tags.
func Bind(arguments Arguments, target any) error {
	return json.Unmarshal([]byte(schema.Text(arguments)), target)
}

// Handler is an operation that takes more than one request. It runs after the
// call is authorized and validated. Its context ends at the operation's
// deadline or, for one that waits, when the client leaves.
type Handler func(ctx context.Context, host Host, arguments Arguments) (Reply, error)

// Reply is a handler's success.
type Reply struct {
	// Status is the HTTP status at the REST door. Zero means 200.
	Status int
	// Value is encoded as the JSON result.
	Value any
	// Content, if set, is MCP content blocks, such as images, that a client gets
	// in place of Value and the notice.
	Content []mcp.Content
}

// Host is all that a [Handler] may do, and it does it as the caller.
type Host interface {
	// Caller says who made the call.
	Caller() *identity.Caller

	// Call runs another of the plugin's operations, authorized afresh, and
	// returns its JSON. It does not count against the caller's rate limits.
	Call(ctx context.Context, operation string, arguments Arguments) (jsontext.Value, error)
	// Poll is Call for requests that repeat. It waits for its turn in a budget
	// that all polling shares, so that polls never crowd out calls.
	Poll(ctx context.Context, operation string, arguments Arguments) (jsontext.Value, error)
	// Draining ends when the gateway shuts down. A handler that waits
	// answers then with what it has.
	Draining() context.Context

	// Issue makes an agent credential under the caller's, with no more than its
	// scopes and projects. Revoking the caller's ends it.
	Issue(ctx context.Context, agent AgentSpec) (Token, error)
	// Renew gives the caller, an agent, a new secret.
	Renew(ctx context.Context, lifetime time.Duration) (Token, error)
	// Revoke ends the caller's own credential.
	Revoke(ctx context.Context) error
}

// AgentSpec asks for an agent credential. Empty lists mean all the caller's.
type AgentSpec struct {
	Name             string
	Scopes, Projects []string
	// Lifetime is that of its first secret.
	Lifetime time.Duration
}

// Token is an agent's new secret.
type Token struct {
	Secret           string
	ExpiresAt        time.Time
	ID, Name         string
	Scopes, Projects []string
}
