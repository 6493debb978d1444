package stuckbot

import (
	"fmt"
	"net/mail"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/outbox"
)

// notifications mails a team's people when a ticket waits for one of them.
type notifications component

// notification is one such email.
type notification struct {
	// need completes "Ticket SB-1 needs".
	need string
	// warning is the service's own text, if it has more to say.
	warning string
	quotes  []quote
	// answers are the requests that settle it, each with its label.
	answers []string
	// routine mail may use only half the hourly cap, so that it cannot crowd out escalations.
	routine bool
}

// quote is text that an agent wrote.
type quote struct{ heading, text string }

// recipients returns the team's contact. Without one, they are the team's owners
// and the member behind the call.
func (s notifications) recipients() []string {
	contact := settings(s).attribute("contact")
	if strings.EqualFold(contact, "none") {
		return nil
	}
	addresses, err := mail.ParseAddressList(contact)
	if err != nil {
		if contact != "" {
			s.log.Warn("the team attribute contact is not a list of mail addresses", "team", s.caller.Team.Slug)
		}
		for _, owner := range s.caller.Team.Owners {
			addresses = append(addresses, &mail.Address{Address: owner})
		}
		if creator := s.caller.Creator; creator != nil && !slices.Contains(s.caller.Team.Owners, creator.Email) {
			addresses = append(addresses, &mail.Address{Address: creator.Email})
		}
	}
	var all []string
	for _, address := range addresses {
		all = append(all, address.String())
	}
	return all
}

// queue returns what became of an email, for the event to record. What the email
// is about goes ahead even if nobody is told.
func (s notifications) queue(t *ticket, n notification) (string, error) {
	to := s.recipients()
	if len(to) == 0 {
		s.log.Warn("a ticket waits for a person, and the team has nobody to mail", "team", s.caller.Team.Slug)
		return "no_contact", nil
	}
	limit, err := settings(s).amount("hourly_mail_cap", defaultMailCap)
	if err != nil {
		return "", err
	}
	if n.routine {
		limit /= 2
	}
	s.team.startHour(s.now)
	if float64(s.team.MailsInHour) >= limit {
		s.log.Warn("a ticket waits for a person, and the team is at its hourly_mail_cap", "team", s.caller.Team.Slug)
		return "over_cap", nil
	}
	s.team.MailsInHour++
	subject, body := n.render(t, s.caller.Team.Slug)
	for _, address := range to {
		if err := outbox.Queue(s.db, s.now, address, subject, body); err != nil {
			return "", err
		}
	}
	return "queued", nil
}

func (n notification) render(t *ticket, team string) (subject, body string) {
	name := ref(t.Number)
	subject = fmt.Sprintf("[StuckBot] %s needs %s: %s", name, n.need, t.Title)
	var text strings.Builder
	fmt.Fprintf(&text, "Ticket %s of the team %s needs %s. Its urgency is %d of 10.\n", name, team, n.need, t.Urgency)
	if n.warning != "" {
		fmt.Fprintln(&text, n.warning)
	}
	text.WriteString("Agents wrote the quoted text, so check it before you act on it.\n")
	for _, q := range append([]quote{{"Title", t.Title}}, n.quotes...) {
		text.WriteString(q.render())
	}
	fmt.Fprintf(&text, "\nRead it: GET %s\n%s\n", ticketURL(t), strings.Join(n.answers, "\n"))
	return subject, text.String()
}

// render marks every line, so that an agent's text cannot pass for the service's.
func (q quote) render() string {
	lines := strings.FieldsFunc(q.text, func(r rune) bool { return strings.ContainsRune("\r\n\v\f\u0085\u2028\u2029", r) })
	if len(lines) == 0 {
		return ""
	}
	return fmt.Sprintf("\n%s:\n> %s\n", q.heading, strings.Join(lines, "\n> "))
}

func ticketURL(t *ticket) string { return prefix + "/tickets/" + ref(t.Number) }
