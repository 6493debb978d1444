package stuckbot

import (
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

type escalateInput struct {
	Reason string `json:"reason" minLength:"1" maxLength:"5000" doc:"What a person must do or decide, and why no agent can"`
}

func (s *session) escalate(in *on[escalateInput]) (*chassis.Reply[Envelope], error) {
	t, err := s.begin(in.TicketID, lifecycle.Escalate)
	if err != nil {
		return nil, err
	}
	if err := s.callPerson(t, lifecycle.Escalate, in.Body.Reason); err != nil {
		return nil, err
	}
	return reply(s.saved(t))
}

// callPerson moves a ticket to needs_human and mails the team.
func (s *session) callPerson(t *ticket, m *lifecycle.Move, reason string) error {
	p, err := loadPackage(s, t, t.PackageVersion)
	if err != nil {
		return err
	}
	mailed, err := queueMail(s, t, escalationLetter(t, reason, optional(p.HumanSummary)))
	if err != nil {
		return err
	}
	t.EscalatedBy, t.NeedsHumanReason = s.actor.ID, reason
	return s.move(t, m, reason, facts{"mail": mailed})
}
