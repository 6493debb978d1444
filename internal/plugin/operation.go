package plugin

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Operation is one backend request, or one [sdk.Handler]. It has the same name at
// every door.
type Operation struct {
	Name, Title, Description string
	// Undescribed says that Description only repeats the name, for want of any.
	Undescribed bool

	// Method and Path are the backend request; Path holds "{name}" for each path
	// parameter. For a handler they are only its place at the REST door, if any.
	Method, Path string
	// Identity is what stays the same when it is renamed: its request, or its Go code.
	Identity string
	// Template is Path, parsed. ConflictingRoutes are the backend's other routes that a
	// crafted path argument could turn it into.
	Template          Template
	ConflictingRoutes []Template
	Parameters        []Parameter
	Input             *schema.Schema
	// Reserved are the backend's names for the hidden, fixed and bound arguments.
	// No key that a caller chooses may spell one, at any depth.
	Reserved []string
	// Output, if set, is the JSON Schema of a success's structuredContent.
	Output jsontext.Value
	// BodyType is the media type of the request body, or "" if there is none.
	BodyType     string
	BodyRequired bool
	// Upload and Download mark a body that is a file, streamed as it is.
	Upload, Download bool
	// ReturnsJSON says that a success with a body is a JSON object or array.
	ReturnsJSON bool

	// Preset, if set, adds the arguments that are fixed or bound to the caller.
	// It runs after validation, and its error refuses the call.
	Preset func(schema.Arguments, *sdk.Caller) error
	// MCPDefaults are the values of the arguments that a call over MCP leaves out.
	MCPDefaults schema.Arguments
	// Filter, if set, takes out the fields that callers may not see. MCPFilter,
	// if set, then takes out those that a model does not need.
	Filter, MCPFilter *Filter

	Scopes Requirement
	// Credentials are the kinds that may call it.
	Credentials []Kind
	// Roles are those that may call it. With none, all may.
	Roles []string
	// Tool offers it over MCP.
	Tool   bool
	Access Access
	// Destructive and Idempotent are hints for MCP clients.
	Destructive, Idempotent bool

	// Limit is per credential, besides the general limits.
	Limit limit.Rate
	// Timeout, if set, replaces the backend's.
	Timeout time.Duration

	Handler sdk.Handler
	// MaxWaits, if set, marks a handler that runs as long as it is asked to, and
	// caps how many such calls one credential may have open.
	MaxWaits int
}

// IsPrompt reports whether it fills in a [Prompt].
func (o *Operation) IsPrompt() bool { return strings.HasPrefix(o.Name, PromptPrefix) }

// OverMCP reports whether it is offered over MCP, as a tool or a prompt.
func (o *Operation) OverMCP() bool { return o.Tool || o.IsPrompt() }

// OpenTo reports whether the plugin lets a role call the operation.
func (o *Operation) OpenTo(role string) bool { return o.Roles == nil || slices.Contains(o.Roles, role) }

// Filter limits the fields of a result.
type Filter struct {
	// Keep and Drop are the fields that it was made from.
	Keep, Drop []string
	// Apply returns what is left of a body. It fails on one that is not JSON.
	Apply func(body []byte) ([]byte, error)
}

// Access is how much an operation can change, as policy sees it.
type Access string

// The levels of access.
const (
	Read      Access = "read"
	Write     Access = "write"
	Dangerous Access = "dangerous"
)

// Location is where a backend request carries an argument.
type Location string

// The locations.
const (
	InPath   Location = "path"
	InQuery  Location = "query"
	InHeader Location = "header"
	InField  Location = "field" // a property of the body
	InBody   Location = "body"  // the whole body or, beside fields, the rest of it
)

// The styles that change more than a list's separator.
const (
	StyleForm = "form"
	StyleDeep = "deepObject"
	StyleJSON = "json"
)

// The types of body.
const (
	JSONType = "application/json"
	FormType = "application/x-www-form-urlencoded"
	TextType = "text/plain"
)

// Parameter maps one argument onto the backend request.
type Parameter struct {
	// Name is the argument's; Wire is the backend's name for it.
	Name, Wire string
	In         Location
	// Style and Explode are OpenAPI's, and say how a list or an object is written.
	Style   string
	Explode bool
	// Aliases are other names that the REST door takes for a body field.
	Aliases []string
	// CollectsUnknownFields makes the REST door collect a body's unknown fields into this one
	// when it is absent.
	CollectsUnknownFields bool
	// Free are the operation's reserved names that a caller may use for fields nested inside it.
	Free []string
	// Preset says how it is fixed or bound, if it is. It is then not in the operation's Input.
	Preset string
}

// Spreads reports whether an object's fields are sent as pairs under their own names.
func (p *Parameter) Spreads() bool {
	return p.Explode && p.Style != StyleDeep && p.Style != StyleJSON && (p.In == InQuery || p.In == InField && p.Style != "")
}

// Separator is what stands between a list's items when it is not exploded.
func (p *Parameter) Separator() string {
	switch p.Style {
	case "spaceDelimited":
		return " "
	case "pipeDelimited":
		return "|"
	case "tabDelimited":
		return "\t"
	}
	return ","
}

// Requirement is the scopes that an operation needs: all those of any one
// alternative. It is written "a or b", "a and b", or "any" for none.
type Requirement [][]string

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Requirement) UnmarshalText(text []byte) error {
	written := strings.Join(strings.Fields(string(text)), " ")
	if strings.EqualFold(written, "any") {
		*r = Requirement{{}}
		return nil
	}
	*r = nil
	for alternative := range strings.SplitSeq(written, " or ") {
		scopes := strings.Split(alternative, " and ")
		if slices.ContainsFunc(scopes, func(scope string) bool { return scope == "" || strings.Contains(scope, " ") }) {
			return errors.New(`expected a scope, scopes joined by "or" or "and", or "any"`)
		}
		*r = append(*r, scopes)
	}
	return nil
}

// MetBy reports whether a caller who holds these scopes meets the requirement.
func (r Requirement) MetBy(held []string) bool {
	return slices.ContainsFunc(r, func(needed []string) bool {
		return !slices.ContainsFunc(needed, func(scope string) bool { return !slices.Contains(held, scope) })
	})
}

func (r Requirement) String() string {
	var alternatives []string
	for _, scopes := range r {
		if len(scopes) == 0 {
			return "any"
		}
		alternatives = append(alternatives, strings.Join(scopes, " and "))
	}
	return strings.Join(alternatives, " or ")
}
