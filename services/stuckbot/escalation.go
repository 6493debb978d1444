package stuckbot

import (
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// escalations passes tickets to a person.
type escalations component

type escalateInput struct {
	Reason string `json:"reason" minLength:"1" maxLength:"5000" doc:"What a person must do or decide, and why no agent can"`
}

func (s escalations) escalate(in *on[escalateInput]) (*chassis.Reply[Envelope], error) {
	t, err := moves(s).begin(in.TicketID, lifecycle.Escalate)
	if err != nil {
		return nil, err
	}
	if err := s.moveToPerson(t, lifecycle.Escalate, in.Body.Reason); err != nil {
		return nil, err
	}
	return reply(views(s).saveAndView(t))
}

// moveToPerson moves a ticket to needs_human and mails the team.
func (s escalations) moveToPerson(t *ticket, m *lifecycle.Move, reason string) error {
	p, err := packageStore(s).load(t, t.PackageVersion)
	if err != nil {
		return err
	}
	mailed, err := notifications(s).queue(t, escalationEmail(t, reason, optional(p.HumanSummary)))
	if err != nil {
		return err
	}
	t.EscalatedBy, t.NeedsHumanReason = s.actor.ID, reason
	return moves(s).apply(t, m, reason, facts{"mail": mailed})
}
