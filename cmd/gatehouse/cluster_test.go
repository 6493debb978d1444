//go:build integration

package main

import (
	"bytes"
	cryptorand "crypto/rand"
	"fmt"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

const (
	oldSecret = "the old secret, which is long enough"
	newSecret = "the new secret, which is long enough"
	mcpURL    = "http://localhost/mcp"
)

// cluster is two gateway processes on PostgreSQL and Redis, in front of the
// Steerd service. Like a Kubernetes Service, it sends each new connection to a
// replica that was ready when last asked.
type cluster struct {
	t        *testing.T
	postgres *testbed.Postgres
	redis    *testbed.Process
	replicas [2]*replica
	// writes holds the request id of each write that reached the backend.
	writes sync.Map
	// afterWrite, if set, runs before a write's reply goes back.
	afterWrite        atomic.Pointer[func()]
	settings, secrets string
}

type replica struct {
	*testbed.Process
	config, address, ops string
	ready                atomic.Bool
}

func newCluster(t *testing.T) *cluster {
	t.Parallel()
	c := &cluster{t: t, secrets: fmt.Sprintf("[%q]", oldSecret)}
	var err error
	c.postgres, err = testbed.NewPostgres()
	require.NoError(t, err)
	t.Cleanup(c.postgres.Remove)
	redis, service := testbed.FreeAddress(), testbed.FreeAddress()
	c.redis = testbed.Start(t, redis, "redis-server", testbed.Redis(redis).Args[1:]...)
	for i := range c.replicas {
		c.replicas[i] = &replica{
			config: filepath.Join(t.TempDir(), "gatehouse.yaml"), address: testbed.FreeAddress(), ops: testbed.FreeAddress(),
		}
	}

	keys := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: c.pick().ops}) },
	})
	t.Cleanup(keys.Close)
	testbed.Start(t, service, "gatehouse", "service", "steerd", "--listen", service, "--env", "production",
		"--database", "sqlite:"+filepath.Join(t.TempDir(), "steerd.db"), "--jwks", keys.URL+"/jwks/production")
	backend := httptest.NewServer(&httputil.ReverseProxy{
		ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: service})
			if r.In.Method != http.MethodGet {
				c.writes.Store(r.In.Header.Get("X-Request-Id"), true)
			}
		},
		ModifyResponse: func(r *http.Response) error {
			if after := c.afterWrite.Load(); after != nil && r.Request.Method != http.MethodGet {
				(*after)()
			}
			return nil
		},
	})
	t.Cleanup(backend.Close)
	c.settings = fmt.Sprintf(`database: %q
database_grace: 3s
drain_delay: 1s
redis: redis://%s
environments: {production: {products: {steerd: {url: %q, backend: {url: %q}, limits: {address: off, team: off, credential: 1000000/m}}}}}
`, c.postgres.Address("postgres"), redis, mcpURL, backend.URL)

	var together sync.WaitGroup // on an empty database
	for _, r := range c.replicas {
		together.Go(func() { c.start(r) })
	}
	together.Wait()
	go c.probe()
	c.run(0, "team", "create", "acme")
	return c
}

func (c *cluster) start(r *replica) {
	config := fmt.Sprintf("listen: %s\nops_listen: %s\nsecrets: %s\n%s", r.address, r.ops, c.secrets, c.settings)
	require.NoError(c.t, os.WriteFile(r.config, []byte(config), 0o600))
	r.Process = testbed.Start(c.t, r.address, "gatehouse", "serve", "--config", r.config)
	gatewaytest.Until(c.t, 30*time.Second, "readiness", r.check)
}

func (r *replica) check() bool {
	response, err := http.Get("http://" + r.ops + "/readyz")
	r.ready.Store(err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK)
	return r.ready.Load()
}

func (c *cluster) probe() {
	for ; c.t.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
		for _, r := range c.replicas {
			r.check()
		}
	}
}

func (c *cluster) pick() *replica {
	i := rand.N(2)
	if !c.replicas[i].ready.Load() {
		i = 1 - i
	}
	return c.replicas[i]
}

// roll restarts the replicas one after the other.
func (c *cluster) roll() {
	for _, r := range c.replicas {
		r.Stop()
		c.start(r)
	}
}

// run runs a command with one replica's configuration.
func (c *cluster) run(replica int, args ...string) string {
	c.t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("gatehouse", append(args, "--config", c.replicas[replica].config)...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	require.NoError(c.t, err, "%s%s", output, &stderr)
	return string(output)
}

// key returns a client that goes through the load balancer.
func (c *cluster) key() gatewaytest.Client {
	created := gatewaytest.Response{Body: c.run(0, "key", "create", "--product", "steerd", "--team", "acme", "--all-scopes", "--json")}
	return gatewaytest.Client{
		T: c.t, URL: mcpURL, ID: created.Text("id"), Secret: created.Text("secret"),
		HTTP: gatewaytest.Via(func() string { return c.pick().address }),
	}
}

// at pins a client to one replica.
func (c *cluster) at(replica int, client gatewaytest.Client) gatewaytest.Client {
	client.HTTP = gatewaytest.Via(func() string { return c.replicas[replica].address })
	return client
}

// underLoad makes reads and writes while event runs, and returns how often each
// answer came: "ok", or else what went wrong.
func (c *cluster) underLoad(client gatewaytest.Client, event func()) map[string]int {
	var (
		mu      sync.Mutex
		answers = map[string]int{}
		workers sync.WaitGroup
		done    atomic.Bool
	)
	for worker := range 4 {
		workers.Go(func() {
			for ; !done.Load(); time.Sleep(5 * time.Millisecond) {
				name := cryptorand.Text()
				body, want := gatewaytest.CallBody("search", gatewaytest.Object{"query": name}), `"items":[]`
				if worker%2 == 0 {
					body, want = gatewaytest.CallBody("create_contact", gatewaytest.Object{"name": name, "idempotency_key": name}),
						`"name":"`+name
				}
				response, err := client.Try(http.MethodPost, mcpURL, strings.NewReader(body))
				answer := fmt.Sprintf("%d %s%v", response.Status, response.Body, err)
				if strings.Contains(response.Body, want) {
					answer = "ok"
				} else if strings.Contains(response.Body, "cannot reach its database") {
					answer = "unavailable"
				}
				mu.Lock()
				answers[answer]++
				mu.Unlock()
			}
		})
	}
	time.Sleep(300 * time.Millisecond)
	event()
	time.Sleep(300 * time.Millisecond)
	done.Store(true)
	workers.Wait()
	return answers
}

func (c *cluster) requireNoFailure(answers map[string]int) {
	c.t.Helper()
	require.Equal(c.t, []string{"ok"}, slices.Collect(maps.Keys(answers)))
}
