package stuckbot

import (
	"fmt"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// handoffs passes a solver's unfinished work to a new ticket.
type handoffs component

type handoffInput struct {
	Package handoff.Package `json:"package" doc:"A whole new package for the work that is left, with what you learned"`
	Reason  string          `json:"reason,omitempty" maxLength:"5000" doc:"Why you cannot go on"`
}

type handoffReply struct {
	Envelope
	Child *ticketView `json:"child"`
}

func (s handoffs) handOff(in *on[handoffInput]) (*chassis.Reply[handoffReply], error) {
	t, err := moves(s).begin(in.TicketID, lifecycle.Handoff)
	if err != nil {
		return nil, err
	}
	if err := packageStore(s).validate(&in.Body.Package, t); err != nil {
		return nil, err
	}
	if t.Handoffs >= maxHandoffs {
		return nil, s.endChain(t, in.Body.Reason)
	}
	child := t.child(s.actor, "handoff")
	if err := intake(s).fileChild(child, &in.Body.Package); err != nil {
		return nil, err
	}
	if err := handoffRequests(s).resolve(s.agent, "handed_off", child); err != nil {
		return nil, err
	}
	parent, err := views(s).moveAndView(t, lifecycle.Handoff, in.Body.Reason, childFacts(child))
	if err != nil {
		return nil, err
	}
	next, err := views(s).view(child)
	return reply(handoffReply{parent.Body, next.Ticket}, err)
}

// endChain gives a person the ticket that one more handoff would only pass round again.
func (s handoffs) endChain(t *ticket, reason string) error {
	reason = fmt.Sprintf("The work was handed off %d times in a row, and its solver is stuck too. %s", maxHandoffs, reason)
	if err := escalations(s.asSystem(s.now)).moveToPerson(t, lifecycle.GiveUp, reason); err != nil {
		return err
	}
	if err := ticketStore(s).save(t); err != nil {
		return err
	}
	return commitThenFail{conflict("handoff_limit", "The work was handed off %d times in a row. "+
		"No new ticket was made: this one now waits for a person. Add what you learned as a comment.", maxHandoffs).With("state", t.State)}
}

func childFacts(child *ticket) facts {
	return facts{"child_id": child.ID, "child_ref": ref(child.Number)}
}
