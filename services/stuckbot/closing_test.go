package stuckbot

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

var cancel = obj{"note": "Not needed", "outcome": "cancelled"}

func TestAPersonCanCancelWhatIsNotClosed(t *testing.T) {
	w := newWorld(t)
	for _, state := range lifecycle.States {
		path := w.ticketIn(state)
		if state.Final() {
			w.admin.Post(path+"/resolve", cancel).Fails(409, "invalid_transition")
			continue
		}
		r := has(t, w.admin.Post(path+"/resolve", cancel).Is(200), obj{"ticket.state": "cancelled", "ticket.claim": nil})
		require.NotContains(t, at(r, "ticket.verifications.*.status"), pending)
		w.advance(time.Hour)
		require.Equal(t, "cancelled", w.state(path))
	}
}

func TestAResolvedTicketThatIsClosedStaysSo(t *testing.T) {
	w := newWorld(t)
	path := w.start(create(w.creator, obj{"mode": "blocker_only"}))
	w.submit(path, "blocker", ran(0))
	w.admin.Post(path+"/resolve", cancel).Fails(409, "invalid_transition")
	send(w.creator, path, "withdraw").Fails(409, "invalid_transition")
	has(t, w.creator.Get(path), obj{"ticket.you.next_actions": list("comment")})
}

func TestTheFirstCreatorKeepsItsSayAfterAHandoff(t *testing.T) {
	w := newWorld(t)
	w.creator = w.agent(scopeCreate, scopeReadOwn)
	between := w.solver
	root := w.ticketIn(lifecycle.Working)
	r := send(w.solver, w.handOn(root), "handoff").Is(201)
	last := "/tickets/" + text(r, "child.id")

	require.Equal(t, "SB-3", send(w.creator, root, "withdraw").Fails(409, "invalid_transition").Details["current_ticket"])
	send(between, last, "withdraw").Fails(403, "not_creator")
	has(t, w.creator.Get(last), obj{"ticket.you.next_actions": list("escalate", "update_package", "withdraw", "comment")})
	upload(w.creator, last, "a.txt").Is(201)
	for _, request := range []string{"package", "escalate", "withdraw"} {
		send(w.creator, last, request).Is(200)
	}
}

func TestEveryRefusalOnAHandedOffTicketNamesTheCurrentOne(t *testing.T) {
	w := newWorld(t)
	path := w.ticketIn(lifecycle.HandedOff)
	for request := range bodies {
		if request != "comments" {
			has(t, send(w.admin, path, request), obj{"error.details.current_ticket": "SB-2"})
		}
	}
	has(t, upload(w.creator, path, "a.txt"), obj{"error.details.current_ticket": "SB-2"})
}
