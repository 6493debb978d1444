package stuckbot

import (
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/evidence"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
)

// verifiers lets verifier agents and people list, claim and decide verifications.
type verifiers component

type job struct {
	ID           string        `json:"id"`
	TicketID     string        `json:"ticket_id"`
	TicketRef    string        `json:"ticket_ref"`
	Stage        handoff.Stage `json:"stage"`
	Status       string        `json:"status" enum:"pending,claimed"`
	ClaimedByYou bool          `json:"claimed_by_you"`
	ClaimedUntil *time.Time    `json:"claimed_until"`
	CreatedAt    time.Time     `json:"created_at"`
	Content      struct {
		TicketTitle string `json:"ticket_title"`
	} `json:"content" gorm:"embedded"`
}

// sqlRef is [ref] for the ticket aliased t.
const sqlRef = "'SB-' || CAST(t.number AS TEXT) AS ticket_ref"

// waiting selects the undecided verifications of a step in the caller's projects.
func (s verifiers) waiting(step string) *gorm.DB {
	return s.inProjects(s.db.Table("verifications v").Joins("JOIN tickets t ON t.id = v.ticket_id").
		Where("v.team_id = ? AND v.step = ? AND v.decided_at IS NULL", s.team.ID, step), "t.project_id")
}

// verifiable selects the verifications that the caller is independent enough to take.
func (s verifiers) verifiable() *gorm.DB {
	return s.waiting(verifierAgent).Where("NOT (?) AND NOT (?)", includes("t.posters", s.agent), includes("t.solvers", s.agent))
}

type jobsInput struct {
	Limit int `query:"limit" minimum:"1" maximum:"100" default:"50" doc:"1-100; default 50"`
}

type jobList struct {
	Notice
	Verifications []job `json:"verifications"`
}

func listJobs(query *gorm.DB, limit int) (*chassis.Reply[jobList], error) {
	// Lists leave out what others have claimed, so any claim in one is the caller's.
	jobs, err := all[job](query.Order("v.seq").Limit(limit).Select("v.id, v.ticket_id, v.stage, v.status, v.claimed_until, v.created_at, " +
		"v.status = 'claimed' AS claimed_by_you, t.title AS ticket_title, " + sqlRef))
	return reply(jobList{notice, jobs}, err)
}

func (s verifiers) listForAgent(in *jobsInput) (*chassis.Reply[jobList], error) {
	return listJobs(s.verifiable().Where("(v.status = ? OR ?)", pending, includes("v.verifier", s.agent)), in.Limit)
}

func (s verifiers) listForPerson(in *jobsInput) (*chassis.Reply[jobList], error) {
	return listJobs(s.waiting(human), in.Limit)
}

// VerificationPath is the input of an operation on one verification.
type VerificationPath struct {
	VerificationID string `path:"verification_id" doc:"Not the ticket's id"`
}

// find finds an undecided verification that is the caller's kind to decide.
func (s verifiers) find(id, step string) (*ticket, *verification, error) {
	v, err := must[verification]("verification", byID(s.teamRows(), id))
	if err != nil {
		return nil, nil, err
	}
	t, err := must[ticket]("verification", s.inProjects(byID(s.db, v.TicketID), "project_id"))
	switch {
	case err != nil:
	case v.Step == human && step != human:
		err = humanOnly.Errorf("This verification is for a person to decide.")
	case v.Step != step:
		err = conflict("invalid_transition", "This verification's step is %s, not %s.", v.Step, step)
	case step == verifierAgent && (t.Posters.has(s.agent) || t.Solvers.has(s.agent)):
		err = conflict("own_ticket", "You posted or worked on this ticket, so another agent must verify it.")
	case v.DecidedAt != nil:
		err = conflict("invalid_transition", "This verification is already %s.", v.Status).With("state", t.State)
	}
	return t, v, err
}

