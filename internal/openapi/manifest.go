package openapi

import (
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

// manifest is plugin.yaml.
type manifest struct {
	plugin.Settings `yaml:",inline"`

	// OpenAPI is the backend's document, a file in the plugin's folder.
	OpenAPI string `yaml:"openapi"`
	// Operations are all that callers can reach, by the name that they use.
	Operations map[string]operationEntry `yaml:"operations"`
	Prompts    map[string]promptEntry    `yaml:"prompts"`
}

// operationEntry says where an operation comes from and what to change in it.
type operationEntry struct {
	// Operation is the document's operationId, if it is not the entry's name.
	Operation string `yaml:"operation"`
	// Route declares an operation that the document lacks, as "POST /path".
	Route string `yaml:"route"`
	// Handler names the plugin's Go code that answers in place of the backend.
	Handler string `yaml:"handler"`

	Title       string                   `yaml:"title"`
	Description string                   `yaml:"description"`
	Scopes      plugin.Requirement       `yaml:"scopes"`
	Credentials []plugin.Kind            `yaml:"credentials"`
	Arguments   map[string]argumentEntry `yaml:"arguments"`

	Tool        *bool `yaml:"tool"`
	ReadOnly    *bool `yaml:"read_only"`
	Dangerous   bool  `yaml:"dangerous"`
	Destructive *bool `yaml:"destructive"`
	Idempotent  *bool `yaml:"idempotent"`

	Limit    limit.Rate        `yaml:"limit"`
	Timeout  yamlfile.Duration `yaml:"timeout"`
	MaxWaits int               `yaml:"max_waits"`
}

// argumentEntry changes one of the document's arguments or, with a schema and
// no namesake there, adds one.
type argumentEntry struct {
	// From is the document's name for it, if it is not the entry's name.
	From        string         `yaml:"from"`
	Description string         `yaml:"description"`
	Schema      map[string]any `yaml:"schema"`
	Required    bool           `yaml:"required"`
	Aliases     []string       `yaml:"aliases"`
	Gathers     bool           `yaml:"gathers"`
}

type promptEntry struct {
	Title       string                           `yaml:"title"`
	Description string                           `yaml:"description"`
	Arguments   map[string]plugin.PromptArgument `yaml:"arguments"`
	Text        string                           `yaml:"text"`
}
