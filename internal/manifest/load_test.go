package manifest_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

const shop = `
paths:
  /orders/{id}:
    get:
      operationId: getOrder
      summary: Get an order
      description: Cancelled ones too.
      parameters: [{name: n, in: query, type: integer, required: true}, {name: q, in: query, type: string}]
      responses: {200: {schema: {properties: {order: {properties: {cost: {}}}}}}}
    put: {operationId: putOrder, parameters: [{in: body, schema: {properties: {id: {}}}}]}
    post: {operationId: twice, parameters: [{in: body, schema: {type: array}}]}
    patch: {operationId: twice}
    delete: {operationId: dropOrder}
    head: {operationId: probe}
  /files:
    post: {operationId: upload, parameters: [{name: file, in: formData, type: file}, {name: org, in: formData}]}
    get: {operationId: download, responses: {200: {schema: {type: file}}}}
  /broken:
    get: {operationId: broken, parameters: [$ref: "#/parameters/gone"]}
`

//nolint:lll // its table reads best with one case to a line
func TestRefusalsNameTheFileAndLine(t *testing.T) {
	// Each entry follows "operations:" on line 5.
	for entries, want := range map[string]string{
		``:                        `5: operations: list at least one`,
		`get order: {scopes: a}`:  `6: operations.get order: a name has up to 64`,
		`missing: {scopes: a}`:    `6: operations.missing.operation: the OpenAPI document has no operation "missing"`,
		`twice: {scopes: a}`:      `6: operations.twice.operation: "twice" is both POST /orders/{id} and PATCH /orders/{id}`,
		`probe: {scopes: a}`:      `6: operations.probe: HEAD requests are not served`,
		`broken: {scopes: a}`:     `6: operations.broken: api/api.yaml:19: the reference "#/parameters/gone" names nothing`,
		`get_order: {}`:           `6: operations.get_order: say which scopes`,
		"get_order:\n  scopes: b": `7: operations.get_order.scopes: "b" is not among`,
		"get_order:\n  scope: a":  `7: operations.get_order: unknown key "scope"`,
		"get_order: {scopes: a}\nother: {operation: getOrder, scopes: a}":                         `7: operations.other: GET /orders/{} is already taken by get_order`,
		"X: {route: GET /a, scopes: a}\nx: {route: GET /b, scopes: a}":                            `7: operations.x: x is already taken by X`,
		`x: {route: /a, scopes: a}`:                                                               `6: operations.x.route: expected a method and a path`,
		`x: {route: GET /a/../b, scopes: a}`:                                                      `6: operations.x: its path cannot be sent`,
		`x: {handler: gone, scopes: a}`:                                                           `6: operations.x.handler: the plugin has no Go handler "gone"`,
		`upload: {scopes: a, tool: true}`:                                                         `6: operations.upload.tool: it cannot be a tool: it takes an upload`,
		`drop_order: {scopes: a, read_only: true}`:                                                `6: operations.drop_order.read_only: a DELETE`,
		`get_order: {scopes: a, timeout: soon}`:                                                   `6: operations.get_order.timeout: expected a length of time`,
		`get_order: {scopes: a, content_type: text/xml}`:                                          `6: operations.get_order.content_type: expected a JSON type`,
		`put_order: {scopes: a, output_schema: true}`:                                             `6: operations.put_order.output_schema: the document gives no schema`,
		`download: {scopes: a, result: {drop: [x]}}`:                                              `6: operations.download.result: a download has no fields`,
		`get_order: {scopes: a, result: {keep: []}}`:                                              `6: operations.get_order.result.keep: list at least one field`,
		`get_order: {scopes: a, result: {drop: ["a[0]"]}}`:                                        `6: operations.get_order.result.drop.0: expected names joined by dots`,
		"get_order:\n  scopes: a\n  result:\n    drop:\n    - x\n    - cost":                      `11: operations.get_order.result.drop.1: the document has no field here; it has order.cost`,
		`put_order: {scopes: a, arguments: {id: {bind: team.id}}}`:                                `6: operations.put_order.arguments.id: body_id could set it too`,
		`upload: {scopes: a, arguments: {org: {in: header, bind: team.id}}}`:                      `6: operations.upload: its upload passes unread`,
		`upload: {scopes: a, arguments: {team: {in: query, bind: team.id}}}`:                      `6: operations.upload: its upload passes unread`,
		"upload: {scopes: a}\n<arguments: {org: {bind: team.id}}":                                 `6: operations.upload: org is a field of its upload`,
		"get_order: {scopes: a}\n<arguments: {tenant: {bind: team.id}}":                           `7: arguments.tenant: no operation has this argument`,
		"get_order: {scopes: a}\n<prompts: {p: {text: '{{.topic}}'}}":                             `7: prompts.p.text: template: p:1:2: executing "p" at <.topic>`,
		"get_order: {scopes: a}\n<errors: {oops: {code: x}}":                                      `7: errors.oops: this is not one of`,
		"x:\n  operation: POST /orders/{id}\n  scopes: a\n  arguments: {t: {in: body, fixed: 1}}": `9: operations.x.arguments: the body is not an object`,
	} {
		manifest := "operations:\n  " + strings.ReplaceAll(strings.ReplaceAll(entries, "\n", "\n  "), "  <", "")
		_, err := folder(manifest, shop).Load()
		assert.ErrorContains(t, err, "api/plugin.yaml:"+want)
	}
	for argument, want := range map[string]string{
		`z: {hide: true}`:           `z: the operation has no argument "z", only [id, n, q]`,
		`n: {hide: true}`:           `n.hide: n is required`,
		`q: {hide: true, fixed: 1}`: `q: choose one of`,
		`q: {bind: team.name}`:      `q.bind: expected creator.email,`,
		`q: {bind: }`:               `q.bind: give it a value`,
		`q: {fixed: }`:              `q.fixed: give it a value`,
		`q: {mcp_default: many, schema: {type: integer}}`: `q.mcp_default: it does not fit the argument`,
		`n: {mcp_default: 1, fixed: 2}`:                   `n.mcp_default: it is only for an argument that callers may pass or leave out`,
		`n: {fixed: many}`:                                `n.fixed: it does not fit the argument`,
		`id: {from: q}`:                                   `id: the name "id" is taken`,
		`idempotency_key: {from: q}`:                      `idempotency_key: the name "idempotency_key" is taken`,
		`"a[b]": {from: q}`:                               `a[b]: the name "a[b]" is taken, or is not`,
		`Authorization: {in: header}`:                     `Authorization: no argument may set the header`,
		`z: {in: cookie}`:                                 `z: "in" is one of`,
		`z: {in: path}`:                                   `z: the path has no {z}`,
		`q: {style: fancy}`:                               `q.style: expected one of`,
		`q: {schema: {maxlength: 1}}`:                     `q.schema: "maxlength" is not a keyword`,
		`q: {schema: {$ref: "#/x"}}`:                      `q.schema: clients follow no $ref`,
		`q: {schema: {pattern: "(?!x)"}}`:                 `q.schema: it does not compile`,
		`q: {schema: {properties: {a: 1}}}`:               `q.schema: properties.a: expected a schema`,
	} {
		_, err := folder("operations:\n  get_order:\n    scopes: a\n    arguments:\n      "+argument, shop).Load()
		assert.ErrorContains(t, err, "api/plugin.yaml:9: operations.get_order.arguments."+want)
	}
}

