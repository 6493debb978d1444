package stuckbot

import (
	"fmt"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// link is a ticket in a chain of handoffs.
type link struct {
	ID       string          `json:"id"`
	Ref      string          `json:"ref"`
	State    lifecycle.State `json:"state"`
	Depth    int             `json:"depth"`
	ParentID *string         `json:"parent_id"`
	IsThis   bool            `json:"is_this"`
	Content  linkContent     `json:"content"`
}

type linkContent struct {
	Title string `json:"title"`
}

// lineage returns the tickets of t's chain, root first. They share one project.
func (s *session) lineage(t *ticket) ([]*ticket, error) {
	if t.Depth == 0 && t.State != lifecycle.HandedOff {
		return []*ticket{t}, nil
	}
	return all[*ticket](s.db.Raw("SELECT * FROM tickets WHERE id = @root UNION ALL "+
		"SELECT * FROM tickets WHERE root_id = @root AND depth > 0 ORDER BY depth", map[string]any{"root": t.RootID}))
}

func (s *session) chain(t *ticket) ([]link, error) {
	tickets, err := s.lineage(t)
	links := make([]link, len(tickets))
	for i, other := range tickets {
		links[i] = link{other.ID, ref(other.Number), other.State, other.Depth, other.ParentID, other.ID == t.ID, linkContent{other.Title}}
	}
	return links, err
}

// lastOfChain returns the ticket that has t's work now, which is t unless it was handed off.
func lastOfChain(s *session, t *ticket) (*ticket, error) {
	if t.State != lifecycle.HandedOff {
		return t, nil
	}
	lineage, err := s.lineage(t)
	if err != nil {
		return nil, err
	}
	return lineage[len(lineage)-1], nil
}

// pointToChild adds to a refusal on a ticket that was handed off where its work is now.
func pointToChild(s *session, t *ticket, refusal *chassis.Error) error {
	last, err := lastOfChain(s, t)
	if err != nil {
		return err
	}
	if last == t {
		return refusal
	}
	refusal.Message += " The work goes on in " + ref(last.Number) + "."
	return refusal.With("current_ticket", ref(last.Number))
}

// child returns the next ticket of t's chain, still to be filed.
func (t *ticket) child(creator actor, cause string) *ticket {
	return &ticket{
		ProjectID: t.ProjectID, Creator: creator, Posters: t.Posters, Cause: cause, Urgency: t.Urgency, Paused: t.Paused,
		ParentID: &t.ID, RootID: t.RootID, Depth: t.Depth + 1, Handoffs: t.Handoffs + 1, Requesters: t.Requesters,
	}
}

// fileChild files a ticket from [ticket.child]. The access requests that still wait for a
// person move to it, since that is the ticket on which their agents now wait.
func fileChild(s *session, child *ticket, p *handoff.Package) error {
	if err := s.file(child, p); err != nil {
		return err
	}
	waiting := s.db.Model(&accessRequest{}).Where("ticket_id = ? AND decided_at IS NULL", child.ParentID)
	return waiting.Update("ticket_id", child.ID).Error
}

func childFacts(child *ticket) facts {
	return facts{"child_id": child.ID, "child_ref": ref(child.Number)}
}

type handoffInput struct {
	Package handoff.Package `json:"package" doc:"A whole new package for the work that is left, with what you learned"`
	Reason  string          `json:"reason,omitempty" maxLength:"5000" doc:"Why you cannot go on"`
}

type handoffReply struct {
	Envelope
	Child *ticketView `json:"child"`
}

func (s *session) handOff(in *on[handoffInput]) (*chassis.Reply[handoffReply], error) {
	t, err := s.begin(in.TicketID, lifecycle.Handoff)
	if err != nil {
		return nil, err
	}
	if err := s.vet(&in.Body.Package, t); err != nil {
		return nil, err
	}
	if t.Handoffs >= maxHandoffs {
		return nil, s.endChain(t, in.Body.Reason)
	}
	child := t.child(s.actor, "handoff")
	if err := fileChild(s, child, &in.Body.Package); err != nil {
		return nil, err
	}
	if err := s.resolveRequest(s.agent, "handed_off", child); err != nil {
		return nil, err
	}
	parent, err := s.finish(t, lifecycle.Handoff, in.Body.Reason, childFacts(child))
	if err != nil {
		return nil, err
	}
	next, err := s.view(child)
	return reply(handoffReply{parent.Body, next.Ticket}, err)
}

// endChain gives a person the ticket that one more handoff would only pass round again.
func (s *session) endChain(t *ticket, reason string) error {
	reason = fmt.Sprintf("The work was handed off %d times in a row, and its solver is stuck too. %s", maxHandoffs, reason)
	if err := s.asSystem(s.now).callPerson(t, lifecycle.GiveUp, reason); err != nil {
		return err
	}
	if err := s.save(t); err != nil {
		return err
	}
	return lasting{conflict("handoff_limit", "The work was handed off %d times in a row. No new ticket was made: this one now waits for a person. "+
		"Add what you learned as a comment.", maxHandoffs).With("state", t.State)}
}
