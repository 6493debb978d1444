package stuckbot

import (
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// stepAuto is decided by the evidence alone. The other steps share their names
// with the policies [verifierAgent] and [human].
const stepAuto = "auto"

var firstStep = map[string]string{autoOnEvidence: stepAuto, verifierAgent: verifierAgent, verifierThenHuman: verifierAgent, human: human}

// verifications takes a submitted stage through the steps that approve or reject it.
type verifications component

// verification is one step in deciding a submitted stage.
type verification struct {
	ID           string        `json:"id"`
	TeamID       string        `json:"-"`
	TicketID     string        `json:"-"`
	Seq          int64         `json:"-"`
	Stage        handoff.Stage `json:"stage"`
	Policy       string        `json:"policy"`
	Step         string        `json:"step" enum:"auto,verifier_agent,human"`
	Status       string        `json:"status" enum:"pending,claimed,approved,rejected,cancelled"`
	Verifier     *actor        `json:"verifier,omitempty" gorm:"serializer:json"`
	ClaimedUntil *time.Time    `json:"-"`
	Assurance    *assurance    `json:"assurance,omitempty" gorm:"serializer:json"`
	CreatedAt    time.Time     `json:"created_at"`
	DecidedAt    *time.Time    `json:"decided_at"`
	Content      struct {
		DecisionReason *string `json:"decision_reason"`
	} `json:"content" gorm:"embedded"`
}

// assurance says how far an approval can be trusted.
type assurance struct {
	Level string   `json:"level" enum:"person_approved,agent_verified,self_approved,self_reported"`
	Notes []string `json:"notes"`
}

func (v *verification) facts() facts { return facts{"verification_id": v.ID, "step": v.Step} }

// undecided narrows a query of verifications to those that are still open.
func undecided(query *gorm.DB) *gorm.DB { return query.Where("decided_at IS NULL") }

func (s verifications) save(t *ticket, v *verification, kind, reason string) error {
	if err := eventLog(s).record(t, t.State, kind, reason, v.facts()); err != nil {
		return err
	}
	return s.db.Save(v).Error
}

type submitInput struct {
	Stage handoff.Stage `json:"stage" enum:"blocker,task" doc:"blocker after claiming; task after continuing"`
}

func (s verifications) submit(in *on[submitInput]) (*chassis.Reply[Envelope], error) {
	stage, m := in.Body.Stage, lifecycle.SubmitBlocker
	if stage == handoff.Task {
		m = lifecycle.SubmitTask
	}
	t, err := ticketStore(s).visible(in.TicketID)
	if err != nil {
		return nil, err
	}
	criteria, err := criteriaStore(s).load(t)
	if err != nil {
		return nil, err
	}
	if t.heldBy(s.agent) && len(criteria.of(stage)) == 0 {
		return nil, conflict("no_criteria", "The ticket has no %s criteria, so that stage cannot be submitted.", stage)
	}
	if err := moves(s).check(t, m); err != nil {
		return nil, err
	}
	if err := requireEvidence(criteria.of(stage)); err != nil {
		return nil, err
	}
	criteria.tally(t)
	policy, err := settings(s).policy()
	if err != nil {
		return nil, err
	}
	if err := moves(s).apply(t, m, "", facts{"stage": string(stage)}); err != nil {
		return nil, err
	}
	if err := s.openStep(t, criteria, policy, firstStep[policy]); err != nil {
		return nil, err
	}
	if err := s.recheck(t, criteria); err != nil {
		return nil, err
	}
	return reply(views(s).saveAndView(t))
}

// openStep opens a step, and mails the team if it is for a person.
func (s verifications) openStep(t *ticket, criteria criteria, policy, step string) error {
	t.Step = step
	v := &verification{
		ID: newID(), TeamID: t.TeamID, TicketID: t.ID, Seq: s.team.LastEvent,
		Stage: t.Stage, Policy: policy, Step: step, Status: pending, CreatedAt: s.now,
	}
	data := v.facts()
	if step == human {
		changed, err := originals(s).stageChanged(t, criteria)
		if err != nil {
			return err
		}
		if data["mail"], err = notifications(s).queue(t, verificationEmail(v, changed)); err != nil {
			return err
		}
	}
	if err := eventLog(s).record(t, t.State, "verification.requested", "", data); err != nil {
		return err
	}
	return s.db.Create(v).Error
}

// recheck approves a pending automatic step once its evidence all passes. Until
// then the solver gets a fresh lease in which to supply some that does.
func (s verifications) recheck(t *ticket, criteria criteria) error {
	if t.Step != stepAuto {
		return nil
	}
	if t.Unproven {
		t.Claim.extend(s.now)
		return nil
	}
	v, err := must[verification]("verification", undecided(s.ticketRows(t)))
	if err != nil {
		return err
	}
	return verifications(s.asSystem(s.now)).approve(t, v, criteria, "The evidence passes.")
}

func (s verifications) conclude(t *ticket, v *verification, status, reason string) error {
	v.Status, v.Verifier, v.ClaimedUntil, v.DecidedAt, v.Content.DecisionReason = status, &s.actor, nil, &s.now, &reason
	return s.save(t, v, "verification."+status, reason)
}

// approve ends a step. A person has the last word if the policy says so, if the
// stage has a manual criterion, or if its criteria are not the original ones.
func (s verifications) approve(t *ticket, v *verification, criteria criteria, reason string) error {
	changed, err := originals(s).stageChanged(t, criteria)
	if err != nil {
		return err
	}
	v.Assurance = &assurance{Notes: []string{}}
	switch {
	case v.Step == stepAuto:
		v.Assurance.Level = selfReported
	case v.Step == verifierAgent:
		v.Assurance.Level = "agent_verified"
	case t.Solvers.has(s.agent):
		v.Assurance.Level = "self_approved"
	default:
		v.Assurance.Level = "person_approved"
	}
	if t.SolverRevised || changed {
		v.Assurance.Notes = append(v.Assurance.Notes, "package_changed_by_solver")
	}
	if err := s.conclude(t, v, "approved", reason); err != nil {
		return err
	}
	if v.Step != human && (changed || v.Policy == verifierThenHuman || len(criteria.of(t.Stage).manual()) > 0) {
		return s.openStep(t, criteria, v.Policy, human)
	}
	return moves(s).apply(t, lifecycle.Approve, "", facts{"stage": string(v.Stage)})
}

// reject sends the work back to its solver or, after too many tries, to a person.
func (s verifications) reject(t *ticket, v *verification, reason string) error {
	if err := s.conclude(t, v, "rejected", reason); err != nil {
		return err
	}
	if err := moves(s).apply(t, lifecycle.Reject, reason, facts{"stage": string(v.Stage)}); err != nil {
		return err
	}
	t.Claim.extend(s.now)
	t.Rejections++
	if t.Rejections < maxRejections {
		return nil
	}
	return escalations(s.asSystem(s.now)).moveToPerson(t, lifecycle.GiveUp,
		fmt.Sprintf("The work was rejected %d times, last because: %s", t.Rejections, reason))
}
