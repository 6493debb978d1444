package stuckbot

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
)

// softShare is the part of a budget at which an agent is warned.
const softShare = 0.8

// budget holds usage against the team's limits, of which there are none by default.
func (s *session) budget(u handoff.Usage) (outcome, reason string, _ error) {
	outcome, reason = recorded, "Usage is within budget."
	for _, spent := range []struct {
		name   string
		amount float64
	}{{"tokens", u.Tokens}, {"cost_usd", u.CostUSD}, {"runtime_seconds", u.RuntimeSeconds}, {"context_tokens", u.ContextTokens}} {
		switch limit, err := s.amount("budget_"+spent.name, math.Inf(1)); {
		case err != nil:
			return "", "", err
		case spent.amount >= limit:
			return handoffRequested, fmt.Sprintf("%s has reached its limit of %.15g.", spent.name, limit), nil
		case spent.amount >= softShare*limit:
			outcome, reason = warning, fmt.Sprintf("%s is near its limit of %.15g.", spent.name, limit)
		}
	}
	return outcome, reason, nil
}

// watchBudget raises a signal when a heartbeat's usage crosses a limit, and only then.
func (s *session) watchBudget(before, after handoff.Usage) error {
	was, _, err := s.budget(before)
	if err != nil {
		return err
	}
	outcome, reason, err := s.budget(after)
	if err != nil || outcome == was || outcome == recorded {
		return err
	}
	sig := s.newSignal("budget", reason)
	sig.Outcome, sig.Usage = outcome, &after
	projectID := "" // a heartbeat cannot name one
	if !s.inProject(s.team.DefaultProjectID) {
		projectID = s.caller.Projects[0]
	}
	return s.raise(sig, "", projectID)
}

// raise stores a signal. One that asks for a handoff starts a grace period,
// unless the agent is in one, which then takes the newer package.
func (s *session) raise(sig *signal, partial object, projectID string) error {
	p, err := handoff.DecodePartial("package", []byte(cmp.Or(partial, "{}")))
	if err != nil {
		return malformed("", err)
	}
	p.Complete(sig.AgentName, sig.Reason)
	if err := s.vet(p, nil); err != nil {
		return err
	}
	if sig.Outcome != handoffRequested {
		return storeSignal(s, sig)
	}
	awaited, err := one[signal](s.awaited(s.agent))
	switch {
	case err != nil:
	case awaited == nil:
		err = startGrace(s, sig, p, projectID)
	default:
		sig.GraceUntil = awaited.GraceUntil
		if partial != "" {
			err = s.db.Model(awaited).Update("draft", encode(p)).Error
		}
	}
	if err != nil {
		return err
	}
	return storeSignal(s, sig)
}

// awaited selects the signal whose request for a handoff an agent has yet to meet.
func (s *session) awaited(agent string) *gorm.DB {
	return s.ours().Model(&signal{}).Where("agent_id = ? AND due_at IS NOT NULL", agent)
}

// resolveRequest ends an agent's grace period, if it is in one.
func (s *session) resolveRequest(agent, resolution string, t *ticket) error {
	return s.awaited(agent).Updates(map[string]any{"due_at": nil, "draft": "", "resolution": resolution, "resolved_at": s.now, "ticket_id": t.ID}).Error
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

func (s *session) requestsToAgent() (Requests, error) {
	sig, err := one[signal](s.awaited(s.agent))
	if sig == nil {
		return Requests{}, err
	}
	return Requests{Handoff: &agentRequest{At: sig.CreatedAt, Reason: sig.Reason, SignalID: sig.ID, GraceUntil: *sig.GraceUntil}}, nil
}
