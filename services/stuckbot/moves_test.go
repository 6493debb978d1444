package stuckbot

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// contract is written from the API's description, not from the state machine.
// Each row is a caller, a request, and its outcome in each state: the state that
// follows, = for no change, or an error code. The first outcome is for the states not named.
// The pending tickets here have evidence that fails.
var contract = []struct{ who, request, outcomes string }{
	{"stranger", "claim", "invalid_transition open:claimed claimed:already_claimed working:already_claimed continuing:already_claimed"},
	{"solver", "claim", "invalid_transition open:claimed claimed:= working:= continuing:="},
	{"creator", "claim", "own_ticket"},
	{
		"stranger",
		"continue",
		"invalid_transition blocker_resolved:continuing claimed:already_claimed working:already_claimed continuing:already_claimed",
	},
	{"solver", "continue", "invalid_transition blocker_resolved:continuing continuing:="},
	{"solver", "claim/renew", "not_claim_holder claimed:= working:= continuing:= BPV:= TPV:="},
	{"solver", "release", "not_claim_holder claimed:open working:open continuing:blocker_resolved BPV:open TPV:blocker_resolved"},
	{"solver", "updates", "not_claim_holder claimed:working working:= continuing:= BPV:= TPV:="},
	{
		"solver",
		"evidence blocker",
		"not_claim_holder claimed:wrong_stage working:= BPV:blocker_resolved continuing:wrong_stage TPV:wrong_stage",
	},
	{"solver", "evidence task", "not_claim_holder claimed:wrong_stage working:wrong_stage BPV:wrong_stage continuing:= TPV:task_completed"},
	{
		"solver",
		"submit blocker",
		"not_claim_holder claimed:wrong_stage working:missing_evidence BPV:wrong_stage continuing:wrong_stage TPV:wrong_stage",
	},
	{
		"solver",
		"submit task",
		"not_claim_holder claimed:wrong_stage working:wrong_stage BPV:wrong_stage continuing:missing_evidence TPV:wrong_stage",
	},
	{"solver", "handoff", "not_claim_holder claimed:handed_off working:handed_off continuing:handed_off BPV:handed_off TPV:handed_off"},
	{"solver", "package", "not_claim_holder claimed:= working:= continuing:= BPV:= TPV:="},
	{"creator", "package", "invalid_transition open:= " + heldByAnother},
	{
		"solver",
		"escalate",
		"not_claim_holder claimed:needs_human working:needs_human continuing:needs_human BPV:needs_human TPV:needs_human",
	},
	{"creator", "escalate", "invalid_transition open:needs_human " + heldByAnother},
	{"creator", "withdraw", "invalid_transition open:cancelled blocker_resolved:cancelled needs_human:cancelled"},
	{"solver", "withdraw", "not_creator"},
	{"stranger", "comments", "="},
	{"stranger", "claim/renew", "not_claim_holder"},
	{"stranger", "release", "not_claim_holder"},
	{"stranger", "updates", "not_claim_holder"},
	{"stranger", "evidence blocker", "not_claim_holder"},
	{"stranger", "submit blocker", "not_claim_holder"},
	{"stranger", "handoff", "not_claim_holder"},
	{"stranger", "package", "not_claim_holder"},
	{"stranger", "escalate", "not_claim_holder"},
	{"admin", "reopen", "invalid_transition needs_human:open"},
	{"admin", "resolve", "invalid_transition needs_human:blocker_resolved"},
}

const heldByAnother = "claimed:not_claim_holder working:not_claim_holder continuing:not_claim_holder " +
	"BPV:not_claim_holder TPV:not_claim_holder"

// bodies holds a valid body for each request on a ticket.
var bodies = map[string]any{
	"claim": nil, "continue": nil, "claim/renew": nil, "release": nil, "withdraw": nil,
	"updates": obj{"body": "Progress"}, "comments": obj{"body": "A hint"}, "escalate": obj{"reason": "Help"},
	"evidence blocker": ran(0), "evidence task": tested,
	"submit blocker": obj{"stage": "blocker"}, "submit task": obj{"stage": "task"},
	"handoff": obj{"package": pkg()}, "package": obj{"package": pkg()}, "access-requests": obj{"what": "The logs"},
	"reopen": obj{"note": "Go on"}, "resolve": obj{"note": "Done"}, "pause": obj{"paused": true},
}

func send(c *client, path, request string) *response {
	action, _, _ := strings.Cut(request, " ")
	return c.Post(path+"/"+action, bodies[request])
}

