package manifest_test

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
)

const version3 = `
openapi: 3.0.3
paths:
  /styles:
    get:
      operationId: styles
      parameters:
        - {name: many, in: query, schema: &list {type: array, items: {type: string}}}
        - {name: comma, in: query, explode: false, schema: *list}
        - {name: space, in: query, style: spaceDelimited, schema: *list}
        - {name: pipe, in: query, style: pipeDelimited, schema: *list}
        - {name: deep, in: query, style: deepObject, schema: {type: object, properties: {tags: *list, n: {type: integer}}}}
        - {name: spread, in: query, schema: {type: object, properties: {x: {type: integer}, y: *list}}}
        - {name: pairs, in: query, explode: false, schema: {type: object}}
        - {name: where, in: query, content: {application/json: {schema: {type: object}}}}
        - {name: "page[size]", in: query, schema: {type: integer, default: 20}}
        - {name: $top, in: query, schema: {type: number}}
  /paths/{plain}/{label}/{matrix}/{undeclared}:
    parameters:
      - {name: plain, in: path, schema: *list}
      - {name: label, in: path, style: label, explode: true, schema: *list}
      - {name: matrix, in: path, style: matrix, schema: {type: integer}}
      - {name: stray, in: path, required: true}
    get: {operationId: paths}
  /things/{id}:
    put:
      operationId: clash
      parameters:
        - {name: id, in: path, schema: {type: string}}
        - {name: id, in: query, schema: {type: string}}
      requestBody:
        content:
          application/xml: {schema: {type: object}}
          application/merge-patch+json:
            schema: {properties: {id: {type: integer}, idempotency_key: {type: string}, ` +
	`größe: {type: number}, made: {readOnly: true}}, required: [made]}
  /list:
    post: {operationId: list, requestBody: {required: true, content: {"*/*": {schema: *list}}}}
  /text:
    post: {operationId: text, requestBody: {content: {text/plain: {schema: {type: string}}}}}
  /optional:
    post: {operationId: optional, requestBody: {required: false, ` +
	`content: {application/json: {schema: {required: [a], properties: {a: {}, b: {}}}}}}}
  /empty:
    post: {operationId: empty, requestBody: {required: true, content: {application/json: {schema: {properties: {a: {default: 1}}}}}}}
  /open:
    post: {operationId: open, requestBody: {content: {application/json: {schema: {properties: {a: {type: integer}}, ` +
	`additionalProperties: true}}}}}
  /form:
    post:
      operationId: form
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {properties: {name: {type: string}, tags: *list, meta: {type: object}, raw: {type: object}}}
            encoding: {meta: {style: deepObject, explode: true}}
  /rpc?action=find&q={q}#find:
    get: {operationId: rpc, parameters: [{name: q, in: path, schema: {type: string}}]}
  /express/:id:
    get: {operationId: express, parameters: [{name: id, in: path}]}
  /headers:
    get:
      operationId: headers
      parameters:
        - {name: X-Trace, in: header, schema: *list}
        - {name: Authorization, in: header}
        - {name: Host, in: header}
        - {name: Cookie, in: header}
        - {name: Transfer-Encoding, in: header}
        - {name: X_Forwarded_For, in: header}
        - {name: X-Request-ID, in: header}
        - {name: X-HTTP-Method-Override, in: header}
        - {name: X-Api-Key, in: header}
        - {name: session, in: cookie}
components: {securitySchemes: {key: {type: apiKey, in: header, name: x-api-key}}}
`

const version2 = `
swagger: 2.0
consumes: [application/vnd.api+json]
paths:
  /formats:
    get:
      operationId: formats
      parameters:
        - {name: csv, in: query, type: array, items: {type: string}}
        - {name: multi, in: query, type: array, collectionFormat: multi, items: {type: string}}
        - {name: ssv, in: query, type: array, collectionFormat: ssv}
        - {name: tsv, in: query, type: array, collectionFormat: tsv}
        - {name: pipes, in: query, type: array, collectionFormat: pipes}
  /body:
    post: {operationId: body, parameters: [{name: thing, in: body, schema: {properties: {n: {type: integer}}}}]}
  /form:
    post:
      operationId: form
      parameters: [{name: a, in: formData, type: string, required: true}, {name: b, in: formData, type: array, items: {type: integer}}]
`

// exchange is one call, and the bytes that the backend must get for it.
type exchange struct{ tool, arguments, want string }