//nolint:lll // its table reads best with one case to a line
func TestABrokenDocumentIsNamedWithItsLine(t *testing.T) {
	bomb := []byte("a0: &a0 [" + strings.Repeat("x", 100) + "]\n")
	for i := range 20 {
		bomb = fmt.Appendf(bomb, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10))
	}
	for document, want := range map[string]string{
		"\n":                                     ":1: the file is empty",
		"<html>Sign in</html>":                   ":1: expected an OpenAPI document",
		"a: 1\npaths:\n  /a:\n    x: 1\n   y: 2": ":5: not valid YAML: did not find expected key, while parsing a block mapping that starts on line 3",
		"{\n\"paths\": {\n\"/a\" 1}}":            ":3: not valid JSON",
		"{\n\"paths\": {\n\"/a\": {":             ":3: not valid JSON: unexpected EOF",
		"a: 1\nb: &b [*b]":                       ":2: the alias *b is inside what it names",
		"\npaths: {$ref: '#/paths'}":             `:2: the reference "#/paths" leads back to itself`,
		"swaggerVersion: '1.2'":                  ":1: Swagger 1.2 is too old",
		string(bomb):                             ":7: aliases make this larger than the limit",
		strings.Repeat(`{"a":`, 100000):          ":1: not valid JSON: exceeded max depth",
		strings.Repeat(" ", 32<<20+1):            " makes the document larger than the limit of 32 MiB",
	} {
		_, err := folder("operations: {op: {scopes: a}}", document).Load()
		assert.ErrorContains(t, err, "api/plugin.yaml:6: openapi: api/api.yaml"+want)
	}
}

func TestADocumentReadsAlikeHoweverItIsSaved(t *testing.T) {
	const clean = `{"paths": {"/x": {"get": {"operationId": "op", "summary": "Café",` +
		"\n" + `"parameters": [{"name": "n", "in": "query", "maximum": 9007199254740993}]}}}}`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	want := only(t, clean).Plugin.Operations[0]
	for _, saved := range []string{
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n\t"), wide,
		strings.ReplaceAll(clean, "}]", ",}]"),
		strings.ReplaceAll(clean, `"summary"`, `"summary": "old", "summary"`),
		strings.NewReplacer(`"get"`, `"GET"`, `"query"`, `" Query"`, `"/x"`, `"x"`).Replace(clean),
		"base: &base {in: query, name: old}\npaths:\n  /x:\n    get:\n      operationId: op\n" +
			"      summary: Café\x07\n      parameters: [{<<: *base, name: n, maximum: 9007199254740993}]",
	} {
		got := only(t, saved).Plugin.Operations[0]
		assert.Equal(t, []string{want.Path, want.Title, string(want.Input.JSON)}, []string{
			got.Path, got.Title, string(got.Input.JSON),
		}, saved)
	}
}

