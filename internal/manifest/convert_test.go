package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

const components = `
components:
  schemas:
    Name: {type: string, description: A name, maxLength: 9}
    Base: {type: object, required: [id, kind], properties: {id: {type: string, readOnly: true}, kind: {type: string}}}
    Node: {type: object, properties: {next: {$ref: "#/components/schemas/Node"}}}
    Self: {$ref: "#/components/schemas/Self"}
    a/b c: {type: boolean}
`

func withBody(body string) string {
	return fmt.Sprintf("paths: {/x: {post: {operationId: op, requestBody: {content: {application/json: {schema: %s}}}}}}", body) +
		components
}

//nolint:lll // its table reads best with one case to a line
func TestSchemasBecomePlain(t *testing.T) {
	for written, want := range map[string]string{
		`{$ref: "#/components/schemas/Name", description: Mine}`:             `{"description":"Mine","maxLength":9,"type":"string"}`,
		`{$ref: "#/components/schemas/a~1b%20c"}`:                            `{"type":"boolean"}`,
		`{$ref: "#/components/schemas/Node"}`:                                `{"properties":{"next":{"type":"object"}},"type":"object"}`,
		`{$ref: "#/components/schemas/Self"}`:                                `{}`,
		`{allOf: [{$ref: "#/components/schemas/Name"}, {nullable: true}]}`:   `{"description":"A name","maxLength":9,"type":["string","null"]}`,
		`{allOf: [{type: number, maximum: 5}, {type: integer, maximum: 7}]}`: `{"description":"At most 5.","maximum":5,"type":"integer"}`,
		`{allOf: [{$ref: "#/components/schemas/Base"}, {properties: {kind: {enum: [a]}, n: {}}, ` +
			`required: [n]}]}`: `{"properties":{"kind":{"enum":["a"],"type":"string"},"n":{}},` +
			`"required":["kind","n"],"type":"object"}`,
		`{type: string, enum: [a], x-nullable: true}`:                                    `{"enum":["a",null],"type":["string","null"]}`,
		`{oneOf: [{type: string}, {type: integer}], nullable: true}`:                     `{"anyOf":[{"type":"string"},{"type":"integer"},{"type":"null"}]}`,
		`{type: integer, oneOf: [{const: 1, title: LOW}, {const: 2, title: HIGH}]}`:      `{"description":"1: LOW; 2: HIGH","enum":[1,2],"type":"integer"}`,
		`{type: number, minimum: 2, exclusiveMinimum: true, exclusiveMaximum: true}`:     `{"description":"Over 2.","exclusiveMinimum":2,"type":"number"}`,
		`{type: integer, maximum: 9223372036854775807, default: "21000000"}`:             `{"default":21000000,"description":"Default 21000000.","maximum":9223372036854775807,"type":"integer"}`,
		`{type: string, format: date, example: 2030-01-31}`:                              `{"description":"YYYY-MM-DD.","examples":["2030-01-31"],"format":"date","type":"string"}`,
		`{maxLength: 10.0, maxItems: 2.5}`:                                               `{"maxLength":10}`,
		`{type: array}`:                                                                  `{"items":{},"type":"array"}`,
		`{type: array, items: true}`:                                                     `{"items":{},"type":"array"}`,
		`{items: {type: string}, enum: [a, b]}`:                                          `{"items":{"enum":["a","b"],"type":"string"},"type":"array"}`,
		`{type: [string, null]}`:                                                         `{"type":["string","null"]}`,
		`{type: String, enum: [1, 1, true, 01, no]}`:                                     `{"enum":["1","true","01","no"],"type":"string"}`,
		`{type: int, enum: ["1", x], multipleOf: 0, minLength: -1, maximum: 1e999999}`:   `{"enum":[1],"type":"integer"}`,
		`{type: Widget, xml: {name: w}, x-go-name: W, not: {}, description: "<p>A</p>"}`: `{"description":"A"}`,
		`{properties: {a: {required: true}, b: true, c: false, d: string}}`:              `{"properties":{"a":{},"b":{},"d":{"type":"string"}},"required":["a"],"type":"object"}`,
		`{properties: {"@type": {type: string}, $ref: {}}}`:                              `{"patternProperties":{"^@type$":{"type":"string"},"^\\$ref$":{}},"properties":{},"type":"object"}`,
		`{pattern: "^[a-z]+$"}`:                                                          `{"pattern":"^[a-z]+$"}`,
		`{pattern: "^(?!x)"}`:                                                            `{}`,
		`{pattern: "(?i)x"}`:                                                             `{}`,
	} {
		input, err := schema.Decode(only(t, withBody("{properties: {v: "+written+"}}")).Plugin.Operations[0].Input.JSON)
		require.NoError(t, err)
		assert.Equal(t, want, schema.JSON(input.(map[string]any)["properties"].(map[string]any)["v"]), written)
		assert.Empty(t, schema.Unportable(input.(map[string]any)), written)
	}
}