// TestBytesThatTheBackendReceives then sends those same bytes to the REST door, which must pass them on alike.
//
//nolint:lll // its table reads best with one case to a line
func TestBytesThatTheBackendReceives(t *testing.T) {
	const form = " application/x-www-form-urlencoded "
	for document, exchanges := range map[string][]exchange{
		version3: {
			{"styles", `{}`, "GET /styles"},
			{"styles", `{"many":["a,b","c d"]}`, "GET /styles?many=a%2Cb&many=c%20d"},
			{"styles", `{"comma":["a","b"],"space":["a","b"],"pipe":["a","b"]}`, "GET /styles?comma=a%2Cb&pipe=a%7Cb&space=a%20b"},
			{"styles", `{"deep":{"tags":["a"],"n":1}}`, "GET /styles?deep%5Bn%5D=1&deep%5Btags%5D%5B0%5D=a"},
			{"styles", `{"spread":{"x":1,"y":["a","b"]}}`, "GET /styles?x=1&y=a&y=b"},
			{"styles", `{"pairs":{"k":"v"},"where":{"a":[1]}}`, "GET /styles?pairs=k%2Cv&where=%7B%22a%22%3A%5B1%5D%7D"},
			{"styles", `{"page_size":9007199254740993,"top":21000000}`, "GET /styles?%24top=21000000&page%5Bsize%5D=9007199254740993"},
			{"paths", `{"plain":["a","b"],"label":["c","d"],"matrix":5,` +
				`"undeclared":"x/y?z#"}`, "GET /paths/a,b/.c.d/;matrix=5/x%2Fy%3Fz%23"},
			{
				"clash", `{"id":"p","query_id":"q","body_id":9007199254740993,"body_idempotency_key":"k","gro_e":1.10}`,
				`PUT /things/p?id=q application/merge-patch+json {"größe":1.10,"id":9007199254740993,"idempotency_key":"k"}`,
			},
			{"list", `{"body":["a"]}`, `POST /list application/json ["a"]`},
			{"text", `{"body":"a \"b\""}`, `POST /text text/plain a "b"`},
			{"optional", `{}`, "POST /optional"},
			{"empty", `{}`, "POST /empty application/json {}"},
			{"open", `{"a":1,"other_fields":{"b":2}}`, `POST /open application/json {"a":1,"b":2}`},
			{"form", `{"name":"a b&","tags":["x","y"],"meta":{"k":"v"},"raw":{"n":1}}`, "POST /form" + form + "meta%5Bk%5D=v&name=a+b%26&raw=%7B%22n%22%3A1%7D&tags=x&tags=y"},
			{"express", `{"id":"7"}`, "GET /express/7"},
		},
		version2: {
			{"formats", `{"csv":["a","b"],"multi":["a","b"],"ssv":["a","b"],"tsv":["a","b"],` +
				`"pipes":["a","b"]}`, "GET /formats?csv=a%2Cb&multi=a&multi=b&pipes=a%7Cb&ssv=a%20b&tsv=a%09b"},
			{"body", `{"n":21000000}`, `POST /body application/vnd.api+json {"n":21000000}`},
			{"form", `{"a":"x","b":[1,2]}`, "POST /form" + form + "a=x&b=1%2C2"},
		},
	} {
		manifest := "operations:\n"
		for _, e := range exchanges {
			if entry := fmt.Sprintf("  %s: {scopes: a}\n", e.tool); !strings.Contains(manifest, entry) {
				manifest += entry
			}
		}
		_, client := serve(t, folder(manifest, document), gatewaytest.Echo)
		for _, e := range exchanges {
			assert.Equal(t, e.want, received(client.Call(e.tool, e.arguments)))
			request := append(strings.SplitN(e.want, " ", 4), "", "")
			assert.Equal(t, e.want, received(client.REST(request[0], "/r"+request[1], request[3], "Content-Type", request[2])), "over REST")
		}
	}
}

