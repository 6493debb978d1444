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

// signals takes and lists an agent's reports that it is stuck or over budget.
type signals component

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

//nolint:lll // a struct tag cannot be wrapped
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

func (s signals) report(input *struct{ Body signalInput }) (*chassis.Reply[signalReply], error) {
	in := input.Body
	if err := in.Details.within(maxDetailsBytes, "details"); err != nil {
		return nil, err
	}
	var details struct{ Reason, Summary string }
	_ = json.Unmarshal([]byte(in.Details), &details) // what is absent, or not text, gives no reason
	sig := triggers(s).newSignal(in.Type, fmt.Sprintf("%.2000s", cmp.Or(details.Reason, details.Summary)))
	sig.Details = in.Details
	if in.Usage != nil {
		sig.Usage = &in.Usage.Usage
		last, err := agents(s).lastHeartbeat()
		if err != nil {
			return nil, err
		}
		last.Usage = *sig.Usage
		if err := agents(s).saveHeartbeat(last); err != nil {
			return nil, err
		}
	}
	if in.Type == "self_report" {
		return reply(s.fileTicket(sig, in))
	}
	if err := triggers(s).assess(sig); err != nil {
		return nil, err
	}
	if err := triggers(s).raise(sig, in.Package, in.ProjectID); err != nil {
		return nil, err
	}
	agent, err := agents(s).self()
	return reply(signalReply{Signal: sig, Agent: agent}, err)
}

func (s signals) fileTicket(sig *signal, in signalInput) (out signalReply, _ error) {
	if err := chassis.CheckScope(s.caller, scopeCreate); err != nil {
		return out, err
	}
	p, err := handoff.Decode("package", []byte(in.Package))
	if err != nil {
		return out, malformed("", err)
	}
	t, _, err := intake(s).selfReport(p, in.ProjectID)
	if err != nil {
		return out, err
	}
	sig.Reason, sig.TicketID, sig.Resolution, sig.ResolvedAt = cmp.Or(sig.Reason, t.Title), &t.ID, new("ticket_created"), &s.now
	return signalReply{Signal: sig, Ticket: new(views(s).summary(t))}, triggers(s).storeSignal(sig)
}

type signalsInput struct {
	Limit int `query:"limit" minimum:"1" maximum:"100" default:"20" doc:"1-100; default 20"`
}

type signalList struct {
	Requests
	WhatToDo *string  `json:"what_to_do"`
	Signals  []signal `json:"signals"`
}

func (s signals) list(in *signalsInput) (*chassis.Reply[signalList], error) {
	requests, err := handoffRequests(s).forCaller()
	if err != nil {
		return nil, err
	}
	list := signalList{Requests: requests}
	if requests.Handoff != nil {
		list.WhatToDo = new("Stop working. Before grace_until, hand off the ticket that you hold, or create one with a whole package.")
	}
	list.Signals, err = all[signal](s.callerRows().Order("seq DESC").Limit(in.Limit))
	return reply(list, err)
}