func TestTheRootOffersTheFieldsOfAllVariants(t *testing.T) {
	report := only(t, withBody(`{properties: {note: {}}, oneOf: [
		{allOf: [{$ref: "#/components/schemas/Base"}, {properties: {kind: {enum: [card]}, number: {}}, required: [number]}]},
		{required: [kind, iban], properties: {kind: {type: string, enum: [bank]}, iban: {}}}]}`))
	assert.JSONEq(t, `{
		"type": "object", "additionalProperties": false, "required": ["kind"],
		"description": "Give kind=\"card\", number; or iban, kind=\"bank\".",
		"properties": {"note": {}, "number": {}, "iban": {}, "kind": {"anyOf": [{"type": "string", `+
		`"enum": ["card"]}, {"type": "string", "enum": ["bank"]}]}}
	}`, string(report.Plugin.Operations[0].Input.JSON))
}

func TestWhatIsLeftToTheBackendIsNoted(t *testing.T) {
	report := only(t, withBody(`{properties: {a: {pattern: "^(?!x)"}, b: {$ref: "#/gone"}}}`))
	assert.Equal(t, []manifest.Note{
		{"op", `api/api.yaml:1: the reference "#/gone" names nothing, so any value is accepted there`},
		{"op", "the pattern ^(?!x) is not one that Go and clients read alike, so it is left to the backend"},
	}, report.Notes)
}

func TestSchemasAreBounded(t *testing.T) {
	// Each of 40 levels refers to the next ten times over.
	explosive := func(level string) string {
		document := []byte(withBody(`{$ref: "#/s0"}`))
		for i := range 40 {
			var parts []string
			for j := range 10 {
				parts = append(parts, strings.NewReplacer("NAME", fmt.Sprint("p", j), "NEXT", fmt.Sprintf(`{$ref: "#/s%d"}`, i+1)).
					Replace(strings.Split(level, "|")[1]))
			}
			document = fmt.Appendf(document, "s%d: %s\n", i,
				strings.Replace(strings.Split(level, "|")[0], "…", strings.Join(parts, ", "), 1))
		}
		return string(document) + "s40: {type: string}"
	}
	report := only(t, explosive("{properties: {…}}|NAME: NEXT"))
	assert.Less(t, len(report.Plugin.Operations[0].Input.JSON), 64<<10)
	assert.Contains(t, report.Notes[0].Text, "left open")
	require.NoError(t, report.Plugin.Operations[0].Input.Check(schema.Arguments{
		"p9": map[string]any{"p1": map[string]any{"p2": map[string]any{"any": 1}}},
	}))

	for _, level := range []string{"{allOf: […]}|NEXT", "{anyOf: […]}|NEXT"} {
		_, err := folder("operations: {op: {scopes: a}}", explosive(level)).Load()
		assert.EqualError(t, err, "api/plugin.yaml:5: operations.op: its schema is larger than the limit of 1 MiB")
	}
}

func TestOutputSchemasAreOptIn(t *testing.T) {
	const notice = `"untrusted_content_notice":{"type":"string"}`
	const thing = `{content: {application/json: {schema: {type: object, additionalProperties: false, required: [id, cost],
		properties: {id: {type: string, format: uuid, readOnly: true}, cost: {}, password: {writeOnly: true}}}}}}`
	for responses, want := range map[string]string{
		"200: " + thing: `{"properties":{"id":{"type":"string"},` + notice +
			`},"required":["id","untrusted_content_notice"],"type":"object"}`,
		"204: {}, 200: " + thing: `{"properties":{"id":{"type":"string"},"result":{"type":"string"},` + notice + `},` +
			`"required":["untrusted_content_notice"],"type":"object"}`,
		"200: {schema: {type: array, items: {properties: {cost: {}}}}}": `{"properties":{"result":{"items":{"properties":{},` +
			`"type":"object"},"type":"array"},` + notice + `},` +
			`"required":["result","untrusted_content_notice"],"type":"object"}`,
	} {
		document := "paths: {/x: {get: {operationId: op, responses: {" + responses + "}}}}"
		assert.Nil(t, only(t, document).Plugin.Operations[0].Output)
		p, err := folder("operations: {op: {scopes: a, output_schema: true, result: {drop: [cost]}}}", document).Load()
		require.NoError(t, err)
		assert.Equal(t, want, string(p.Operations[0].Output))
	}
}
