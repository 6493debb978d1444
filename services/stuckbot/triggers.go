package stuckbot

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
)

// softShare is the part of a budget at which an agent is warned.
const softShare = 0.8

// triggers decides whether a signal calls for a warning or a handoff, and stores it.
type triggers component

// budget holds usage against the team's limits, of which there are none by default.
func (s triggers) budget(u handoff.Usage) (outcome, reason string, _ error) {
	outcome, reason = recorded, "Usage is within budget."
	for _, spent := range []struct {
		name   string
		amount float64
	}{{"tokens", u.Tokens}, {"cost_usd", u.CostUSD}, {"runtime_seconds", u.RuntimeSeconds}, {"context_tokens", u.ContextTokens}} {
		switch limit, err := settings(s).amount("budget_"+spent.name, math.Inf(1)); {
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
func (s triggers) watchBudget(before, after handoff.Usage) error {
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
func (s triggers) raise(sig *signal, partial object, projectID string) error {
	p, err := handoff.DecodePartial("package", []byte(cmp.Or(partial, "{}")))
	if err != nil {
		return malformed("", err)
	}
	p.Complete(sig.AgentName, sig.Reason)
	if err := packageStore(s).validate(p, nil); err != nil {
		return err
	}
	if sig.Outcome != handoffRequested {
		return s.storeSignal(sig)
	}
	awaited, err := one[signal](handoffRequests(s).open(s.agent))
	switch {
	case err != nil:
	case awaited == nil:
		err = gracePeriods(s).start(sig, p, projectID)
	default:
		sig.GraceUntil = awaited.GraceUntil
		if partial != "" {
			err = s.db.Model(awaited).Update("draft", encode(p)).Error
		}
	}
	if err != nil {
		return err
	}
	return s.storeSignal(sig)
}

func (s triggers) newSignal(kind, reason string) *signal {
	return &signal{
		ID: newID(), TeamID: s.team.ID, AgentID: s.agent, AgentName: s.actor.Name,
		Type: kind, Outcome: recorded, Reason: reason, CreatedAt: s.now,
	}
}

func (s triggers) storeSignal(sig *signal) error {
	if err := quotas(s).countHistory(len(sig.Reason) + len(sig.Details) + len(sig.Draft)); err != nil {
		return err
	}
	return s.db.Create(sig).Error
}

// assess gives a budget or watchdog signal its outcome.
func (s triggers) assess(sig *signal) error {
	if sig.Type == "watchdog" {
		trigger, err := settings(s).choice("watchdog", "on", "off")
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
