//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
	"github.com/gatehouse-mcp/gatehouse/plugins/stuckbot"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// gatehouse is the real binary with its defaults. Limits are raised, not turned off.
type gatehouse struct {
	server
	rig       *rig
	binary    string
	file, ops string
	db        *store.DB
	realm     realm.Realm
	config    *config.Config
	endpoint  *config.Endpoint
	teams     int
}

const raisedLimits = "limits: {address: 10000000/s, credential: 100000000/m, team: 100000000/m}"

// gatehouse prepares to serve the benchmark's plugin. Settings are more top-level YAML.
func (r *rig) gatehouse(settings string) *gatehouse {
	return r.configure(settings,
		fmt.Sprintf(`shop: {url: "http://localhost/mcp", backend: {url: "http://%s"}, %s}`, r.backend.address, raisedLimits))
}

// configure writes a configuration with these products, the first of which is its endpoint, and opens its database.
func (r *rig) configure(settings, product string) *gatehouse {
	g := &gatehouse{
		rig: r, binary: r.binary, file: filepath.Join(must(os.MkdirTemp(r.dir, "")), "gatehouse.yaml"),
		ops: testbed.FreeAddress(),
	}
	g.address = testbed.FreeAddress()
	check(os.WriteFile(g.file, fmt.Appendf(nil, `%s
listen: %s
ops_listen: %s
profiling: true
secrets: [a secret for benchmarks and nothing else]
plugins: [%q]
environments: {local: {admin_tokens: {bench: %q}, products: {%s}}}
`, settings, g.address, g.ops, r.pluginDir(), adminToken, product), 0o600))
	c := must(config.Load(g.file, []sdk.Plugin{stuckbot.Plugin()}))
	g.db, g.endpoint = must(store.Open(r.ctx, c.Database, 0, store.Gateway)), c.Endpoints[0]
	g.config = c
	g.realm = must(realm.Open(r.ctx, g.db)).Realm("local", realm.Actor{Name: "bench"})
	return g
}

// start returns how long the server took to be ready.
func (g *gatehouse) start() time.Duration {
	started := time.Now()
	g.server = g.rig.launch("0", g.address, g.binary, "serve", "--config", g.file)
	g.get("/readyz")
	return time.Since(started)
}

// keys creates teams with one key each.
func (g *gatehouse) keys(count int) (secrets []string) {
	specs := make([]realm.TeamSpec, count)
	for i := range specs {
		specs[i] = realm.TeamSpec{
			Slug:    fmt.Sprint("team", g.teams+i),
			Members: []realm.MemberSettings{{Email: "owner@example.com", Role: "owner"}},
		}
	}
	must(g.realm.Apply(g.rig.ctx, specs, realm.ApplyOptions{}))
	for _, spec := range specs {
		secrets = append(secrets, g.key(spec.Slug).Secret)
	}
	g.teams += count
	return secrets
}

func (g *gatehouse) key(team string) *realm.Issued {
	return must(g.realm.CreateKey(g.rig.ctx, g.endpoint, realm.KeySpec{Team: team, Creator: "owner@example.com", AllScopes: true}))
}

func (g *gatehouse) get(path string) []byte {
	response, err := http.Get("http://" + g.ops + path)
	check(err)
	defer response.Body.Close()
	return must(io.ReadAll(response.Body))
}

// metric sums the series whose name and labels match the pattern.
func (g *gatehouse) metric(pattern string) (sum float64) {
	for _, match := range regexp.MustCompile(`(?m)^`+pattern+` (\S+)$`).FindAllSubmatch(g.get("/metrics"), -1) {
		sum += must(strconv.ParseFloat(string(match[1]), 64))
	}
	return sum
}
