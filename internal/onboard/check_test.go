package onboard_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/onboard"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

func findings(all []onboard.Finding) string {
	var text strings.Builder
	for _, f := range all {
		fmt.Fprintln(&text, f.Level, f.Operation, f.Message)
	}
	return text.String()
}

func TestCheckFindsWhatTroublesAModel(t *testing.T) {
	assert.Empty(t, onboard.Check(inspect(t, "operations: {op: {route: GET /, scopes: a, description: Fine.}}", "")))
	text := fmt.Sprintf(`openapi: api.yaml
operations:
  op: {scopes: a, result: {drop: [pasword]}}
  go: {handler: mine, scopes: a, description: %s}
`, strings.Repeat("x", 21000))
	var many strings.Builder
	for i := range 100 {
		fmt.Fprintf(&many, "  op%d: {route: GET /%[1]d, scopes: a, description: Fine.}\n", i)
	}
	text += many.String()
	assert.Regexp(t, `^warning  the catalogue is too large for a model's context: 102 tools .*
warning  only a binary that is built with its Go code .*plugin.yaml:7: .*"mine"
warning go some clients cut its description .*
warning go it alone is about 52\d\d tokens.*
warning op the pattern \(\?=a\) .* left to the backend
warning op result.drop names pasword, which the document does not have.*
warning op it has no description.*
warning op no argument has a description: q
$`, findings(onboard.Check(inspect(t, text, `
paths: {/: {get: {operationId: op, parameters: [{name: q, in: query, pattern: "(?=a)"}], `+
		`responses: {200: {schema: {properties: {password: {}}}}}}}}`))))
}

// The loader publishes no such schema, so this one is put in its place.
func TestCheckFindsSchemasThatAClientWouldRefuse(t *testing.T) {
	report := inspect(t, "operations: {op: {route: GET /, scopes: a, description: Fine.}}", "")
	var err error
	report.Plugin.Operations[0].Input, err = schema.Compile(object{
		"anyOf": []any{object{"nullable": true}},
		"properties": object{
			"a[b]": object{"description": "A"}, "list": object{"type": "array"}, "open": true, "self": object{"$ref": "#/properties/list"},
		},
	})
	require.NoError(t, err)
	report.Plugin.Operations[0].Output = []byte(`{"type":"array","items":{}}`)
	assert.Equal(t, `input schema: anyOf.0: "nullable" is not a keyword of JSON Schema 2020-12
input schema: properties.a[b]: a name has up to 64 letters, digits and _ . -
input schema: properties.list: an array needs "items"
input schema: properties.open: expected a schema, such as {type: string}
input schema: properties.self: clients follow no $ref; write the schema out
input schema: the root needs "type: object" and properties
input schema: the root has anyOf
output schema: the root needs "type: object" and properties
`, strings.ReplaceAll(findings(onboard.Check(report)), "error op a client would refuse its ", ""))
}

func TestAReferenceKeepsADocumentsTextAsText(t *testing.T) {
	var page strings.Builder
	require.NoError(t, onboard.Reference(&page, inspect(t, `
operations:
  op:
    route: POST /x
    scopes: a or b
    description: "# Head <script> [link](x) `+"`a|b` `"+`"
    arguments:
      q: {description: "one | two\nthree", required: true, schema: {enum: [x, "y|z"]}}
      rows: {schema: {type: array, items: {type: object, properties: {day: {type: string, format: date}}}}}
      token: {in: query, fixed: s3cret}
  other: {route: PUT /x, scopes: a}
`, "").Plugin))
	assert.Contains(t, page.String(), "\n\\# Head &lt;script> \\[link](x) `a\\|b` \\`\n")
	assert.Contains(t, page.String(),
		"| `q` | `x`, `y\\|z` | yes | one \\| two three |\n| `rows` | list of object |  |  |\n| `rows[].day` | date |  |  |\n")
	assert.Equal(t, 1, strings.Count(page.String(), "idempotency_key"))
	assert.NotContains(t, page.String(), "s3cret")
}

func TestTheExampleInTheReferenceLoads(t *testing.T) {
	page, err := os.ReadFile("../../docs/plugins.md")
	require.NoError(t, err)
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	report, err := manifest.Inspect(sdk.Plugin{Files: fstest.MapFS{"plugin.yaml": {Data: []byte(example)}}})
	require.NoError(t, err)
	assert.Empty(t, onboard.Check(report))
	assert.Equal(t, []string{"account", "X-Api-Version"}, report.Plugin.Operations[0].Reserved)
}
