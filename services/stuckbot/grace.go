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

// heldAt returns the ticket on which an agent's lease runs longest past a time, or nil.
func heldAt(s *session, agent string, at time.Time) (*ticket, error) {
	holder := `%"id":` + string(encode(agent)) + "%"
	return one[ticket](s.ours().Where("due_at > ? AND claim LIKE ?", at, holder).Order("due_at DESC"))
}

// startGrace notes in a signal all that [endGrace] needs.
func startGrace(s *session, sig *signal, draft *handoff.Package, projectID string) error {
	held, err := heldAt(s, sig.AgentID, s.now)
	if err != nil {
		return err
	}
	if held != nil {
		sig.HeldTicketID, projectID = &held.ID, cmp.Or(projectID, held.ProjectID)
	}
	end := s.now.Add(grace)
	sig.Draft, sig.GraceUntil, sig.DueAt = encode(draft), &end, &end
	s.team.expect(end)
	sig.ProjectID, err = s.chooseProject(projectID)
	return err
}

// endGrace acts for an agent that sent no package in time. It hands off the
// ticket that the agent holds, or else files what is known.
func endGrace(s *session, sig *signal) error {
	s = s.asSystem(s.now)
	draft := new(handoff.Package)
	if err := json.Unmarshal([]byte(sig.Draft), draft); err != nil {
		return err
	}
	held, err := heldAt(s, sig.AgentID, *sig.DueAt)
	if err != nil {
		return err
	}
	if held != nil && held.Handoffs < maxHandoffs {
		return handOffFor(s, sig, held, draft)
	}
	if held != nil {
		sig.HeldTicketID = &held.ID
	}
	return fileFor(s, sig, draft)
}

func (sig *signal) agent() actor { return actor{"agent", sig.AgentID, sig.AgentName} }

func handOffFor(s *session, sig *signal, held *ticket, draft *handoff.Package) error {
	p, err := loadPackage(s, held, held.PackageVersion)
	if err != nil {
		return err
	}
	p.CarryOn(held.Stage, draft)
	child := held.child(sig.agent(), sig.Type)
	child.PackageIncomplete = true
	if err := fileChild(s, child, p); err != nil {
		return err
	}
	if err := s.move(held, lifecycle.Handoff, sig.Reason, childFacts(child)); err != nil {
		return err
	}
	if err := s.save(held); err != nil {
		return err
	}
	return s.resolveRequest(sig.AgentID, incompleteTicket, child)
}

// fileFor makes the draft a ticket of its own. While the team is at a cap, the grace goes on.
func fileFor(s *session, sig *signal, draft *handoff.Package) error {
	if refusal := s.admit(); refusal != nil {
		later := s.now.Add(grace)
		return s.db.Model(sig).Updates(signal{GraceUntil: &later, DueAt: &later}).Error
	}
	t := &ticket{ProjectID: sig.ProjectID, Creator: sig.agent(), Cause: sig.Type, PackageIncomplete: true}
	if err := s.file(t, draft); err != nil {
		return err
	}
	if err := s.resolveRequest(sig.AgentID, incompleteTicket, t); err != nil || sig.HeldTicketID == nil {
		return err
	}
	held, err := must[ticket]("ticket", byID(s.db, *sig.HeldTicketID))
	if err != nil {
		return err
	}
	return errors.Join(recordLink(s, t, held), recordLink(s, held, t))
}

func recordLink(s *session, from, to *ticket) error {
	return s.record(from, from.State, "ticket.linked", "", facts{"linked_id": to.ID, "linked_ref": ref(to.Number)})
}
