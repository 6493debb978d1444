//go:build linux

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

// tools is how many tools the plugin has. Ten each are of the kinds small,
// large, write, huge and slow.
const tools = 50

var kinds = []string{"small", "large", "write", "huge", "slow"}

// manifest is the plugin, whose schemas are about as large as Steerd's.
func manifestText() string {
	text := "name: shop\nmulti_tenant: true\nkey_prefixes: {key: shop}\npaths: {rest: /api}\nscopes: {read: {}, write: {}}\noperations:\n"
	for i := range tools {
		kind, method, scope, arguments := kinds[i%len(kinds)], "GET", "read", `
      status: {schema: {type: string, enum: [open, paid, shipped]}, description: Only orders in this state.}
      limit: {schema: {type: integer, minimum: 1, maximum: 50}, description: "How many lines to return, from 1 to 50."}`
		if kind == "write" {
			method, scope, arguments = "POST", "write", `
      note: {schema: {type: string, maxLength: 1000000}, description: Free text about the order.}
      lines: {schema: {type: array, items: {type: object, required: [sku], properties: {sku: {type: string}, quantity: {type: integer}}}}}`
		}
		text += fmt.Sprintf(`  %[1]s_%[2]d:
    route: %[3]s /api/%[1]s/%[2]d/{id}
    scopes: %[4]s
    description: Work with one order and its lines. Use it when the order's id is known; to find one by its customer, search first.
    arguments:
      id: {schema: {type: string, maxLength: 64}, description: The order's id.}%[5]s
`, kind, i/len(kinds), method, scope, arguments)
	}
	return text
}

// document returns about size bytes of JSON like a CRM's: short fields, some
// prose, a few escapes and accents.
func document(size int) []byte {
	random := rand.New(rand.NewPCG(1, uint64(size)))
	words := strings.Fields(`order invoice delivery café Zürich pending \"urgent\"
		customer asked about the new rates and a call next week line\nbreak`)
	out := []byte(`{"items":[`)
	for i := 0; len(out) < size-150; i++ {
		var note []string
		for range 6 + random.IntN(12) {
			note = append(note, words[random.IntN(len(words))])
		}
		out = fmt.Appendf(out, `{"id":"%016x","createdAt":"2030-01-%02dT09:30:00Z","total":%d.%02d,"paid":%t,`+
			`"owner":null,"tags":["a","b"],"note":"%s"},`,
			random.Uint64(), 1+i%28, random.IntN(9000), random.IntN(100), i%2 == 0, strings.Join(note, " "))
	}
	return append(out[:len(out)-1], `],"nextCursor":null}`...)
}

var documents = map[string][]byte{
	"small": document(1 << 10), "large": document(50 << 10), "megabyte": document(1e6),
	"huge": document(8<<20 - 1024),
}

var zipped = sync.OnceValue(func() []byte { return fasthttp.AppendGzipBytes(nil, documents["huge"]) })

// backend is a static service. An order whose id starts with "echo" is answered
// with that id and the caller's token, so that a crossed reply would show.
type backend struct {
	address string
	server  *fasthttp.Server
}

func (b *backend) start() {
	b.server = &fasthttp.Server{MaxRequestBodySize: 2 << 20, CloseOnShutdown: true, Handler: func(c *fasthttp.RequestCtx) {
		parts := bytes.Split(c.Path(), []byte("/"))
		c.SetContentType("application/json")
		if id := c.Request.Header.Peek("X-Request-Id"); *echo && id != nil {
			c.Response.Header.SetBytesV("X-Request-Id", id)
		}
		switch kind, id := string(parts[2]), parts[4]; {
		case bytes.HasPrefix(id, []byte("echo")):
			fmt.Fprintf(c, `{"id":%q,"token":%q}`, id, c.Request.Header.Peek("Authorization"))
		case string(id) == "gzip":
			c.Response.Header.SetContentEncoding("gzip")
			c.Response.SetBodyRaw(zipped())
		case string(id) == "megabyte":
			c.Response.SetBodyRaw(documents["megabyte"])
		case kind == "slow":
			time.Sleep(5 * time.Second)
			fallthrough
		case kind == "write":
			c.Response.SetBodyRaw(documents["small"])
		default:
			c.Response.SetBodyRaw(documents[kind])
		}
	}}
	listener := must(net.Listen("tcp", b.address))
	go func() { _ = b.server.Serve(listener) }() // a backend that stops shows in every reply
}
