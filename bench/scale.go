//go:build linux

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

const (
	teams = 10_000
	loads = `gatehouse_credential_loads_total\{.*\}`
)

// scale shows what Redis, OAuth, many tenants and invalid keys add.
func scale(r *rig) {
	alone, shared := r.gatehouse(""), r.gatehouse("redis: redis://"+r.redis().address)
	secrets, sharedSecrets := alone.keys(100), shared.keys(100)
	alone.start()
	shared.start()
	read := func(secrets []string) workload { return newWorkload("small", legacy, secrets, 0) }
	heading("Scale: a 1 KB read")
	r.compare("Limits", connections, shared.candidate("in Redis", read(sharedSecrets)), alone.candidate("in the process", read(secrets)))
	shared.Stop()

	invented := workload{verify: func(status int, _ []byte) error {
		return expect(status == http.StatusUnauthorized, "an invented key got %d", status)
	}}
	for i := range 100_000 {
		secret := fmt.Sprintf("%s%08d", secrets[0][:len(secrets[0])-8], i)
		invented.requests = append(invented.requests, call{kind: "list", secret: secret}.wire(legacy))
	}
	must(measure(r.ctx, alone.server, read(secrets), connections, time.Second))
	tokens := read(alone.oauthTokens(100))
	r.compare("Credentials", connections, alone.candidate("keys", read(secrets)), alone.candidate("OAuth tokens", tokens))
	before := alone.metric(loads)
	r.compare("Invalid keys", 1000, alone.candidate("100,000 invented keys", invented))
	check(expect(alone.metric(loads) == before, "invented keys reached the database"))
	if !chosen("Tenants") {
		return
	}

	crowd := r.gatehouse("")
	spread := read(crowd.populate())
	ready := crowd.start()
	first := must(timeEach(crowd.server, spread))
	r.compare("Tenants", connections, crowd.candidate("10,000 keys of 10,000 teams", spread), alone.candidate("one key", read(secrets[:1])))
	cooledBy := func(change func()) float64 {
		before := crowd.metric(loads)
		change()
		time.Sleep(time.Second)
		must(timeEach(crowd.server, spread))
		return crowd.metric(loads) - before
	}
	byRule := cooledBy(func() {
		must(crowd.realm.Deny(r.ctx, crowd.endpoint.Plugin, realm.Rule{Team: "team7", Pattern: "huge_1"}))
	})
	byKey := cooledBy(func() { check(crowd.realm.Revoke(r.ctx, crowd.key("team8").ID)) })
	fmt.Printf("\nWith 10,000 teams, 100,000 keys and 100,000 rules: ready in %s; peak %.0f MB; a key's first call takes %s."+
		" Of 10,000 cached keys, the server read %.0f again after a rule for one team,"+
		" and %.0f after one team's key was made and revoked.\n",
		ready.Round(time.Millisecond), crowd.memory("VmHWM"), first.Round(10*time.Microsecond), byRule, byKey)
	crowd.Stop()
	crowd.timeCommands()
}

func expect(ok bool, format string, args ...any) error {
	if !ok {
		return fmt.Errorf(format, args...)
	}
	return nil
}

// timeEach makes each request once, and returns the mean time.
func timeEach(s server, w workload) (time.Duration, error) {
	conn, err := dial(s.address)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	var spent time.Duration
	for _, request := range w.requests {
		start := time.Now()
		status, body, err := conn.do(request)
		spent += time.Since(start)
		if err == nil {
			err = w.verify(status, body)
		}
		if err != nil {
			return 0, err
		}
	}
	return spent / time.Duration(len(w.requests)), nil
}

// populate gives each team ten keys and ten rules of its own, and returns one secret for each team.
func (g *gatehouse) populate() []string {
	secrets := g.keys(teams)
	var rules []realm.Rule
	for _, team := range must(g.realm.Teams(g.rig.ctx)) {
		for range 10 {
			pattern := fmt.Sprintf("%s_%d|%s_%d", kinds[1+rand.N(4)], rand.N(10), kinds[1+rand.N(4)], rand.N(10))
			rules = append(rules, realm.Rule{
				ID: uuid.NewString(), Environment: "local", TeamID: &team.ID, Product: "shop", Pattern: pattern,
			})
		}
	}
	check(g.db.CreateInBatches(rules, 200).Error)
	for i := range 9 {
		check(g.db.Exec(`INSERT INTO credentials (id, team_id, product, kind, name, hint, creator_id, scopes, projects, created_at)
			SELECT id || ?, team_id, product, kind, name, hint, creator_id, scopes, projects, created_at
			FROM credentials WHERE length(id) = 36`, fmt.Sprint("-", i)).Error)
	}
	check(g.db.Exec(`INSERT INTO secrets (hash, credential_id) SELECT randomblob(32), id FROM credentials WHERE length(id) > 36`).Error)
	return secrets
}

func (g *gatehouse) timeCommands() {
	fmt.Print("\n| Command, on that database | ms |\n|---|--:|\n")
	key := g.key("team1").ID
	for _, command := range []string{
		"version", "routes", "check", "migrate", "team create new", "team set new --attr plan=free", "team suspend new", "team list",
		"member set a@example.com --team new --role admin", "member list --team team1", "member remove a@example.com --team new",
		"key create --product shop --team team1 --all-scopes", "key list --team team1", "key list", "key rotate ID",
		"policy deny small_1 --team team1 --product shop", "policy list --team team1", "policy explain --key ID --tool small_1",
		"key revoke ID", "usage --team team1", "usage --by tool", "audit", "audit --team team1", "audit --csv", "team delete team2",
	} {
		var stderr bytes.Buffer
		args := strings.Fields(strings.Replace(command, "ID", key, 1))
		cmd := exec.CommandContext(g.rig.ctx, g.rig.binary, append(args, "--config", g.file)...)
		cmd.Stderr = &stderr
		start := time.Now()
		check(expect(cmd.Run() == nil, "%s: %s", command, &stderr))
		fmt.Printf("| `%s` | %d |\n", command, time.Since(start).Milliseconds())
	}
}
