package sdk

import (
	"context"
	"encoding/json"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// Handler is a tool that is written in Go. It runs after the call is authorized
// and validated. Its context ends at the operation's deadline and, unless it is a
// write, when the client leaves.
//
// An [*Error] reaches the caller as it is. Its code must be one of the platform's; a
// product's own goes in its Name. Any other error is logged and hidden. A write that
// panics, or whose answer cannot be sent, has an unknown outcome.
type Handler func(ctx context.Context, host Host, arguments Arguments) (Reply, error)

// Arguments are a call's arguments, as decoded JSON. Numbers are [json.Number].
type Arguments = map[string]any

// Bind copies arguments into a struct with json tags.
func Bind(arguments Arguments, target any) error {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, target)
}

// Reply is a handler's success.
type Reply struct {
	// Value is encoded as the JSON result.
	Value any
	// Content, if set, is MCP content blocks, such as images, that a client gets
	// in place of Value and the plugin's notice.
	Content []mcp.Content
	// Status is the HTTP status for a caller over REST. Zero means 200.
	Status int
}

// Host is what a [Handler] can ask of the gateway. It does everything as the
// caller, and may be used from several goroutines until the handler returns.
type Host interface {
	// Caller says who made the call. The result must not be changed.
	Caller() *Caller
	// Call runs another of the plugin's operations, authorized afresh, and
	// returns its JSON. It does not count against the caller's rate limits.
	// An operation that has a handler runs that handler, also when it has a route.
	Call(ctx context.Context, operation string, arguments Arguments) (json.RawMessage, error)
	// Poll is Call for requests that repeat. It waits for its turn in a budget
	// that all polling shares, so that polls never crowd out calls.
	Poll(ctx context.Context, operation string, arguments Arguments) (json.RawMessage, error)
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
