package stuckbot

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	plugin "github.com/gatehouse-mcp/gatehouse/plugins/stuckbot"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

var seeds = flag.Int("seeds", 6, "how many seeds the property test plays")

// TestRandomPlay has agents, over MCP, and a person make random moves on chains of
// tickets, while waits start and stop. It holds them to a model that it keeps from
// its own moves:
//
//   - no wait misses or invents news;
//   - unless a person decides, a stage passes only on its original criteria, each
//     with passing evidence from the present attempt;
//   - a person can close a ticket in every open state.
func TestRandomPlay(t *testing.T) {
	policies := []string{autoOnEvidence, verifierAgent, verifierAgent, verifierThenHuman}
	covered := make([]map[string]bool, *seeds)
	t.Run("seed", func(t *testing.T) {
		for seed := range *seeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				g := newGame(t, uint64(seed), policies[seed%len(policies)])
				covered[seed] = g.covered
				for _, last := range lifecycle.States {
					g.playChain(string(last))
				}
			})
		}
	})
	if t.Failed() || slices.ContainsFunc(covered, func(m map[string]bool) bool { return m == nil }) {
		return // not every seed was played
	}
	want := []string{
		"heard resolved", "heard closed", "heard needs_human", "heard reopened", "heard rejected", "heard claim_lost",
		"heard access_decided", "heard commented", "heard while blocked", "passed by agents", "swap passed by a person",
	}
	for _, state := range lifecycle.Cancel.From() {
		want = append(want, "closed from "+string(state))
	}
	for _, name := range want {
		require.True(t, slices.ContainsFunc(covered, func(m map[string]bool) bool { return m[name] }), "no play had: %s", name)
	}
}

// game is one team behind a gateway, and the chain that it is playing.
type game struct {
	*rand.Rand
	t       *testing.T
	elapsed atomic.Int64
	covered map[string]bool

	agents           []*player // the first is the creator
	verifier, person gatewaytest.Client

	root   string
	ticket snapshot // the last of the chain, as the person reads it
	model  model
	step   int
	log    []string
}

func newGame(t *testing.T, seed uint64, verification string) *game {
	g := &game{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, covered: map[string]bool{}}
	gateway := gatewaytest.New(t)
	backend := gateway.Service("local", serviceAt(func() time.Time { return epoch.Add(time.Duration(g.elapsed.Load())) }))
	gateway.Start([]sdk.Plugin{plugin.Plugin()}, `
environments: {local: {products: {stuckbot: {
  url: "http://localhost/mcp", backend: {url: %q}, limits: {address: off, credential: off, team: off}}}}}`,
		gateway.Backend(backend))
	settings := realm.TeamSettings{Attributes: map[string]string{"verification": verification}}
	_, err := gateway.Realm("local").CreateTeam(t.Context(), "acme", settings)
	require.NoError(t, err)
	for range 4 {
		g.agents = append(g.agents, &player{Client: gateway.Key("local", "stuckbot", policy.Member, realm.KeySpec{})})
	}
	g.verifier = gateway.Key("local", "stuckbot", policy.Member, realm.KeySpec{})
	g.person = gateway.Key("local", "stuckbot", policy.Admin, realm.KeySpec{Scopes: []string{scopeManage, scopeReadProject}})
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the last chain's moves: %q", g.log)
		}
	})
	return g
}

// playChain plays until the chain closes or, after a while, comes to a state. The person then closes it.
func (g *game) playChain(last string) {
	p := pkg(blocker(commands(originalBlocker)...), obj{"task_criteria": commands(originalTask)})
	g.root = g.agents[0].Must("stuckbot_create_ticket", obj{"package": p}).Text("ticket.ref")
	g.ticket, g.log = g.read(g.root), nil
	g.model = model{proved: map[string]bool{}, filed: g.ticket}
	for _, agent := range g.agents {
		agent.begin(g)
	}
	for moves := 0; moves < 120 && !g.ticket.Closed && (moves < 10 || g.ticket.State != last); moves++ {
		g.play(g.choose())
		if g.IntN(2) == 0 {
			g.agents[g.IntN(len(g.agents))].wait(g)
		}
	}
	if !g.ticket.Closed {
		state := g.ticket.State
		g.play(turn{name: "cancel"})
		require.True(g.t, g.ticket.Closed, "a person closes a ticket that is %s", state)
		g.covered["closed from "+state] = true
	}
	for _, agent := range g.agents {
		require.Contains(g.t, []string{"resolved", "closed"}, agent.catchUp(g).Text("outcome"))
	}
}

// play makes a move, and brings the model up to date with what came of it.
func (g *game) play(move turn) {
	g.step++
	g.elapsed.Add(int64(time.Millisecond))
	move.text = fmt.Sprint("text ", g.step)
	before := g.ticket
	move.done = g.make(&move)
	after := g.read(before.Ref)
	g.log = append(g.log, fmt.Sprint(move.name, " by ", slices.Index(g.agents, move.by), ": ", after.State))

	passed := g.model.check(g, move, before, after)
	for _, agent := range g.agents {
		agent.expect(move, before, after, passed)
	}
	g.ticket = after
	if after.State == "handed_off" {
		g.ticket = g.read(after.Chain[len(after.Chain)-1].Ref)
		g.model.filed, g.model.proved, g.model.atTask = g.ticket, map[string]bool{}, false
	}
}

// snapshot is what the game reads of a ticket.
type snapshot struct {
	Ref, State    string
	Closed        bool
	Claim         struct{ Holder actor }
	Content       struct{ Package obj }
	Verifications []struct{ ID string }
	Chain         []struct{ Ref string }
}

func (g *game) read(ref string) snapshot {
	r := g.person.REST("GET", prefix+"/tickets/"+ref, "")
	require.Equal(g.t, 200, r.Status, r.Body)
	var envelope struct{ Ticket snapshot }
	require.NoError(g.t, json.Unmarshal([]byte(r.Body), &envelope))
	return envelope.Ticket
}
