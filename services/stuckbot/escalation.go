package stuckbot

import (
	"fmt"
	"net/mail"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/outbox"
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

// callPerson moves a ticket to needs_human and queues the team's mail. Without a
// contact the move still happens, and its event says that nobody was told.
func (s *session) callPerson(t *ticket, m *lifecycle.Move, reason string) error {
	t.EscalatedBy, t.NeedsHumanReason = s.actor.ID, reason
	contacts, err := mail.ParseAddressList(s.attribute("contact"))
	if err != nil {
		s.log.Warn("an escalation was not mailed: the team attribute contact is not a list of mail addresses", "team", s.caller.Team.Slug)
		return s.move(t, m, reason, facts{"mail": "no_contact"})
	}
	body, err := s.letter(t, reason)
	if err != nil {
		return err
	}
	subject := fmt.Sprintf("[StuckBot] %s needs a person: %s", ref(t.Number), t.Title)
	for _, contact := range contacts {
		if err := outbox.Queue(s.db, s.now, contact.String(), subject, body); err != nil {
			return err
		}
	}
	return s.move(t, m, reason, facts{"mail": "queued"})
}

func (s *session) letter(t *ticket, reason string) (string, error) {
	p, err := loadPackage(s, t, t.PackageVersion)
	if err != nil {
		return "", err
	}
	summary := optional(p.HumanSummary)
	var text strings.Builder
	fmt.Fprintf(&text, "Ticket %s of the team %s needs a person. Its urgency is %d of 10.\n", ref(t.Number), s.caller.Team.Slug, t.Urgency)
	text.WriteString("Agents wrote the quoted text, so check it before you act on it.\n")
	for _, part := range [][2]string{
		{"Title", t.Title},
		{"Why a person is needed", reason},
		{"Problem", summary.Problem},
		{"Impact", summary.Impact},
		{"Next step", summary.NextStep},
	} {
		lines := strings.FieldsFunc(part[1], func(r rune) bool { return strings.ContainsRune("\r\n\v\f\u0085\u2028\u2029", r) })
		if len(lines) > 0 {
			fmt.Fprintf(&text, "\n%s:\n> %s\n", part[0], strings.Join(lines, "\n> "))
		}
	}
	fmt.Fprintf(&text, "\nRead it:   GET  %[1]s\nHand back: POST %[1]s/reopen\nClose it:  POST %[1]s/resolve\n", prefix+"/tickets/"+ref(t.Number))
	return text.String(), nil
}
