package stuckbot

import (
	"cmp"
	"time"

	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
)

// agents keeps agents' heartbeats, and describes the caller to itself.
type agents component

// heartbeat is the last that an agent said of itself. Who the agent is comes
// from its identity token.
type heartbeat struct {
	TeamID     string `gorm:"primaryKey"`
	AgentID    string `gorm:"primaryKey"`
	Status     string
	Usage      handoff.Usage `gorm:"serializer:json"`
	ReceivedAt *time.Time

	first bool // of its agent, and so a new row
}

// reportedUsage is cumulative.
type reportedUsage struct {
	_ struct{} `additionalProperties:"true"`
	handoff.Usage
}

func (s agents) lastHeartbeat() (*heartbeat, error) {
	last, err := one[heartbeat](s.callerRows())
	return cmp.Or(last, &heartbeat{TeamID: s.team.ID, AgentID: s.agent, first: true}), err
}

func (s agents) saveHeartbeat(h *heartbeat) error {
	if h.first {
		if err := quotas(s).countHistory(len(h.Status)); err != nil {
			return err
		}
	}
	return s.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(h).Error
}

type agentView struct {
	ID              string        `json:"id"`
	Name            string        `json:"name"`
	Source          string        `json:"source" enum:"connector,oauth,direct_key"`
	Status          string        `json:"status" enum:"active"`
	Scopes          []string      `json:"scopes"`
	ProjectIDs      []string      `json:"project_ids" doc:"Empty means every project"`
	Usage           handoff.Usage `json:"usage"`
	LastHeartbeatAt *time.Time    `json:"last_heartbeat_at"`
	Requests
	Content struct {
		LastStatus string `json:"last_status,omitempty"`
	} `json:"content"`
}

var sources = map[string]string{"key": "direct_key", "oauth": "oauth"}

func (s agents) self() (*agentView, error) {
	last, err := s.lastHeartbeat()
	if err != nil {
		return nil, err
	}
	view := &agentView{
		ID: s.agent, Name: s.actor.Name, Source: cmp.Or(sources[s.caller.Credential.Kind], "connector"),
		Status: "active", // the gateway signs for no other
		Scopes: set{}.with(s.caller.Scopes...), ProjectIDs: lowered(s.caller.Projects), Usage: last.Usage, LastHeartbeatAt: last.ReceivedAt,
	}
	view.Content.LastStatus = last.Status
	view.Requests, err = handoffRequests(s).forCaller()
	return view, err
}

type me struct {
	Agent             *agentView `json:"agent"`
	OrgID             string     `json:"org_id"`
	TokenKind         string     `json:"token_kind" enum:"token,key"`
	RetryAfterSeconds int        `json:"retry_after_seconds"`
}

func (s agents) getMe(*struct{}) (*chassis.Reply[me], error) {
	kind := "token"
	if s.caller.Credential.Kind == "key" {
		kind = "key"
	}
	agent, err := s.self()
	return reply(me{agent, s.team.ID, kind, pollSeconds}, err)
}

type heartbeatInput struct {
	Status string         `json:"status,omitempty" maxLength:"200" doc:"What the agent is doing"`
	Usage  *reportedUsage `json:"usage,omitempty" doc:"Totals so far"`
}

const expiryWarning = 5 * time.Minute

type heartbeatReply struct {
	OK bool `json:"ok"`
	Requests
	RetryAfterSeconds int  `json:"retry_after_seconds"`
	TokenExpiresSoon  bool `json:"token_expires_soon" doc:"True in the last five minutes of the token that was sent"`
}

func (s agents) heartbeat(in *struct{ Body *heartbeatInput }) (*chassis.Reply[heartbeatReply], error) {
	beat := optional(in.Body)
	last, err := s.lastHeartbeat()
	if err != nil {
		return nil, err
	}
	if beat.Usage != nil {
		if err := triggers(s).watchBudget(last.Usage, beat.Usage.Usage); err != nil {
			return nil, err
		}
		last.Usage = beat.Usage.Usage
	}
	last.Status, last.ReceivedAt = beat.Status, &s.now
	if err := s.saveHeartbeat(last); err != nil {
		return nil, err
	}
	requests, err := handoffRequests(s).forCaller()
	end := s.caller.Credential.ExpiresAt
	soon := end != 0 && end <= s.now.Add(expiryWarning).Unix()
	return reply(heartbeatReply{OK: true, Requests: requests, RetryAfterSeconds: pollSeconds, TokenExpiresSoon: soon}, err)
}
