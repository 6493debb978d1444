package stuckbot

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// incompleteTicket is the resolution of a signal whose ticket the service made.
const incompleteTicket = "incomplete_ticket"

// gracePeriods gives an agent time to hand off, and acts for it if it does not.
type gracePeriods component

// heldAt returns the ticket on which an agent's lease runs longest past a time, or nil.
func (s gracePeriods) heldAt(agent string, at time.Time) (*ticket, error) {
	holder := `%"id":` + string(encode(agent)) + "%"
	return one[ticket](s.teamRows().Where("due_at > ? AND claim LIKE ?", at, holder).Order("due_at DESC"))
}

// start notes in a signal all that [gracePeriods.end] needs.
func (s gracePeriods) start(sig *signal, draft *handoff.Package, projectID string) error {
	held, err := s.heldAt(sig.AgentID, s.now)
	if err != nil {
		return err
	}
	if held != nil {
		sig.HeldTicketID, projectID = &held.ID, cmp.Or(projectID, held.ProjectID)
	}
	end := s.now.Add(grace)
	sig.Draft, sig.GraceUntil, sig.DueAt = encode(draft), &end, &end
	s.team.expect(end)
	sig.ProjectID, err = projectStore(s).choose(projectID)
	return err
}

// end acts for an agent that sent no package in time. It hands off the
// ticket that the agent holds, or else files what is known.
func (s gracePeriods) end(sig *signal) error {
	s = s.asSystem(s.now)
	draft := new(handoff.Package)
	if err := json.Unmarshal([]byte(sig.Draft), draft); err != nil {
		return err
	}
	held, err := s.heldAt(sig.AgentID, *sig.DueAt)
	if err != nil {
		return err
	}
	if held != nil && held.Handoffs < maxHandoffs {
		return s.handOffFor(sig, held, draft)
	}
	if held != nil {
		sig.HeldTicketID = &held.ID
	}
	return s.fileFor(sig, draft)
}

func (sig *signal) agent() actor { return actor{"agent", sig.AgentID, sig.AgentName} }

func (s gracePeriods) handOffFor(sig *signal, held *ticket, draft *handoff.Package) error {
	p, err := packageStore(s).load(held, held.PackageVersion)
	if err != nil {
		return err
	}
	p.CarryOn(held.Stage, draft)
	child := held.child(sig.agent(), sig.Type)
	child.PackageIncomplete = true
	if err := intake(s).fileChild(child, p); err != nil {
		return err
	}
	if err := moves(s).apply(held, lifecycle.Handoff, sig.Reason, childFacts(child)); err != nil {
		return err
	}
	if err := ticketStore(s).save(held); err != nil {
		return err
	}
	return handoffRequests(s).resolve(sig.AgentID, incompleteTicket, child)
}

// fileFor makes the draft a ticket of its own. While the team is at a cap, the grace goes on.
func (s gracePeriods) fileFor(sig *signal, draft *handoff.Package) error {
	if refusal := quotas(s).countNewTicket(); refusal != nil {
		later := s.now.Add(grace)
		return s.db.Model(sig).Updates(signal{GraceUntil: &later, DueAt: &later}).Error
	}
	t := &ticket{ProjectID: sig.ProjectID, Creator: sig.agent(), Cause: sig.Type, PackageIncomplete: true}
	if err := intake(s).file(t, draft); err != nil {
		return err
	}
	if err := handoffRequests(s).resolve(sig.AgentID, incompleteTicket, t); err != nil || sig.HeldTicketID == nil {
		return err
	}
	held, err := must[ticket]("ticket", byID(s.db, *sig.HeldTicketID))
	if err != nil {
		return err
	}
	return errors.Join(eventLog(s).recordLink(t, held), eventLog(s).recordLink(held, t))
}
