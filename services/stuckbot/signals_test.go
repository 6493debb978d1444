package stuckbot

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAnAgentIsItsCredential(t *testing.T) {
	w := newWorld(t)
	agent := w.agent(scopeVerify)
	agent.Post("/agents/me/heartbeat", nil).Is(200)
	has(t, agent.Post("/agents/me/heartbeat", obj{"status": "Reading", "usage": obj{"tokens": 5, "unknown": 1}}).Is(200),
		obj{"ok": true, "handoff_requested": nil})
	has(t, agent.Get("/agents/me").Is(200), obj{
		"org_id": w.team.ID, "token_kind": "key", "agent.id": agent.Caller.Credential.ID, "agent.source": "direct_key",
		"agent.scopes": list("verify"), "agent.project_ids": list(), "agent.usage": obj{"tokens": 5}, "agent.last_heartbeat_at": w.now(),
	})
}

func TestASelfReportFilesATicket(t *testing.T) {
	w := newWorld(t)
	report := obj{"type": "self_report", "package": pkg(), "details": obj{"summary": "Stuck"}}
	w.agent(scopeSignals).Post("/signals", report).Fails(403, "insufficient_scope")
	w.creator.Post("/signals", obj{"type": "self_report"}).Fails(422, "invalid_request")
	w.creator.Post("/signals", obj{"type": "self_report", "package": obj{"title": "Partial"}}).Fails(422, "invalid_request")
	has(t, w.creator.Post("/signals", report).Is(201), obj{"signal.reason": "Stuck", "ticket.ref": "SB-1", "ticket.state": "open"})
}

func TestABudgetWarnsAndThenAsksForAHandoff(t *testing.T) {
	w := newWorld(t).newTeam("budget_tokens=100")
	w.creator.Post("/signals", obj{"type": "budget"}).Fails(422, "invalid_request")
	for _, tokens := range []int{79, 80, 100} {
		w.creator.Post("/signals", obj{"type": "budget", "usage": obj{"tokens": tokens}}).Is(201)
	}
	r := has(t, w.creator.Get("/agents/me/signals"), obj{
		"signals.*.outcome":             list("handoff_requested", "warning", "recorded"),
		"handoff_requested.grace_until": w.now().Add(10 * time.Minute),
	})
	has(t, w.creator.Get("/work"), obj{"handoff_requested.signal_id": text(r, "signals.0.id")})
	has(t, w.solver.Get("/agents/me/signals"), obj{"signals": list(), "handoff_requested": nil, "what_to_do": nil})

	path := create(w.creator)
	w.advance(time.Hour)
	has(t, w.creator.Get("/agents/me/signals?limit=1"), obj{"handoff_requested": nil, "signals.*.ticket_id": list(idOf(path))})
	has(t, w.creator.Get("/tickets"), obj{"tickets.*.ref": list("SB-1")})

	for _, tokens := range []int{10, 90, 95, 120, 130} {
		r = w.solver.Post("/agents/me/heartbeat", obj{"usage": obj{"tokens": tokens}}).Is(200)
	}
	require.Contains(t, text(r, "handoff_requested.reason"), "tokens")
	has(t, w.solver.Get("/agents/me/signals"), obj{"signals.*.outcome": list("handoff_requested", "warning")})
}

func TestASilentAgentGetsAnIncompleteTicket(t *testing.T) {
	w := newWorld(t).newTeam("open_ticket_cap=1")
	blocking := create(w.solver)
	w.creator.Post("/signals", obj{"type": "watchdog", "package": obj{"colour": "red"}}).Fails(422, "invalid_request")
	w.creator.Post("/signals", obj{"type": "watchdog"}).Is(201)
	w.creator.Post("/signals", obj{"type": "watchdog", "details": obj{"reason": "Looping"}, "package": obj{"title": "Half done"}}).Is(201)
	w.advance(10 * time.Minute)
	send(w.solver, blocking, "withdraw").Is(200)
	has(t, w.solver.Get("/work"), obj{"claimable": list()})
	w.advance(10 * time.Minute)
	r := has(t, w.solver.Get("/tickets/SB-2").Is(200), obj{
		"ticket.package_incomplete": true, "ticket.trigger": "watchdog", "ticket.created_by.id": w.creator.Caller.Credential.ID,
		"ticket.content.title": "Half done", "ticket.content.package.stuck_reason": "Looping",
	})
	has(t, w.creator.Get("/agents/me/signals"), obj{"handoff_requested": nil, "signals.1.resolution": "incomplete_ticket"})
	has(t, w.creator.Post("/tickets/SB-2/package", obj{"package": at(r, "ticket.content.package")}).Is(200),
		obj{"ticket.package_incomplete": false})

	has(t, w.newTeam("watchdog=off").creator.Post("/signals", obj{"type": "watchdog"}).Is(201),
		obj{"signal.outcome": "recorded", "agent.handoff_requested": nil})
}

func TestAStalledSolversTicketIsHandedOffForIt(t *testing.T) {
	w := newWorld(t)
	stall := obj{"type": "watchdog", "details": obj{"reason": "Looping"}, "package": obj{"next_steps": list("Try lld")}}
	path := w.start(create(w.creator, obj{"title": "Linker", "constraints": list("No force push")}))
	w.solver.Post("/signals", stall).Is(201)
	w.advance(time.Hour) // its lease has run out too, but later than its grace
	has(t, w.creator.Get(path), obj{"ticket.state": "handed_off", "ticket.chain.*.ref": list("SB-1", "SB-2")})
	has(t, w.creator.Get("/tickets/SB-2"), obj{
		"ticket.parent_id": idOf(path), "ticket.trigger": "watchdog", "ticket.package_incomplete": true,
		"ticket.content.title": "Linker", "ticket.content.package.stuck_reason": "Looping",
		"ticket.content.package.next_steps": list("Try lld"), "ticket.content.package.constraints": list("No force push"),
	})
	has(t, w.solver.Get("/agents/me/signals"), obj{"handoff_requested": nil, "signals.0.resolution": "incomplete_ticket"})

	w.solver = w.agent()
	has(t, w.submit(w.start("/tickets/SB-2"), "blocker", ran(0)), obj{"ticket.state": "blocker_resolved"})
	send(w.solver, "/tickets/SB-2", "continue").Is(200)
	w.solver.Post("/signals", stall).Is(201)
	w.advance(grace)
	w.solver = w.agent()
	has(t, w.submit(w.start("/tickets/SB-3"), "blocker", tested), obj{"ticket.closed": true, "ticket.depth": 2})
}

func TestATicketFiledForAnAgentNamesTheOneThatItLost(t *testing.T) {
	w := newWorld(t)
	path := w.start(create(w.creator))
	w.advance(lease - time.Minute)
	w.solver.Post("/signals", obj{"type": "watchdog"}).Is(201)
	w.advance(grace)
	has(t, w.creator.Get(path), obj{"ticket.state": "open"})
	require.Contains(t, at(w.creator.Get(path+"/events"), "events.*.data.linked_ref"), "SB-2")
	require.Contains(t, at(w.creator.Get("/tickets/SB-2/events"), "events.*.data.linked_ref"), "SB-1")
}
