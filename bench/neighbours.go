//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

// neighbours shows what each way of loading the gateway does to its memory, under
// a real cap, and to another team's calls. Each case has a new gateway, on both cores.
func neighbours(r *rig) {
	r.useCores("0,1")
	defer r.useCores("1")
	fmt.Println("| Meanwhile, a team sends | Peak MB | In sockets | Reads, p99 ms | Times | Writes, p99 ms | Times | Its requests |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|---|")
	for _, w := range scenarios {
		r.measureDuring(w.name, func(n *neighbourhood) func() string { return r.startCrowd(n.address, w.groups(n.tenant())) })
	}
	for name, teams := range map[string]int{"All of these at once": 1, "All of these, and so do four more teams": 5} {
		r.measureDuring(name, func(n *neighbourhood) func() string {
			var groups []group
			for range teams {
				t := n.tenant()
				for _, w := range scenarios {
					groups = append(groups, w.groups(t)...)
				}
			}
			for i := range groups { // to stay within the limit on open files
				groups[i].Size = max(groups[i].Size*2/3/teams, 8)
			}
			return r.startCrowd(n.address, groups)
		})
	}
	r.measureDuring("(An operator) a report on a million rows of usage", (*neighbourhood).report)
	r.measureDuring("(An operator) a plugin.yaml of 10 MB", func(n *neighbourhood) func() string {
		check(os.WriteFile(filepath.Join(n.plugin, "plugin.yaml"), []byte("x: ["+strings.Repeat("1,", 5e6)+"]"), 0o600))
		return func() string { return fmt.Sprintf("%.0f refused", n.metric("gatehouse_config_reload_failed")) }
	})
}

// neighbourhood is a capped gateway in front of the benchmark's backend and StuckBot.
type neighbourhood struct {
	*gatehouse
	plugin, admin string
}

const adminToken = "a token for benchmarks and nothing else"

// fileDocument gives the benchmark's plugin a download.
const fileDocument = `{"paths":{"/api/huge/file/{id}":{"get":{"operationId":"file",` +
	`"responses":{"200":{"content":{"application/octet-stream":{}}}}}}}}`

// measureDuring measures another team's calls before and during whatever start begins.
func (r *rig) measureDuring(name string, start func(*neighbourhood) (stop func() string)) {
	if !chosen(name) {
		return
	}
	n, service := &neighbourhood{plugin: r.pluginDir(), admin: testbed.FreeAddress()}, testbed.FreeAddress()
	manifestFile := filepath.Join(n.plugin, "plugin.yaml")
	check(os.WriteFile(filepath.Join(n.plugin, "file.json"), []byte(fileDocument), 0o600))
	check(os.WriteFile(manifestFile, []byte(manifestText()+"  file: {scopes: read}\nopenapi: file.json\n"), 0o600))
	defer func() { check(os.WriteFile(manifestFile, []byte(manifestText()), 0o600)) }()
	shop := testbed.FreeAddress() // in a process of its own, where large replies do not delay the measuring
	defer r.launch("0,1", shop, must(os.Executable()), fmt.Sprint("-echo=", *echo), "backend", shop).Kill()
	// No address is limited, as if the load came from very many.
	n.gatehouse = r.configure("unlimited_addresses: [127.0.0.1]\nadmin_listen: "+n.admin, fmt.Sprintf(
		`shop: {url: "http://localhost/mcp", backend: {url: "http://%s"}},
  stuckbot: {url: "http://stuckbot.localhost/mcp", backend: {url: "http://%s"}}`, shop, service))
	neighbour := n.keys(1)
	raised := map[string]string{"credential": "1000000/m", "team": "1000000/m"}
	must(n.realm.SetTeam(r.ctx, "team0", realm.TeamSettings{Limits: map[string]map[string]string{"shop": raised}}))
	n.server = r.launch("0,1", n.address, capped(n.binary, "serve", "--config", n.file)...)
	defer n.Kill()
	defer r.stuckBot(service, n.ops).Kill()

	measure := func() (read, write time.Duration) {
		var both sync.WaitGroup
		var failed [2]any
		for i, kind := range []string{"small", "write"} {
			both.Go(func() {
				defer func() { failed[i] = recover() }()
				*[]*time.Duration{&read, &write}[i] = steady(n.server, newWorkload(kind, legacy, neighbour, 2000), 5**span)
			})
		}
		both.Wait()
		check(expect(failed == [2]any{}, "%s: the other team's calls failed: %v", name, failed))
		return read, write
	}
	quietRead, quietWrite := measure()
	stop := start(n)
	time.Sleep(3 * time.Second) // in which limits let a first burst through
	read, write := measure()
	answers := stop()
	fmt.Printf("| %s | %.0f | %s | %.1f | %.1f | %.1f | %.1f | %s |\n", name, n.memory("VmHWM"), socketPeak(),
		read.Seconds()*1000, read.Seconds()/quietRead.Seconds(), write.Seconds()*1000, write.Seconds()/quietWrite.Seconds(), answers)
}

// tenant makes another team.
func (n *neighbourhood) tenant() *tenant {
	t := &tenant{gatehouse: n.gatehouse, slug: fmt.Sprint("team", n.teams)}
	t.shopKeys = n.keys(1)
	must(n.realm.SetMember(n.rig.ctx, t.slug, realm.MemberSettings{Email: t.slug + "@example.com", Role: "owner"}))
	stuckbot := must(n.config.Endpoint("local", "stuckbot"))
	for range 9 {
		t.shopKeys = append(t.shopKeys, n.key(t.slug).Secret)
	}
	for range 20 {
		t.agentKeys = append(t.agentKeys, must(n.realm.CreateKey(n.rig.ctx, stuckbot, realm.KeySpec{Team: t.slug, AllScopes: true})).Secret)
	}
	return t
}

func (n *neighbourhood) report() (stop func() string) {
	check(n.db.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
		INSERT INTO usage SELECT 'team', CURRENT_TIMESTAMP, 'credential ' || i, 'tool', 'ok', 'local', 'team', 'shop', 1, 1 FROM n`).Error)
	size := make(chan string)
	go func() {
		conn := must(dial(n.admin))
		defer conn.Close()
		status, body, err := conn.do(request("GET", "/admin/v1/usage?by=team,hour,credential,tool", adminToken, "", ""))
		size <- fmt.Sprintf("%d, with %d MB", status, len(body)/1e6) + strings.TrimSuffix(fmt.Sprint(" ", err), " <nil>")
	}()
	return func() string { return <-size }
}
