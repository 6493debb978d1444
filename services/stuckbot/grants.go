package stuckbot

import (
	"time"

	"gorm.io/gorm"
)

// grants reads the access that the caller has asked for and been given.
type grants component

// requested selects the caller's requests on some tickets.
func (s grants) requested(tickets ...*ticket) *gorm.DB {
	return s.db.Where("ticket_id IN ? AND agent_id = ?", idsOf(tickets), s.agent)
}

// active selects those that are approved and have not expired.
func (s grants) active(tickets ...*ticket) *gorm.DB {
	return s.requested(tickets...).Where("expires_at > ?", s.now)
}

type grant struct {
	ID         string      `json:"id"`
	ExpiresAt  time.Time   `json:"expires_at"`
	Attachment *attachment `json:"attachment,omitempty"`
	Content    struct {
		Note *string `json:"note"`
	} `json:"content"`
}

// accessContext is what the caller alone has asked for and been given.
type accessContext struct {
	Notice
	Grants         []grant         `json:"grants"`
	AccessRequests []accessRequest `json:"access_requests"`
}

func (s grants) context(t *ticket) (accessContext, error) {
	c := accessContext{notice, []grant{}, []accessRequest{}}
	if !t.Requesters.has(s.agent) {
		return c, nil
	}
	var granted []accessRequest
	if err := latest(&granted, s.active(t), shownRecords); err != nil {
		return c, err
	}
	for _, r := range granted {
		g := grant{ID: r.ID, ExpiresAt: *r.ExpiresAt}
		g.Content.Note = r.Content.DecisionNote
		if r.AttachmentID != nil {
			var err error
			if g.Attachment, err = one[attachment](byID(s.db, *r.AttachmentID)); err != nil {
				return c, err
			}
		}
		c.Grants = append(c.Grants, g)
	}
	err := latest(&c.AccessRequests, s.requested(t), shownRecords)
	return c, err
}
