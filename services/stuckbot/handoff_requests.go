package stuckbot

import (
	"time"

	"gorm.io/gorm"
)

// handoffRequests tracks which agents have been asked to hand off.
type handoffRequests component

// open selects the signal whose request for a handoff an agent has yet to meet.
func (s handoffRequests) open(agent string) *gorm.DB {
	return s.teamRows().Model(&signal{}).Where("agent_id = ? AND due_at IS NOT NULL", agent)
}

// resolve ends an agent's grace period, if it is in one.
func (s handoffRequests) resolve(agent, resolution string, t *ticket) error {
	return s.open(agent).Updates(map[string]any{
		"due_at": nil, "draft": "", "resolution": resolution, "resolved_at": s.now, "ticket_id": t.ID,
	}).Error
}

type agentRequest struct {
	_          struct{}  `nullable:"true"`
	At         time.Time `json:"at"`
	Reason     string    `json:"reason"`
	SignalID   string    `json:"signal_id"`
	GraceUntil time.Time `json:"grace_until"`
}

// Requests are what is being asked of an agent.
type Requests struct {
	Handoff *agentRequest `json:"handoff_requested"`
	Stop    *agentRequest `json:"stop_requested" doc:"Always null here: an agent is stopped by revoking its credential"`
}

func (s handoffRequests) forCaller() (Requests, error) {
	sig, err := one[signal](s.open(s.agent))
	if sig == nil {
		return Requests{}, err
	}
	return Requests{Handoff: &agentRequest{At: sig.CreatedAt, Reason: sig.Reason, SignalID: sig.ID, GraceUntil: *sig.GraceUntil}}, nil
}
