package stuckbot

import (
	"cmp"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// claims gives solvers leases on tickets, and ends them.
type claims component

type claim struct {
	_               struct{}  `nullable:"true"`
	ID              string    `json:"id"`
	Purpose         string    `json:"purpose" enum:"solve,continue"`
	Holder          actor     `json:"holder"`
	ExecutionTarget string    `json:"execution_target"`
	StartedAt       time.Time `json:"started_at"`
	ExpiresAt       time.Time `json:"expires_at"`
}

func (c *claim) extend(now time.Time) { c.ExpiresAt = now.Add(lease) }

type claimInput struct {
	ExecutionTarget string `json:"execution_target,omitempty" enum:"external,runner" doc:"Default external"`
}

func (s claims) claim(in *on[*claimInput]) (*chassis.Reply[Envelope], error) {
	return s.take(in.TicketID, lifecycle.Claim, "solve", optional(in.Body).ExecutionTarget)
}

func (s claims) continueTask(in *TicketPath) (*chassis.Reply[Envelope], error) {
	return s.take(in.TicketID, lifecycle.Continue, "continue", "")
}

// take gives the caller a lease. The claim scope reaches any ticket in the
// caller's projects, which the claim then makes its own to read.
func (s claims) take(name string, m *lifecycle.Move, purpose, target string) (*chassis.Reply[Envelope], error) {
	t, err := ticketStore(s).find(name)
	if err != nil {
		return nil, err
	}
	if t.State.Held() && t.heldBy(s.agent) {
		if m == lifecycle.Continue && t.Claim.Purpose != purpose {
			return nil, conflict(m.Refusal, "The blocker must be verified before the task is continued.").With("state", t.State)
		}
		return reply(views(s).view(t))
	}
	if err := moves(s).check(t, m); err != nil {
		return nil, err
	}
	t.Claim = &claim{
		ID: newID(), Purpose: purpose, Holder: s.actor, ExecutionTarget: cmp.Or(target, "external"),
		StartedAt: s.now, ExpiresAt: s.now.Add(lease),
	}
	t.Solvers, t.Lapsed = t.Solvers.with(s.agent), t.Lapsed.without(s.agent)
	if err := ticketStore(s).involve(t, s.agent); err != nil {
		return nil, err
	}
	return views(s).moveAndView(t, m, "", facts{"claim_id": t.Claim.ID})
}

func (s claims) renew(in *TicketPath) (*chassis.Reply[Envelope], error) {
	t, err := moves(s).begin(in.TicketID, lifecycle.Renew)
	if err != nil {
		return nil, err
	}
	t.Claim.extend(s.now)
	return reply(views(s).saveAndView(t))
}

type releaseInput struct {
	Note string `json:"note,omitempty" maxLength:"5000" doc:"What you learned, for the next solver"`
}

func (s claims) release(in *on[*releaseInput]) (*chassis.Reply[Envelope], error) {
	t, err := moves(s).begin(in.TicketID, lifecycle.Release)
	if err != nil {
		return nil, err
	}
	text := optional(in.Body).Note
	if strings.TrimSpace(text) == "" {
		return views(s).moveAndView(t, lifecycle.Release, "", nil)
	}
	if _, err := notes(s).moveWithNote(t, lifecycle.Release, text, &note{Kind: kindUpdate, Content: noteContent{text}}); err != nil {
		return nil, err
	}
	return reply(views(s).saveAndView(t))
}

type withdrawInput struct {
	Reason string `json:"reason,omitempty" maxLength:"5000" doc:"Why help is no longer needed"`
}

func (s claims) withdraw(in *on[*withdrawInput]) (*chassis.Reply[Envelope], error) {
	t, err := moves(s).begin(in.TicketID, lifecycle.Withdraw)
	if err != nil {
		return nil, err
	}
	return views(s).moveAndView(t, lifecycle.Withdraw, optional(in.Body).Reason, nil)
}
