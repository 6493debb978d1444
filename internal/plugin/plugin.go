// Package plugin owns what a product declares to the gateway: its scopes,
// operations and prompts.
package plugin

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

const (
	// NoticeKey is the field of a result that holds the plugin's notice.
	NoticeKey = "untrusted_content_notice"
	// IdempotencyArgument is the argument that every write tool has besides its own.
	IdempotencyArgument = "idempotency_key"
	// PromptPrefix starts the name of a prompt's operation, and no other's.
	PromptPrefix = "prompt:"
	// HTTPBackend is the kind of backend that a plugin has unless it names another.
	HTTPBackend = "rest"
	// MaxOperations is the most that one plugin may have.
	MaxOperations = 5000
)

// Plugin is one product. It does not change once loaded.
type Plugin struct {
	Settings

	// Operations are sorted by name.
	Operations []*Operation
	Prompts    []Prompt
}

// Settings is the part of plugin.yaml that needs no OpenAPI document.
type Settings struct {
	Name        string `yaml:"name"`
	Title       string `yaml:"title"`
	Description string `yaml:"description"`
	// BackendKind is what its backend speaks. The default is rest.
	BackendKind string `yaml:"backend_kind"`
	// MultiTenant promises that the backend keeps teams apart by the identity token.
	MultiTenant bool `yaml:"multi_tenant"`
	// Projects says that the backend honours a credential's list of projects.
	Projects bool `yaml:"projects"`
	// NeedsOwners puts the emails of a team's owners in the identity token.
	NeedsOwners bool `yaml:"needs_owners"`
	// KeyPrefixes start the secrets of each kind of credential that the product has.
	KeyPrefixes map[Kind]string `yaml:"key_prefixes"`
	Paths       Paths           `yaml:"paths"`
	// Notice warns a model that results hold other people's text.
	Notice string `yaml:"notice"`
	// Instructions are given to a client when it connects.
	Instructions string                   `yaml:"instructions"`
	Limits       limit.Set                `yaml:"limits"`
	Errors       map[fault.Code]ErrorName `yaml:"errors"`
	Scopes       map[string]Scope         `yaml:"scopes"`
	// Idempotency is "backend" if the backend honours the Idempotency-Key header.
	// The gateway then forwards a key unique to the credential, and stores nothing.
	Idempotency Idempotency `yaml:"idempotency"`
	// ExistingKeys lets an endpoint accept keys that the product itself issued.
	ExistingKeys *ExistingKeys `yaml:"existing_keys"`
}

// Idempotency says who makes a repeated write harmless.
type Idempotency string

// ByBackend leaves it to the backend. The default is the gateway.
const ByBackend Idempotency = "backend"

// UnmarshalText implements [encoding.TextUnmarshaler].
func (i *Idempotency) UnmarshalText(text []byte) error {
	*i = Idempotency(strings.ToLower(string(text)))
	if *i != ByBackend && *i != "gateway" {
		return errors.New("expected gateway or backend")
	}
	return nil
}

// ExistingKeys says how to ask the backend whose key one of its own is. The
// fields are paths into the answer, such as "agent.scopes".
type ExistingKeys struct {
	// Operation is the plugin's who-am-I operation: a read with no required argument.
	Operation string `yaml:"operation"`
	// Prefixes start the product's own keys, and nothing else is sent to it. The
	// default is each of key_prefixes, followed by an underscore.
	Prefixes []string `yaml:"prefixes"`
	// Org is matched to a team's external id. Scopes is a list of scope names.
	Org    string `yaml:"org"`
	Scopes string `yaml:"scopes"`
	// ID and Name are optional, and name the key in limits and records.
	ID   string `yaml:"id"`
	Name string `yaml:"name"`
	// Role is optional. Without one in the answer, the role is member.
	Role string `yaml:"role"`
}

// Kind is a kind of credential.
type Kind string

// The kinds of credential.
const (
	Key        Kind = "key"
	Agent      Kind = "agent"
	Enrollment Kind = "enrollment" // can only register agents
	OAuth      Kind = "oauth"      // a person's approval of one MCP client
)

// Kinds lists every kind of credential.
var Kinds = []Kind{Key, Agent, Enrollment, OAuth}

// Paths are where the product is served on an origin.
type Paths struct {
	// MCP is the path that `dev` gives the endpoint.
	MCP string `yaml:"mcp"`
	// REST, if set, opens the REST door under this path.
	REST string `yaml:"rest"`
}

// ErrorName is a product's own code and HTTP status for a platform error.
type ErrorName struct {
	Code   string `yaml:"code"`
	Status int    `yaml:"status"`
}

// Scope is a permission that a credential may hold.
type Scope struct {
	Description string `yaml:"description"`
	// Restricted scopes are given only by name, and only to keys.
	Restricted bool `yaml:"restricted"`
	// NeedsIdentity marks a scope that only the backend can enforce, such as one
	// for the caller's own records. Under a secret that callers share, it grants nothing.
	NeedsIdentity bool `yaml:"needs_identity"`
}

// Prompt is a message template that clients offer to people.
type Prompt struct {
	sdk.Prompt
	// Operation fills it in. Rules and records know it by that name: [PromptPrefix] and its own.
	Operation *Operation
}

// Callable returns the operations, and after them those of the prompts.
func (p *Plugin) Callable() []*Operation {
	all := slices.Clone(p.Operations)
	for _, prompt := range p.Prompts {
		all = append(all, prompt.Operation)
	}
	return all
}

// NeedsBackend reports whether any operation is not Go code.
func (p *Plugin) NeedsBackend() bool {
	return slices.ContainsFunc(p.Operations, func(operation *Operation) bool { return operation.Handler == nil })
}

// ScopeNames returns every scope, sorted.
func (p *Plugin) ScopeNames() []string { return slices.Sorted(maps.Keys(p.Scopes)) }

// OpenScopes returns the scopes that are not restricted, sorted.
func (p *Plugin) OpenScopes() []string {
	return slices.DeleteFunc(p.ScopeNames(), func(name string) bool { return p.Scopes[name].Restricted })
}

// RESTPath returns where the REST door serves an operation, or "" if it does
// not. A backend path outside the door's own is mounted beneath it.
func (p *Plugin) RESTPath(operation *Operation) string {
	switch {
	case p.Paths.REST == "" || operation.Path == "":
		return ""
	case strings.HasPrefix(operation.Path+"/", p.Paths.REST+"/"):
		return operation.Path
	}
	return p.Paths.REST + operation.Path
}

// Tools returns the operations that are offered over MCP.
func (p *Plugin) Tools() []*Operation {
	return slices.DeleteFunc(slices.Clone(p.Operations), func(operation *Operation) bool { return !operation.Tool })
}

// Prefix returns the start of a kind's secrets, or "" if the product has no
// such credentials. Every product has OAuth connections.
func (p *Plugin) Prefix(kind Kind) string {
	if kind == OAuth {
		return cmp.Or(p.KeyPrefixes[OAuth], p.KeyPrefixes[Agent], p.KeyPrefixes[Key])
	}
	return p.KeyPrefixes[kind]
}

// Operation returns the operation with this name, or nil.
func (p *Plugin) Operation(name string) *Operation {
	if i := slices.IndexFunc(p.Operations, func(operation *Operation) bool { return operation.Name == name }); i >= 0 {
		return p.Operations[i]
	}
	return nil
}
