package manifest

import (
	"go.yaml.in/yaml/v4"

	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Manifest is plugin.yaml.
type Manifest struct {
	plugin.Settings `yaml:",inline"`

	// OpenAPI is the backend's document, a file in the plugin's folder.
	OpenAPI string `yaml:"openapi"`
	// Arguments change every operation that has an argument of that name.
	Arguments map[string]argumentEntry `yaml:"arguments"`
	// Operations are all that callers can reach, by the name that they use.
	Operations map[string]operationEntry `yaml:"operations"`
	// Prompts are message templates that clients offer to people.
	Prompts map[string]promptEntry `yaml:"prompts"`
}

// operationEntry says where an operation comes from and what to change in it.
type operationEntry struct {
	// Operation is the document's operationId or "METHOD /path", if the entry's name is not the one it would get.
	Operation string `yaml:"operation"`
	// Route declares an operation that the document lacks, as "POST /path".
	Route string `yaml:"route"`
	// Handler names the plugin's Go code that answers in place of the backend.
	Handler string `yaml:"handler"`

	// Title is its name for people.
	Title string `yaml:"title"`
	// Description tells a model what it does, and when to use it.
	Description string `yaml:"description"`
	// Scopes are those that a caller needs: "a", "a or b", "a and b", or "any".
	Scopes plugin.Requirement `yaml:"scopes"`
	// Credentials are the kinds that may call it. The default is all but enrollment.
	Credentials []plugin.Kind `yaml:"credentials"`
	// Roles are those that may call it: owner, admin, member, viewer or service. The default is all.
	Roles []string `yaml:"roles"`
	// Arguments change or add arguments, by the name that callers use.
	Arguments map[string]argumentEntry `yaml:"arguments"`
	// ContentType is how the body is sent: a JSON type, application/x-www-form-urlencoded or text/plain.
	ContentType string `yaml:"content_type"`
	// Result limits the fields that callers see.
	Result resultEntry `yaml:"result"`
	// MCPResult trims a result further for a model. REST and Go handlers get the whole.
	MCPResult resultEntry `yaml:"mcp_result"`
	// OutputSchema publishes the document's schema of the result. Clients then fail a call whose result strays from it.
	OutputSchema bool `yaml:"output_schema"`

	// Tool offers it over MCP. The default is true, except for DELETE, uploads and downloads.
	Tool *bool `yaml:"tool"`
	// ReadOnly says that it changes nothing. The default is true for GET.
	ReadOnly *bool `yaml:"read_only"`
	// Dangerous keeps it to admins, owners and service keys, as every DELETE is.
	Dangerous bool `yaml:"dangerous"`
	// Destructive hints to clients that it may overwrite or remove data. The default is true for every write.
	Destructive *bool `yaml:"destructive"`
	// Idempotent hints to clients that repeating it changes nothing more.
	Idempotent *bool `yaml:"idempotent"`

	// Limit is a rate for each credential, besides the general limits.
	Limit limit.Rate `yaml:"limit"`
	// Timeout replaces the backend's.
	Timeout yamlfile.Duration `yaml:"timeout"`
	// MaxWaits lets a handler run as long as it is asked to, and caps one credential's open calls.
	MaxWaits int `yaml:"max_waits"`
}

// argumentEntry changes one of the document's arguments, or adds one.
type argumentEntry struct {
	// From is the document's or the backend's name for it, if that is not the entry's name.
	From string `yaml:"from"`
	// In is where an added argument goes. The default is the query for GET and DELETE, and else the body.
	In location `yaml:"in"`
	// Description tells a model what to pass.
	Description string `yaml:"description"`
	// Schema is JSON Schema keywords, which replace the document's one by one.
	Schema yaml.Node `yaml:"schema"`
	// Required says whether callers must pass it.
	Required *bool `yaml:"required"`
	// Style is how a list or an object is written in a URL or a form.
	Style style `yaml:"style"`
	// Explode writes each item or field as a pair of its own.
	Explode *bool `yaml:"explode"`

	// MCPDefault is sent when a model leaves it out. REST keeps the backend's default.
	MCPDefault yaml.Node `yaml:"mcp_default"`

	// Hide takes it away: it is never sent.
	Hide *bool `yaml:"hide"`
	// Fixed is the value that is always sent.
	Fixed yaml.Node `yaml:"fixed"`
	// Bind always sends a fact about the caller. A caller who lacks it is denied.
	Bind binding `yaml:"bind"`

	// Free lists hidden, fixed or bound names that callers may still use for fields nested inside this argument.
	Free []string `yaml:"free"`
	// Aliases are other names that the REST door takes for it.
	Aliases []string `yaml:"aliases"`
	// CollectsUnknownFields makes the REST door collect a body's unknown fields into it.
	CollectsUnknownFields bool `yaml:"gathers"`
}

func (e argumentEntry) guards() bool {
	return e.Hide != nil && *e.Hide || !e.Fixed.IsZero() || e.Bind != ""
}

type location string

const (
	inPath      location = "path"
	inQuery     location = "query"
	inHeader    location = "header"
	inBody      location = "body"
	inWholeBody location = "whole_body"
)

var locations = map[location]plugin.Location{
	inPath: plugin.InPath, inQuery: plugin.InQuery, inHeader: plugin.InHeader, inBody: plugin.InField, inWholeBody: plugin.InBody,
}

type style string

const (
	styleForm  style = "form"
	styleSpace style = "spaceDelimited"
	stylePipe  style = "pipeDelimited"
	styleDeep  style = "deepObject"
	styleJSON  style = "json"
)

var styles = []style{styleForm, styleSpace, stylePipe, styleDeep, styleJSON}

// resultEntry lists fields of the backend's JSON, as in items.owner.email or **.password.
type resultEntry struct {
	// Keep leaves only these.
	Keep []string `yaml:"keep"`
	// Drop takes these out.
	Drop []string `yaml:"drop"`
}

type promptEntry struct {
	Title       string `yaml:"title"`
	Description string `yaml:"description"`
	// Arguments are the blanks that a person fills in.
	Arguments map[string]sdk.PromptArgument `yaml:"arguments"`
	// Text is a Go template over the arguments, as in "Summarize {{.topic}}".
	Text string `yaml:"text"`
}
