package stuckbot

import (
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// chains follows the tickets that handoffs link, from the first to the one that has the work now.
type chains component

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
func (s chains) lineage(t *ticket) ([]*ticket, error) {
	if t.Depth == 0 && t.State != lifecycle.HandedOff {
		return []*ticket{t}, nil
	}
	return all[*ticket](s.db.Raw("SELECT * FROM tickets WHERE id = @root UNION ALL "+
		"SELECT * FROM tickets WHERE root_id = @root AND depth > 0 ORDER BY depth", map[string]any{"root": t.RootID}))
}

func (s chains) links(t *ticket) ([]link, error) {
	tickets, err := s.lineage(t)
	links := make([]link, len(tickets))
	for i, other := range tickets {
		links[i] = link{other.ID, ref(other.Number), other.State, other.Depth, other.ParentID, other.ID == t.ID, linkContent{other.Title}}
	}
	return links, err
}

// last returns the ticket that has t's work now, which is t unless it was handed off.
func (s chains) last(t *ticket) (*ticket, error) {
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
func (s chains) pointToChild(t *ticket, refusal *chassis.Error) error {
	last, err := s.last(t)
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
