package stuckbot

import (
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// model is what the test knows of a chain without asking the service.
type model struct {
	filed  snapshot        // the last ticket, as it was made
	atTask bool            // on the last ticket
	proved map[string]bool // by command, in the present attempt

	blockerPassed bool // anywhere in the chain
}

func (m *model) stage() string { return map[bool]string{false: "blocker", true: "task"}[m.atTask] }

// check reports whether a move passed a stage, and requires that it deserved to.
func (m *model) check(g *game, move turn, before, after snapshot) (passed bool) {
	state := after.State
	if move.done {
		maps.Copy(m.proved, move.evidence)
	}
	passed = state == "task_completed" || state == "blocker_resolved" && !m.atTask
	if !passed {
		rejected := move.done && (move.name == "reject" || move.name == "refuse")
		if rejected || state == "open" || state == "blocker_resolved" {
			clear(m.proved)
		}
		return false
	}

	names := commandsOf(before, m.stage())
	var owed []string
	if !m.blockerPassed {
		owed = originalBlocker
	}
	if after.Closed {
		owed = slices.Concat(owed, originalTask)
	}
	swapped := !slices.Equal(names, commandsOf(m.filed, m.stage())) ||
		slices.ContainsFunc(owed, func(name string) bool { return !slices.Contains(names, name) })
	if move.name == "review" || move.name == "resolve" {
		g.covered["swap passed by a person"] = g.covered["swap passed by a person"] || swapped
	} else {
		g.covered["passed by agents"] = true
		require.False(g.t, swapped, "the stage passed on %v", names)
		for _, name := range names {
			require.True(g.t, m.proved[name], "the stage passed without %s", name)
		}
	}
	m.atTask, m.blockerPassed = true, true
	clear(m.proved)
	return true
}

// news is something that a wait should report. Text is set where the test chose it.
type news struct{ kind, text string }

// player is an agent that also waits on the chain's root.
type player struct {
	gatewaytest.Client
	cursor string
	// owed is the news that it has yet to hear. Optional is what its own later move made stale.
	owed, optional []news
	blocked        chan gatewaytest.Response
	// resolved is set if a stage has passed since the player's own last move.
	resolved bool
}

func (p *player) begin(g *game) {
	*p = player{Client: p.Client}
	p.cursor = p.glance(g, "").Text("cursor")
}

// expect notes what a move means to the player.
func (p *player) expect(move turn, before, after snapshot, passed bool) {
	state, own := after.State, move.by == p && move.done
	moved, held := state != before.State, before.Claim.Holder.ID == p.ID
	if own && moved && move.evidence == nil {
		p.optional = append(p.optional, p.owed...)
		p.owed = slices.DeleteFunc(p.owed, func(n news) bool { return n.kind != "commented" && n.kind != "access_decided" })
		p.resolved = false
	}
	owe := func(when bool, kind, text string) {
		if when {
			p.owed = append(p.owed, news{kind, text})
		}
	}
	owe(passed, "resolved", "")
	owe(move.done && held && (move.name == "reject" || move.name == "refuse"), "rejected", move.text)
	owe(moved && state == "needs_human" && !own, "needs_human", "")
	owe(moved && state == "cancelled" && !own, "closed", "")
	owe(move.done && move.name == "reopen", "reopened", move.text)
	owe(moved && held && move.name == "idle", "claim_lost", "")
	owe(move.done && move.name == "comment" && !own, "commented", move.text)
	owe(move.done && move.asker == p.ID, "access_decided", move.text)
	p.resolved = p.resolved || passed
	if own && state == "needs_human" { // a wait that is under way reports this too
		p.optional = append(p.optional, news{"needs_human", ""})
	}
	if move.name == "reopen" || move.name == "resolve" { // the note is a comment as well
		p.optional = append(p.optional, news{"commented", move.text})
	}
}

func (p *player) glance(g *game, cursor string) gatewaytest.Response {
	return p.Must("stuckbot_wait_for_ticket", obj{"ticket_id": g.root, "cursor": cursor, "timeout_seconds": 0})
}

// wait starts or stops a wait in one of the ways that agents do.
func (p *player) wait(g *game) {
	switch choice := g.IntN(40); {
	case choice == 0 && p.blocked == nil: // it stays open while play goes on
		blocked := make(chan gatewaytest.Response, 1)
		arguments := obj{"ticket_id": g.root, "cursor": p.cursor, "timeout_seconds": 2}
		go func(client gatewaytest.Client) { blocked <- client.Call("stuckbot_wait_for_ticket", arguments) }(p.Client)
		p.blocked = blocked
	case p.blocked != nil && choice < 30:
	case choice < 8: // the reply is lost
		p.glance(g, p.cursor)
	case choice < 16: // the model forgets its cursor
		outcome := p.glance(g, "").Text("outcome")
		require.Equal(g.t, p.resolved, outcome == "resolved", "with no cursor, the outcome is %s", outcome)
	default:
		p.catchUp(g)
	}
}

// catchUp ends any open wait and makes one more, after which the player must have heard everything.
func (p *player) catchUp(g *game) gatewaytest.Response {
	if p.blocked != nil {
		r := <-p.blocked
		g.covered["heard while blocked"] = g.covered["heard while blocked"] || r.Get("happened") != nil
		p.blocked = nil
		p.hear(g, r)
	}
	due := len(p.owed) > 0
	r := p.glance(g, p.cursor)
	p.hear(g, r)
	require.Empty(g.t, p.owed, "missed by %s", r.Body)
	require.False(g.t, due && r.Text("outcome") == "still_waiting", r.Body)
	p.optional = nil
	return r
}

func (p *player) hear(g *game, r gatewaytest.Response) {
	require.Empty(g.t, r.Code(), r.Body)
	p.cursor = r.Text("cursor")
	happened, _ := r.Get("happened").([]any)
	for _, item := range happened {
		one := gatewaytest.Response{Body: schema.Text(item)}
		matches := func(n news) bool {
			return n.kind == one.Text("type") && (n.text == "" || n.text == one.Text("content.text"))
		}
		g.covered["heard "+one.Text("type")] = true
		if i := slices.IndexFunc(p.owed, matches); i >= 0 {
			p.owed = slices.Delete(p.owed, i, i+1)
		} else {
			require.True(g.t, slices.ContainsFunc(p.optional, matches), "invented: %s", one.Body)
		}
	}
	if r.Get("comments_omitted") != nil { // the player is told to read them in the ticket
		p.optional = append(p.optional, p.owed...)
		p.owed = slices.DeleteFunc(p.owed, func(n news) bool { return n.kind == "commented" })
	}
}