func TestArgumentsThatAreRefused(t *testing.T) {
	_, client := serve(t,
		folder("operations: {styles: &a {scopes: a}, clash: *a, optional: *a, open: *a, headers: *a, rpc: *a}", version3), gatewaytest.Echo)
	for _, e := range []exchange{
		{"clash", `{"id":".."}`, "must not be empty or only dots"},
		{"clash", `{"id":""}`, "must not be empty or only dots"},
		{"clash", `{"id":"a/../b"}`, "must not be empty or only dots"},
		{"clash", `{"id":"a","made":1}`, "made: is unknown"},
		{"optional", `{"b":1}`, "'a' required"},
		{"open", `{"other_fields":{"A":"not checked"}}`, `must not set "A"`},
		{"styles", `{"spread":{"comma":"not checked"}}`, `must not set "comma"`},
		{"styles", `{"spread":{"_method":"DELETE"}}`, `must not set "_method"`},
		{"styles", `{"deep":{"` + strings.Repeat("k", 1e5) + `":[` + strings.Repeat("1,", 1e5) + `1]}}`, "over the limit of 4 MiB"},
		{"headers", `{"X-Trace":["a\r\nHost: b"]}`, "must not hold line breaks"},
		{"headers", `{"Authorization":"x"}`, "the fields here are: X-Trace."},
		{"rpc", `{"q":"x","action":"drop"}`, "action: is unknown"},
	} {
		assert.Contains(t, received(client.Call(e.tool, e.arguments)), e.want, "%.200s", e.arguments)
	}
	assert.Equal(t, "a,b", client.Must("headers", `{"X-Trace":["a","b"]}`).Text("header.X-Trace.0"))
	assert.Equal(t, "GET /rpc?action=find&q=x", received(client.Call("rpc", `{"q":"x"}`)))
}

func TestOperationsDeclaredWithoutADocument(t *testing.T) {
	_, client := serve(t, folder(`
operations:
  find:
    route: GET /things/{kind}
    scopes: a
    arguments:
      tags: {schema: {type: array}, style: pipeDelimited}
      language: {in: header, from: Accept-Language}
      n: {schema: {type: integer, maximum: 9007199254740993}, required: true}
  add: {route: POST /things, scopes: a, arguments: {name: {schema: {type: string}}, dry: {in: query}}}
  login: {route: POST /login, scopes: a, content_type: application/x-www-form-urlencoded, arguments: {user: {in: body}}}
  bulk: {route: POST /bulk, scopes: a, arguments: {rows: {in: whole_body, schema: {type: array}}}}
`, ""), gatewaytest.Echo)
	for _, e := range []exchange{
		{"find", `{"kind":"k","tags":["a","b"],"n":9007199254740993}`, "GET /things/k?n=9007199254740993&tags=a%7Cb"},
		{"find", `{"kind":"k"}`, "Invalid arguments. n: is required."},
		{"add", `{"name":"x","dry":true}`, `POST /things?dry=true application/json {"name":"x"}`},
		{"login", `{"user":"x"}`, "POST /login application/x-www-form-urlencoded user=x"},
		{"bulk", `{"rows":[1]}`, "POST /bulk application/json [1]"},
	} {
		assert.Equal(t, e.want, received(client.Call(e.tool, e.arguments)))
	}
	assert.Equal(t, "invalid_request", client.Call("find", `{"kind":"k","n":9007199254740994}`).Code())
	assert.Equal(t, "de", client.Must("find", `{"kind":"k","n":1,"language":"de"}`).Text("header.Accept-Language.0"))
}

func TestReplies(t *testing.T) {
	_, client := serve(t, folder("operations: {op: {scopes: a}}", `
paths:
  /{kind}: {get: {operationId: op, responses: {200: {content: {application/json: {schema: {type: string}}}}}}}
`), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/text":
			fmt.Fprint(w, "logged in")
		case "/binary":
			fmt.Fprint(w, "\x89PNG\r\n\x1a\n\x00")
		case "/compressed":
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			fmt.Fprint(packed, "[9007199254740993]")
			assert.NoError(t, packed.Close())
		case "/refused":
			http.Error(w, "bad matcher"+strings.Repeat(".", 1e5), http.StatusBadRequest)
		case "/failed":
			http.Error(w, "stack trace", http.StatusInternalServerError)
		}
	}))
	call := func(kind string) gatewaytest.Response { return client.Call("op", gatewaytest.Object{"kind": kind}) }
	assert.Equal(t, "logged in", call("text").Text("result"))
	assert.Contains(t, call("empty").Text("result"), "Done.")
	assert.Contains(t, call("binary").Text("result"), "9 bytes of image/png")
	assert.Equal(t, "[9007199254740993]", call("compressed").Text("result"))
	assert.Regexp(t, `^.{40,100}\.{1000}\.{900,1000}…$`, call("refused").Text("error.message"))
	assert.Equal(t, "The backend failed, with status 500.", call("failed").Text("error.message"))
}