type jobClaim struct {
	ID           string    `json:"id"`
	Status       string    `json:"status" enum:"claimed"`
	ClaimedUntil time.Time `json:"claimed_until"`
	TicketID     string    `json:"ticket_id"`
}

func (s verifiers) claim(in *VerificationPath) (*chassis.Reply[jobClaim], error) {
	t, v, err := s.find(in.VerificationID, verifierAgent)
	if err != nil {
		return nil, err
	}
	if v.Verifier != nil && v.Verifier.ID != s.agent {
		return nil, conflict("verification_taken", "Another verifier holds this verification.")
	}
	if v.Verifier == nil {
		v.Status, v.Verifier, v.ClaimedUntil = "claimed", &s.actor, new(s.now.Add(verifierLease))
		t.Verifiers = t.Verifiers.with(s.agent)
		s.team.expect(*v.ClaimedUntil)
		if err := verifications(s).save(t, v, "verification.claimed", ""); err != nil {
			return nil, err
		}
		err = ticketStore(s).save(t)
	}
	return reply(jobClaim{v.ID, v.Status, *v.ClaimedUntil, t.ID}, err)
}

type decision struct {
	Decision string          `json:"decision" enum:"approve,reject"`
	Reason   string          `json:"reason" minLength:"1" maxLength:"5000" doc:"What you checked and saw. The solver reads it"`
	Evidence []evidenceInput `json:"evidence,omitempty" maxItems:"50" doc:"Your own checks of this stage's criteria"`
}

type decisionInput struct {
	VerificationPath
	Body decision
}

type decisionReply struct {
	VerificationID string           `json:"verification_id"`
	Decision       string           `json:"decision"`
	EvidenceAdded  []evidenceResult `json:"evidence_added"`
	Envelope
}

func (s verifiers) decideAsVerifier(in *decisionInput) (*chassis.Reply[decisionReply], error) {
	t, v, err := s.find(in.VerificationID, verifierAgent)
	switch {
	case err != nil:
		return nil, err
	case v.Verifier != nil && v.Verifier.ID == s.agent:
		return s.decide(t, v, in.Body, verifierConfirmed)
	case v.Verifier == nil && t.Verifiers.has(s.agent):
		return nil, conflict("lease_expired", "You hold no live claim on this verification. Claim it, then decide.")
	}
	return nil, conflict("not_claim_holder", "Only the verifier that claimed this verification can decide it.")
}

func (s verifiers) decideAsPerson(in *decisionInput) (*chassis.Reply[decisionReply], error) {
	t, v, err := s.find(in.VerificationID, human)
	if err != nil {
		return nil, err
	}
	return verifiers(s.asPerson()).decide(t, v, in.Body, humanApproved)
}

func (s verifiers) decide(t *ticket, v *verification, d decision, trust string) (*chassis.Reply[decisionReply], error) {
	criteria, err := criteriaStore(s).load(t)
	if err != nil {
		return nil, err
	}
	approved := d.Decision == "approve"
	if approved && trust == humanApproved {
		var notes []evidenceInput // first, so that the person's own evidence overrides them
		for _, c := range criteria.of(v.Stage).manual() {
			notes = append(notes, evidenceInput{Criterion: c.ID, Type: evidence.HumanNote, Payload: encode(facts{"note": d.Reason})})
		}
		if _, err := evidenceStore(s).proveAll(t, criteria, notes, trust); err != nil {
			return nil, err
		}
	}
	added, err := evidenceStore(s).proveAll(t, criteria, d.Evidence, trust)
	if err == nil && approved && trust != humanApproved {
		err = requirePassed(criteria.of(v.Stage), added)
	}
	switch {
	case err != nil:
	case approved:
		err = verifications(s).approve(t, v, criteria, d.Reason)
	default:
		err = verifications(s).reject(t, v, d.Reason)
	}
	if err != nil {
		return nil, err
	}
	envelope, err := views(s).saveAndView(t)
	return reply(decisionReply{v.ID, d.Decision, added, envelope}, err)
}
