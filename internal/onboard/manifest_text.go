package onboard

import (
	"bytes"
	"cmp"
	_ "embed"
	"maps"
	"net/http"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
)

//go:embed plugin.yaml.tmpl
var templateText string

var manifestTemplate = template.Must(template.New("").
	Funcs(template.FuncMap{"quote": quote, "line": OneLine, "entry": entry}).Parse(templateText))

// manifestText returns the plugin.yaml of a new folder.
func manifestText(spec Spec, survey *openapi.Survey) []byte {
	scopes, areas := map[string]string{}, map[string][]openapi.Candidate{}
	unselected := 0
	for _, c := range survey.Operations {
		if c.Reason == openapi.ReasonNotSelected {
			unselected++
			continue
		}
		areas[area(c)] = append(areas[area(c)], c)
		if c.Servable {
			verb := map[bool]string{true: "Read ", false: "Change "}[c.Method == http.MethodGet]
			scopes[scope(c)] = verb + strings.ReplaceAll(area(c), "_", " ")
		}
	}
	var groups [][]openapi.Candidate
	for _, name := range slices.Sorted(maps.Keys(areas)) {
		groups = append(groups, areas[name])
	}
	var out bytes.Buffer
	_ = manifestTemplate.Execute(&out, map[string]any{ // nothing in it can fail
		"Name": spec.Name, "Title": cmp.Or(OneLine(survey.Title), spec.Name), "Description": firstSentence(survey.Description),
		"Document": survey.Files[0], "Prefix": spec.Prefix(),
		"Scopes": scopes, "Groups": groups, "Unselected": unselected,
	})
	return out.Bytes()
}

// entry is an operation's line under "operations".
func entry(c openapi.Candidate) string {
	fields := "scopes: " + quote(scope(c))
	if c.Ambiguous {
		fields += ", operation: " + quote(c.Method+" "+c.Path)
	}
	if c.Method == http.MethodDelete && (c.Reason == "" || c.Reason == openapi.ReasonDelete) {
		fields += ", tool: true"
	}
	return quote(c.Name) + ": {" + fields + "}"
}

// quote writes any text as one YAML value on one line, in quotes only if it needs them.
func quote(text string) string {
	node := yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if strings.ContainsAny(text, ":,{}[]?") || OneLine(text) != text {
		node.Style = yaml.DoubleQuotedStyle
	}
	quoted, _ := yaml.Marshal(&node)
	return strings.TrimSpace(string(quoted))
}

// OneLine keeps a document's text from breaking out of a comment, a table or a terminal's line.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }), " ")
}

func firstSentence(text string) string {
	text, _, _ = strings.Cut(strings.TrimLeft(text, "# \n"), "\n\n")
	text = OneLine(text)
	if end := strings.Index(text, ". "); end >= 0 {
		text = text[:end+1]
	}
	if runes := []rune(text); len(runes) > 200 {
		return string(runes[:199]) + "…"
	}
	return text
}
