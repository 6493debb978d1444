package stuckbot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
)

const maxDetailsBytes = 32 << 10

// A signal's outcomes.
const (
	recorded         = "recorded"
	warning          = "warning"
	handoffRequested = "handoff_requested"
)

type signal struct {
	Seq          int64          `json:"-" gorm:"primaryKey"`
	ID           string         `json:"id"`
	TeamID       string         `json:"-"`
	AgentID      string         `json:"-"`
	AgentName    string         `json:"-"`
	ProjectID    string         `json:"-"`
	Type         string         `json:"type" enum:"self_report,watchdog,budget"`
	Outcome      string         `json:"outcome" enum:"recorded,warning,handoff_requested"`
	Reason       string         `json:"reason"`
	Details      object         `json:"-"`
	Usage        *handoff.Usage `json:"usage,omitempty" gorm:"serializer:json"`
	Draft        object         `json:"-"` // the package to file if the agent sends none
	HeldTicketID *string        `json:"-"`
	GraceUntil   *time.Time     `json:"grace_until"`
	DueAt        *time.Time     `json:"-"`
	Resolution   *string        `json:"resolution"`
	TicketID     *string        `json:"ticket_id"`
	CreatedAt    time.Time      `json:"created_at"`
	ResolvedAt   *time.Time     `json:"resolved_at"`
}

func (s *session) newSignal(kind, reason string) *signal {
	return &signal{
		ID: newID(), TeamID: s.team.ID, AgentID: s.agent, AgentName: s.actor.Name,
		Type: kind, Outcome: recorded, Reason: reason, CreatedAt: s.now,
	}
}

func storeSignal(s *session, sig *signal) error {
	if err := countHistory(s, len(sig.Reason)+len(sig.Details)+len(sig.Draft)); err != nil {
		return err
	}
	return s.db.Create(sig).Error
}

type signalInput struct {
	Type      string         `json:"type" enum:"self_report,watchdog,budget" doc:"budget needs usage. watchdog: looping or stalled. self_report files a ticket"`
	Details   object         `json:"details,omitempty" doc:"Free-form, under 32 KB; put the cause in reason"`
	Usage     *reportedUsage `json:"usage,omitempty" doc:"Totals so far"`
	Package   object         `json:"package,omitempty" doc:"As for creating a ticket: whole for self_report, else any part"`
	ProjectID string         `json:"project_id,omitempty" format:"uuid" doc:"Usually omitted"`
}

type signalReply struct {
	Signal *signal    `json:"signal"`
	Ticket *Summary   `json:"ticket,omitempty"`
	Agent  *agentView `json:"agent,omitempty"`
}

func (s *session) reportSignal(input *struct{ Body signalInput }) (*chassis.Reply[signalReply], error) {
	in := input.Body
	if err := in.Details.within(maxDetailsBytes, "details"); err != nil {
		return nil, err
	}
	var details struct{ Reason, Summary string }
	_ = json.Unmarshal([]byte(in.Details), &details) // what is absent, or not text, gives no reason
	sig := s.newSignal(in.Type, fmt.Sprintf("%.2000s", cmp.Or(details.Reason, details.Summary)))
	sig.Details = in.Details
	if in.Usage != nil {
		sig.Usage = &in.Usage.Usage
		last, err := s.lastHeartbeat()
		if err != nil {
			return nil, err
		}
		last.Usage = *sig.Usage
		if err := s.saveHeartbeat(last); err != nil {
			return nil, err
		}
	}
	if in.Type == "self_report" {
		return reply(s.fileSignal(sig, in))
	}
	if err := s.assess(sig); err != nil {
		return nil, err
	}
	if err := s.raise(sig, in.Package, in.ProjectID); err != nil {
		return nil, err
	}
	agent, err := s.self()
	return reply(signalReply{Signal: sig, Agent: agent}, err)
}

func (s *session) fileSignal(sig *signal, in signalInput) (out signalReply, _ error) {
	if err := chassis.CheckScope(s.caller, scopeCreate); err != nil {
		return out, err
	}
	p, err := handoff.Decode("package", []byte(in.Package))
	if err != nil {
		return out, malformed("", err)
	}
	t, _, err := s.selfReport(p, in.ProjectID)
	if err != nil {
		return out, err
	}
	sig.Reason, sig.TicketID, sig.Resolution, sig.ResolvedAt = cmp.Or(sig.Reason, t.Title), &t.ID, new("ticket_created"), &s.now
	return signalReply{Signal: sig, Ticket: new(s.summary(t))}, storeSignal(s, sig)
}

// assess gives a budget or watchdog signal its outcome.
func (s *session) assess(sig *signal) error {
	if sig.Type == "watchdog" {
		trigger, err := s.choice("watchdog", "on", "off")
		if trigger == "on" {
			sig.Outcome = handoffRequested
		}
		sig.Reason = cmp.Or(sig.Reason, "A watchdog reported the agent as stuck.")
		return err
	}
	if sig.Usage == nil {
		return chassis.Invalidf("usage", "is needed for a budget signal")
	}
	outcome, reason, err := s.budget(*sig.Usage)
	sig.Outcome, sig.Reason = outcome, cmp.Or(sig.Reason, reason)
	return err
}

type signalsInput struct {
	Limit int `query:"limit" minimum:"1" maximum:"100" default:"20" doc:"1-100; default 20"`
}

type signalList struct {
	Requests
	WhatToDo *string  `json:"what_to_do"`
	Signals  []signal `json:"signals"`
}

func (s *session) listSignals(in *signalsInput) (*chassis.Reply[signalList], error) {
	requests, err := s.requestsToAgent()
	if err != nil {
		return nil, err
	}
	list := signalList{Requests: requests}
	if requests.Handoff != nil {
		list.WhatToDo = new("Stop working. Before grace_until, hand off the ticket that you hold, or create one with a whole package.")
	}
	list.Signals, err = all[signal](s.mine().Order("seq DESC").Limit(in.Limit))
	return reply(list, err)
}
