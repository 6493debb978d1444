package onboard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
)

const (
	// bytesPerToken is a rough rate for JSON and English.
	bytesPerToken = 4
	// Past these, a catalogue or a tool crowds out the work in a model's context.
	manyTools      = 100
	manyTokens     = 25_000
	manyToolTokens = 5_000
	// longDescription is as much as some clients show.
	longDescription = 2048
)

// Level is how bad a finding is.
type Level string

// The levels.
const (
	Error   Level = "error" // some client would refuse the catalogue
	Warning Level = "warning"
)

// Finding is one remark on a plugin. Operation is empty if it is about the whole.
type Finding struct {
	Level     Level  `json:"level"`
	Operation string `json:"operation,omitempty"`
	Message   string `json:"message"`
}

// Tokens estimates what the tools cost of a model's context.
func Tokens(tools ...*plugin.Operation) int {
	size := 0
	for _, tool := range tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Input.JSON) + len(tool.Output)
	}
	return size / bytesPerToken
}

// Check returns what would trouble a client or a model: errors first, then by operation.
func Check(report *manifest.Report) []Finding {
	findings := []Finding{}
	add := func(level Level, operation, format string, args ...any) {
		findings = append(findings, Finding{level, operation, OneLine(fmt.Sprintf(format, args...))})
	}
	tools := report.Plugin.Tools()
	if len(tools) > manyTools || Tokens(tools...) > manyTokens {
		add(Warning, "", "the catalogue is too large for a model's context: %d tools and about %d tokens, where %d and %d are many. "+
			"List fewer operations, or give each key only the scopes that it needs", len(tools), Tokens(tools...), manyTools, manyTokens)
	}
	if report.Unhandled != nil {
		add(Warning, "", "only a binary that is built with its Go code can serve it: %v", report.Unhandled)
	}
	for _, note := range report.Notes {
		add(Warning, note.Operation, "%s", note.Text)
	}
	for _, tool := range tools {
		input := decode(tool.Input.JSON)
		for _, problem := range refusals(input) {
			add(Error, tool.Name, "a client would refuse its input schema: %s", problem)
		}
		if tool.Output != nil {
			for _, problem := range refusals(decode(tool.Output)) {
				add(Error, tool.Name, "a client would refuse its output schema: %s", problem)
			}
		}
		if tool.Undescribed {
			add(Warning, tool.Name, "it has no description, so a model must guess what it does")
		} else if len(tool.Description) > longDescription {
			add(Warning, tool.Name, "some clients cut its description at %d bytes", longDescription)
		}
		if bare := undescribed(input); len(bare) > 0 {
			add(Warning, tool.Name, "no argument has a description: %.200s", strings.Join(bare, ", "))
		}
		if tokens := Tokens(tool); tokens > manyToolTokens {
			add(Warning, tool.Name, "it alone is about %d tokens; hide the arguments that callers do not need", tokens)
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Level, b.Level), cmp.Compare(a.Operation, b.Operation))
	})
	return findings
}

// refusals adds the rules for a root to those for any schema.
func refusals(root object) []string {
	problems := schema.Unportable(root)
	if root["type"] != "object" || root["properties"] == nil {
		problems = append(problems, `the root needs "type: object" and properties`)
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		if root[keyword] != nil {
			problems = append(problems, "the root has "+keyword)
		}
	}
	return problems
}

// undescribed returns the arguments of a tool if not one of them is described.
func undescribed(input object) []string {
	properties := fields(input, "properties")
	for name := range properties {
		if fields(properties, name)["description"] != nil {
			return nil
		}
	}
	return slices.Sorted(maps.Keys(properties))
}

// object is a published schema, decoded.
type object = tree.Object

func decode(published jsontext.Value) (s object) {
	decoder := json.NewDecoder(bytes.NewReader(published))
	decoder.UseNumber()
	_ = decoder.Decode(&s) // the loader encoded it
	return s
}

// fields returns a keyword's object, or nil.
func fields(s object, keyword string) object { return tree.As[object](s[keyword]) }

// variants returns the schemas under anyOf or oneOf.
func variants(s object) []object {
	var all []object
	for _, part := range schema.Parts(object{"anyOf": s["anyOf"], "oneOf": s["oneOf"]}) {
		all = append(all, tree.As[object](part))
	}
	return all
}
