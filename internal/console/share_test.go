package console_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

func TestABusyKeyCannotKeepItsOwnerFromRevokingIt(t *testing.T) {
	row := `{"id":"0193a1b2-7c3d-7e4f","name":"Ada Lovelace","email":"ada@example.com","tags":["a","b"],"size":12}`
	page := `{"items":[` + strings.Repeat(row+",", 1500) + row + `]}`
	const head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s"
	for name, c := range map[string]struct {
		settings, body string
		length, count  int
	}{
		"connections": {"max_connections: 100", strings.Repeat(" ", 9000), 10_000, 50},
		"heavy work":  {"", gatewaytest.CallBody("create_note", `{"text":"a","extra":{"a":[`+strings.Repeat("1,", 17_000)+`1]}}`), 0, 100},
	} {
		t.Run(name, func(t *testing.T) {
			g := gatewaytest.New(t)
			backend := g.Backend(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) }))
			const config = `%s
environments: {local: {products: {notes: {url: "http://localhost/mcp", limits: {address: off}, backend: {url: %q}}}}}`
			g.Start(gatewaytest.Notes(), config, c.settings, backend)
			owner := g.SignIn("local", "notes", "acme", policy.Owner)
			leaked := g.Key("local", "notes", policy.Service, realm.KeySpec{})
			g.Key("local", "notes", policy.Service, realm.KeySpec{Team: "other"}).Tools()
			request := fmt.Sprintf(head, leaked.Secret, max(c.length, len(c.body)), c.body)
			if c.length == 0 {
				request = strings.Repeat(request, 40)
			}
			for range c.count {
				conn, err := net.Dial("tcp", g.Address)
				require.NoError(t, err)
				defer conn.Close()
				go func() { _, _ = conn.Write([]byte(request)) }()
				go func() { _, _ = io.Copy(io.Discard, conn) }()
			}
			time.Sleep(4 * time.Second)
			refused := 0
			for range 5 {
				if owner.Submit("/console/acme/notes/keys", "action", "revoke", "id", leaked.ID).Status == http.StatusTooManyRequests {
					refused++
				}
				time.Sleep(200 * time.Millisecond)
			}
			assert.Zero(t, refused, "of five tries to revoke the key")
		})
	}
}