func TestEveryRequestInEveryState(t *testing.T) {
	w := newWorld(t)
	callers := map[string]*client{"creator": w.creator, "solver": w.solver, "stranger": w.agent(), "admin": w.admin}
	longNames := strings.NewReplacer("BPV", string(lifecycle.BlockerPending), "TPV", string(lifecycle.TaskPending))
	for _, state := range lifecycle.States {
		path := w.ticketIn(state)
		for _, row := range contract {
			outcomes := strings.Fields(longNames.Replace(row.outcomes))
			want := outcomes[0]
			for _, outcome := range outcomes[1:] {
				if named, ok := strings.CutPrefix(outcome, string(state)+":"); ok {
					want = named
				}
			}
			before := w.admin.Get(path).Body
			r := send(callers[row.who], path, row.request)
			got := w.state(path)
			switch {
			case r.Status >= 300:
				got = text(r, "error.code")
				r.Is(map[bool]int{true: 403, false: 409}[got == "not_creator"])
				require.Equal(t, string(before), string(w.admin.Get(path).Body), "a refusal changes nothing")
			case got == string(state):
				got = "="
			}
			assert.Equal(t, want, got, "%s by the %s in %s", row.request, row.who, state)
			if r.Status < 300 {
				path = w.ticketIn(state)
			}
		}
	}
}

func TestTheLifeOfATicket(t *testing.T) {
	w := newWorld(t)
	path := w.ticketIn(lifecycle.TaskCompleted)
	has(t, w.creator.Get("/tickets/sb-1").Is(200), obj{
		"ticket.id": idOf(path), "ticket.ref": "SB-1", "ticket.closed": true, "ticket.claim": nil, "ticket.urgency": 5,
		"ticket.criteria.*.status": list("passed", "passed"), "ticket.evidence.*.trust_label": list("self_reported", "self_reported"),
		"ticket.evidence.0.content.command": "make test", "ticket.updates.*.content.body": list("Looking"), "ticket.updates_total": 1,
		"ticket.verifications.*.assurance.level": list("self_reported", "self_reported"), "ticket.chain.*.is_this": list(true),
		"ticket.content.package.blocker_criteria.0.key": "b1", "ticket.you.next_actions": list("comment"),
		"untrusted_content_notice": notice.Text,
	})
	has(t, w.creator.Get(path+"/events").Is(200), obj{"events.*.to_state": list(
		"open", "claimed", "working", nil, "blocker_pending_verification", nil, nil, "blocker_resolved",
		"continuing", nil, "task_pending_verification", nil, nil, "task_completed",
	), "events.1.type": "ticket.claimed", "events.1.actor.id": w.solver.Caller.Credential.ID})
	has(t, w.creator.Get(path+"/events?after=13").Is(200), obj{"events.*.id": list(14)})
}

func TestNextActionsFollowRoleAndScopes(t *testing.T) {
	w := newWorld(t)
	path := create(w.creator)
	has(t, w.creator.Get(path), obj{"ticket.you.next_actions": list("escalate", "update_package", "withdraw", "comment")})
	has(t, w.solver.Get(path), obj{"ticket.you.next_actions": list("claim", "comment"), "ticket.you.can_claim": true})
	has(t, w.agent(scopeReadProject).Get(path), obj{"ticket.you.next_actions": list(), "ticket.you.can_claim": false})
	has(t, w.solver.Get(w.start(path)), obj{"ticket.you.holds_claim": true, "ticket.you.next_actions": list(
		"post_update", "add_evidence", "submit_blocker", "renew_claim", "release", "handoff", "escalate", "update_package", "comment")})
}

func TestABlockerOnlyTicketClosesWithItsBlocker(t *testing.T) {
	w := newWorld(t)
	path := w.start(create(w.creator, obj{"mode": "blocker_only", "task_criteria": list()}))
	send(w.solver, path, "submit task").Fails(409, "no_criteria")
	require.Equal(t, list("b1"), send(w.solver, path, "submit blocker").Fails(409, "missing_evidence").Details["missing"])
	has(t, w.submit(path, "blocker", ran(0)), obj{"ticket.state": "blocker_resolved", "ticket.closed": true})
	send(w.solver, path, "continue").Fails(409, "takeover_not_allowed")
	send(w.solver, path, "access-requests").Fails(409, "ticket_closed")
}

