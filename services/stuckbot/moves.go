package stuckbot

import (
	"slices"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// moves checks and makes the state transitions that package lifecycle defines.
type moves component

// refusal returns why an agent may not make a move now, or nil.
func (t *ticket) refusal(m *lifecycle.Move, agent string) *chassis.Error {
	creator := t.belongsTo(agent)
	needsClaim := m.By == lifecycle.Holder || m.By == lifecycle.HolderOrCreator && (!creator || t.Claim != nil)
	takesClaim := m == lifecycle.Claim || m == lifecycle.Continue
	switch {
	case m.By == lifecycle.Outsider && t.Posters.has(agent):
		return conflict("own_ticket", "You posted this ticket or one before it in its chain, so another agent must claim it.")
	case m.By == lifecycle.Creator && !creator:
		return notCreator.Errorf("Only the agent that created the ticket can do this.")
	case needsClaim && t.Lapsed.has(agent):
		return conflict("lease_expired", "Your lease ran out. Take the ticket again if it is still free.")
	case needsClaim && !t.heldBy(agent):
		return conflict("not_claim_holder", "Only the agent that holds the claim can do this.")
	case takesClaim && t.State.Held():
		return conflict("already_claimed", "Another agent holds this ticket. Look for other work.")
	case m.To[t.State] == "":
		return conflict(m.Refusal, "%s needs a ticket in one of the states %v, and this one is %s.%s",
			m.Action, m.From(), t.State, t.hint(m))
	case (m == lifecycle.Withdraw || m == lifecycle.Cancel) && t.ClosedAt != nil:
		return conflict("invalid_transition", "The ticket closed when its blocker was resolved.")
	case m.Interrupts() && t.State.Pending() && !t.Unproven:
		return conflict("invalid_transition", "Your work awaits verification, and your claim lasts until it is decided.")
	case m == lifecycle.Continue && t.Mode == handoff.BlockerOnly:
		return conflict("takeover_not_allowed", "The ticket's mode is blocker_only, so its creator finishes the task.")
	case takesClaim && t.Paused:
		return conflict("ticket_paused", "A person has paused this ticket.")
	case m == lifecycle.Withdraw && t.State == lifecycle.NeedsHuman && t.EscalatedBy != agent:
		return conflict("invalid_transition", "You did not escalate this ticket, so a person must decide it.")
	}
	return nil
}

func (t *ticket) hint(m *lifecycle.Move) string {
	if t.State == lifecycle.Claimed && m.To[lifecycle.Working] != "" {
		return " Post an update to start work."
	}
	return ""
}

// check is [ticket.refusal] for the caller.
func (s moves) check(t *ticket, m *lifecycle.Move) error {
	if refusal := t.refusal(m, s.agent); refusal != nil {
		return chains(s).pointToChild(t, refusal.With("state", t.State))
	}
	if m.By == lifecycle.HolderOrCreator && !t.belongsTo(s.agent) {
		return chassis.CheckScope(s.caller, scopeUpdate) // tickets:create serves the creator alone
	}
	return nil
}

// begin finds a ticket on which the caller may make a move.
func (s moves) begin(name string, m *lifecycle.Move) (*ticket, error) {
	t, err := ticketStore(s).visible(name)
	if err != nil {
		return nil, err
	}
	return t, s.check(t, m)
}

// apply makes a move that has been checked, and records it. The ticket is still to be saved.
func (s moves) apply(t *ticket, m *lifecycle.Move, reason string, data facts) error {
	if err := s.endAttempt(t, m); err != nil {
		return err
	}
	from := t.State
	t.State = m.To[from]
	if !t.State.Pending() {
		t.Step = ""
		if !t.State.Held() {
			t.Claim = nil
		}
	}
	if t.State == lifecycle.BlockerResolved {
		t.Stage = handoff.Task
	}
	if t.State != lifecycle.NeedsHuman {
		t.EscalatedBy, t.NeedsHumanReason = "", ""
	}
	return eventLog(s).record(t, from, m.Event, reason, data)
}

// nextActions are the moves that next_actions names, each with its scopes: any one
// from every group.
var nextActions = []struct {
	move   *lifecycle.Move
	scopes [][]string
}{
	{lifecycle.Claim, [][]string{{scopeClaim}}},
	{lifecycle.Continue, [][]string{{scopeClaim}, {scopeUpdate}}},
	{lifecycle.PostUpdate, [][]string{{scopeUpdate}}},
	{lifecycle.BlockerEvidence, [][]string{{scopeEvidence}}},
	{lifecycle.TaskEvidence, [][]string{{scopeEvidence}}},
	{lifecycle.SubmitBlocker, [][]string{{scopeEvidence, scopeUpdate}}},
	{lifecycle.SubmitTask, [][]string{{scopeEvidence, scopeUpdate}}},
	{lifecycle.Renew, nil},
	{lifecycle.Release, nil},
	{lifecycle.Handoff, [][]string{{scopeHandoff}}},
	{lifecycle.Escalate, [][]string{{scopeUpdate, scopeCreate}}},
	{lifecycle.Revise, [][]string{{scopeUpdate, scopeCreate}}},
	{lifecycle.Withdraw, [][]string{{scopeCreate}}},
	{lifecycle.Comment, [][]string{{scopeUpdate, scopeCreate}}},
}

// you is what a ticket means to the caller.
type you struct {
	IsCreator   bool     `json:"is_creator"`
	HoldsClaim  bool     `json:"holds_claim"`
	CanClaim    bool     `json:"can_claim"`
	CanContinue bool     `json:"can_continue"`
	NextActions []string `json:"next_actions"`
}

func (s moves) forCaller(t *ticket) you {
	actions := set{}
	switch {
	case t.State == lifecycle.NeedsHuman || t.Step == human:
		actions = append(actions, "wait_for_human")
	case t.Step == verifierAgent:
		actions = append(actions, "wait_for_verification")
	}
	lacks := func(scopes []string) bool { return !slices.ContainsFunc(scopes, s.caller.HasScope) }
	for _, action := range nextActions {
		if action.move.To[t.State] != "" && !slices.ContainsFunc(action.scopes, lacks) && s.check(t, action.move) == nil {
			actions = append(actions, action.move.Action)
		}
	}
	return you{t.Creator.ID == s.agent, t.heldBy(s.agent), actions.has("claim"), actions.has("continue"), actions}
}

// endAttempt clears away what a move leaves of a solver's attempt at a stage.
func (s moves) endAttempt(t *ticket, m *lifecycle.Move) error {
	if t.State.Pending() && !m.To[t.State].Pending() {
		if err := undecided(s.ticketRows(t)).Updates(verification{Status: "cancelled", DecidedAt: &s.now}).Error; err != nil {
			return err
		}
	}
	if !m.Restarts() {
		return nil
	}
	return criteriaStore(s).supersedeEvidence(t)
}