func TestReferencesStayInsideTheFolder(t *testing.T) {
	remote := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a remote reference was fetched") }))
	defer remote.Close()
	parent := t.TempDir()
	dir, outside := filepath.Join(parent, "api"), filepath.Join(parent, "outside.yaml")
	require.NoError(t, os.WriteFile(outside, []byte("description: leaked"), 0o600))
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"plugin.yaml": {Data: []byte(head + "openapi: ./api.yaml\noperations: {op: {scopes: a}}")},
		"api.yaml":    {Data: []byte("paths: {/x: {$ref: paths/x.yaml}}\nName: {type: boolean}")},
		"paths/x.yaml": {Data: fmt.Appendf(nil, `post: {operationId: op, parameters: [{in: body, schema: {properties: {
  back: {$ref: "../api.yaml#/Name"}, own: {$ref: "#/Name"},
  up: {$ref: ../../outside.yaml}, absolute: {$ref: %q}, link: {$ref: ../link.yaml}, remote: {$ref: %q}}}}]}
Name: {type: integer}`, outside, remote.URL+"/x.yaml")},
	}))
	require.NoError(t, os.Symlink(outside, filepath.Join(dir, "link.yaml")))
	report, err := manifest.Inspect(manifest.Dir(dir))
	require.NoError(t, err)
	assert.Contains(t, string(report.Plugin.Operations[0].Input.JSON),
		`{"absolute":{},"back":{"type":"boolean"},"link":{},"own":{"type":"integer"},"remote":{},"up":{}}`)
	require.Len(t, report.Notes, 4)
	for _, note := range report.Notes {
		assert.Regexp(t, `x.yaml:3: the reference .* (is outside the folder|cannot be read)`, note.Text)
	}
}

func TestEntriesDescribeOperations(t *testing.T) {
	report, err := folder(`operations:
  get_order: {scopes: a, timeout: 5s, limit: 3/m}
  replace: {operation: putOrder, scopes: a, description: Mine.}
  amend: {operation: "patch /orders/{id}", scopes: a, tool: false}
  drop_order: {scopes: a, tool: true}
  download: {scopes: a}`, shop).Inspect()
	require.NoError(t, err)
	var rows []string
	for _, o := range report.Plugin.Operations {
		rows = append(rows, fmt.Sprint(o.Name, " ", o.Access, " ", o.Tool, " ", o.Title, ": ", o.Description))
	}
	assert.Equal(t, []string{
		"amend write false Amend: Amend", "download read false Download: Download", "drop_order dangerous true Drop order: Drop order",
		"get_order read true Get an order: Get an order. Cancelled ones too.", "replace write true Replace: Mine.",
	}, rows)
	assert.Equal(t, 5*time.Second, report.Plugin.Operations[3].Timeout)
	assert.Equal(t, "3/m", report.Plugin.Operations[3].Limit.String())
	rows = nil
	for _, c := range report.LeftOut {
		rows = append(rows, c.Name+": "+c.Reason)
	}
	assert.Equal(t, []string{
		`broken: api/api.yaml:19: the reference "#/parameters/gone" names nothing`,
		"download: it answers with a download, as application/json", "upload: it takes an upload, as multipart/form-data",
		"post_orders_id: plugin.yaml does not list it", `amend: plugin.yaml says "tool: false"`, "probe: HEAD requests are not served",
	}, rows)
}

// FuzzLoad requires that whatever loads is something that clients take.
func FuzzLoad(f *testing.F) {
	f.Add(guards, guarded)
	f.Add("operations: {get_order: {scopes: a, output_schema: true, result: {keep: [order]}}, upload: {scopes: a}}", shop)
	f.Add("operations: {styles: &a {scopes: a}, paths: *a, clash: *a, form: *a, open: *a, rpc: *a}", version3)
	f.Add("operations: {formats: &a {scopes: a}, body: *a, form: *a}", version2)
	f.Add("operations: {op: {scopes: a}}",
		withBody(`{oneOf: [{$ref: "#/components/schemas/Node"}, {allOf: [{$ref: "#/components/schemas/Base"}], nullable: true}]}`))
	f.Fuzz(func(t *testing.T, manifest, document string) {
		report, err := folder(manifest, document).Inspect()
		if err != nil {
			require.Regexp(t, `^api/plugin.yaml:\d+: `, err.Error())
			require.NotContains(t, err.Error(), ": its schema does not compile", "a document's sloppiness must not stop a plugin")
			return
		}
		for _, operation := range report.Plugin.Operations {
			var input map[string]any
			decoder := json.NewDecoder(bytes.NewReader(operation.Input.JSON))
			decoder.UseNumber()
			require.NoError(t, decoder.Decode(&input))
			require.Empty(t, schema.Unportable(input))
			require.True(t, strings.HasPrefix(operation.Path, "/") || operation.Handler != nil)
		}
	})
}