func TestLeasesRunOut(t *testing.T) {
	w := newWorld(t)
	after := map[string]string{}
	for from, to := range map[lifecycle.State]string{
		lifecycle.Claimed: "open", lifecycle.Working: "open", lifecycle.BlockerPending: "open",
		lifecycle.Continuing: "blocker_resolved", lifecycle.TaskPending: "blocker_resolved",
	} {
		after[w.ticketIn(from)] = to
	}
	renewed := w.ticketIn(lifecycle.Working)
	w.advance(30*time.Minute - time.Second)
	has(t, send(w.solver, renewed, "claim/renew").Is(200), obj{"ticket.claim.expires_at": w.now().Add(30 * time.Minute)})
	has(t, w.creator.Get("/tickets?state=open,blocker_resolved"), obj{"tickets": list()})
	w.advance(time.Second)
	require.Len(t, at(w.creator.Get("/tickets?mine=1&state=open,blocker_resolved"), "tickets"), len(after))
	for path, state := range after {
		r := has(t, w.creator.Get(path), obj{"ticket.state": state, "ticket.claim": nil})
		require.NotContains(t, at(r, "ticket.verifications.*.status"), "pending")
		for _, request := range []string{"claim/renew", "release", "updates", "evidence blocker", "submit blocker", "handoff", "escalate"} {
			send(w.solver, path, request).Fails(409, "lease_expired")
		}
		send(w.solver, path, map[string]string{"open": "claim", "blocker_resolved": "continue"}[state]).Is(200)
		send(w.solver, path, "updates").Is(201)
	}
	require.Equal(t, "working", w.state(renewed))
	w.advance(30*time.Minute - time.Second)
	send(w.agent(), renewed, "claim").Is(200)
}

func TestOfFiftyClaimsOneWins(t *testing.T) {
	w := newWorld(t)
	agents := w.across(50, w.agent)
	for range 5 { // the replicas do not collide in every round
		path := create(w.creator)
		var winners []any
		for _, r := range together(agents, func(c *client) *response { return send(c, path, "claim") }) {
			if r.Status == 200 {
				winners = append(winners, at(r, "ticket.claim.holder.id"))
			} else {
				r.Fails(409, "already_claimed")
			}
		}
		require.Equal(t, list(at(w.creator.Get(path), "ticket.claim.holder.id")), winners)
	}
}

// across returns n clients, half of them on a second replica, whose tokens have been seen.
func (w *world) across(n int, agent func(...string) *client) []*client {
	servers, clients := []*chassistest.Server{w.server, w.replica()}, make([]*client, n)
	for i := range clients {
		clients[i] = servers[i%2].As(agent().Caller).Under(prefix)
		clients[i].Get("/agents/me").Is(200)
	}
	return clients
}

// together has every client send a request at once.
func together(clients []*client, request func(*client) *response) []*response {
	replies, start := make([]*response, len(clients)), make(chan struct{})
	var group sync.WaitGroup
	for i, c := range clients {
		group.Go(func() {
			<-start
			replies[i] = request(c)
		})
	}
	close(start)
	group.Wait()
	return replies
}

func TestReplicasSeeEachOthersChanges(t *testing.T) {
	w := newWorld(t)
	path := create(w.creator)
	watcher := w.replica().As(w.creator.Caller).Under(prefix)
	has(t, watcher.Get(path), obj{"ticket.comments": list()})
	send(w.solver, path, "comments").Is(201)
	has(t, watcher.Get(path), obj{"ticket.comments.*.content.body": list("A hint")})
}

func TestAReleaseNoteBecomesAnUpdate(t *testing.T) {
	w := newWorld(t)
	has(t, w.solver.Post(w.ticketIn(lifecycle.Claimed)+"/release", obj{"note": "Not the linker"}).Is(200),
		obj{"ticket.state": "open", "ticket.updates.*.content.body": list("Not the linker")})
}

func TestHandoffChains(t *testing.T) {
	w := newWorld(t)
	creator := w.agent(scopeCreate, scopeReadOwn, scopeClaim)
	root := create(creator, obj{"urgency": 9})
	path, posters := root, []*client{creator}
	for depth := 1; depth <= 5; depth++ {
		solver := w.agent()
		send(solver, path, "claim").Is(200)
		r := has(t, send(solver, path, "handoff").Is(201), obj{
			"ticket.state": "handed_off", "ticket.closed": true, "child.state": "open", "child.depth": depth, "child.urgency": 9,
			"child.parent_id": idOf(path), "child.root_id": idOf(root), "child.trigger": "handoff",
		})
		path, posters = "/tickets/"+text(r, "child.id"), append(posters, solver)
		for _, poster := range posters {
			send(poster, path, "claim").Fails(409, "own_ticket")
		}
	}
	has(t, creator.Get(root), obj{"ticket.chain.*.depth": list(0, 1, 2, 3, 4, 5), "ticket.chain.5.id": idOf(path)})
	send(w.solver, path, "claim").Is(200)
	send(w.solver.WithHeader("Idempotency-Key", "last"), path, "handoff").Fails(409, "handoff_limit")
	has(t, creator.Get(path).Is(200), obj{"ticket.state": "needs_human", "ticket.chain.6": absent})
	send(posters[5], path, "withdraw").Fails(409, "invalid_transition")

	send(w.admin, path, "reopen").Is(200)
	send(w.solver, path, "claim").Is(200)
	send(w.solver, path, "handoff").Is(201)
}
