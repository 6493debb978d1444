package stuckbot

import (
	"time"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

const maxEvents = 200

// eventLog records what happens to tickets, and lists it.
type eventLog component

// facts are an event's details. They hold nothing that a caller wrote freely.
type facts map[string]string

// Happening is what a ticket's history and find_work both say of an event.
type Happening struct {
	Type      string           `json:"type"`
	FromState *lifecycle.State `json:"from_state"`
	ToState   *lifecycle.State `json:"to_state"`
	CreatedAt time.Time        `json:"created_at"`
	Content   struct {
		Reason *string `json:"reason"`
	} `json:"content" gorm:"embedded"`
}

type event struct {
	TeamID   string `json:"-"`
	ID       int64  `json:"id" gorm:"autoIncrement:false"`
	TicketID string `json:"-"`
	Actor    actor  `json:"actor" gorm:"serializer:json"`
	Data     facts  `json:"data" gorm:"serializer:json"`
	Happening
}

type delivery struct {
	TeamID    string
	AgentID   string
	EventID   int64
	ProjectID string
}

// record adds an event, whose id becomes the team's LastEvent, and delivers it
// to the ticket's posters and solvers.
func (s eventLog) record(t *ticket, from lifecycle.State, kind, reason string, data facts) error {
	if data == nil {
		data = facts{}
	}
	s.team.LastEvent++
	e := &event{s.team.ID, s.team.LastEvent, t.ID, s.actor, data, Happening{Type: kind, CreatedAt: s.now}}
	e.Content.Reason = orNil(reason)
	if from != t.State {
		e.FromState, e.ToState = orNil(from), new(t.State)
	}
	if err := s.db.Create(e).Error; err != nil {
		return err
	}
	var deliveries []delivery
	for _, agent := range t.Posters.with(t.Solvers...) {
		deliveries = append(deliveries, delivery{s.team.ID, agent, e.ID, t.ProjectID})
	}
	if err := quotas(s).countHistory(len(reason) + len(deliveries)*rowBytes); err != nil {
		return err
	}
	return s.db.Create(deliveries).Error
}

type eventsInput struct {
	TicketPath
	After int64 `query:"after" minimum:"0" doc:"The last event id that you saw"`
}

type eventList struct {
	Notice
	Events []event `json:"events"`
}

func (s eventLog) list(in *eventsInput) (*chassis.Reply[eventList], error) {
	t, err := ticketStore(s).visible(in.TicketID)
	if err != nil {
		return nil, err
	}
	events, err := all[event](s.db.Where("ticket_id = ? AND id > ?", t.ID, in.After).Order("id").Limit(maxEvents))
	return reply(eventList{notice, events}, err)
}

func (s eventLog) recordLink(from, to *ticket) error {
	return s.record(from, from.State, "ticket.linked", "", facts{"linked_id": to.ID, "linked_ref": ref(to.Number)})
}
