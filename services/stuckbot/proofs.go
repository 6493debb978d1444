package stuckbot

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/evidence"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// The trust labels.
const (
	selfReported      = "self_reported"
	verifierConfirmed = "verifier_confirmed"
	humanApproved     = "human_approved"
)

// evidenceStore judges and stores evidence.
type evidenceStore component

// Finding is what a piece of evidence showed.
type Finding struct {
	ID            string        `json:"id"`
	CriterionKey  string        `json:"criterion_key"`
	Stage         handoff.Stage `json:"stage"`
	Type          evidence.Type `json:"type"`
	Passed        bool          `json:"passed"`
	FailureReason *string       `json:"failure_reason,omitempty" doc:"Why it did not pass"`
	TrustLabel    string        `json:"trust_label" enum:"self_reported,verifier_confirmed,human_approved"`
	CreatedAt     time.Time     `json:"created_at"`
}

// proof is a stored piece of evidence.
type proof struct {
	Finding
	TicketID     string  `json:"-"`
	Seq          int64   `json:"-"`
	AttachmentID *string `json:"attachment_id"`
	Superseded   bool    `json:"superseded" doc:"It is of an attempt that was given up or rejected, and no longer counts"`
	SubmittedBy  actor   `json:"submitted_by" gorm:"serializer:json"`
	Payload      object  `json:"content"`
}

type evidenceResult struct {
	Finding
	CountsForCriterion bool `json:"counts_for_criterion"`
}

//nolint:lll // a struct tag cannot be wrapped
type evidenceInput struct {
	Criterion string        `json:"criterion" minLength:"1" maxLength:"64" doc:"Its key, such as b1, or id"`
	Type      evidence.Type `json:"type" enum:"command_run,test_report,log_match,artifact,external_check,human_note" doc:"The criterion's evidence_type. human_note is for people only"`
	Payload   object        `json:"payload" doc:"command_run: {command, exit_code, output_excerpt?}. test_report: {passed, failed, skipped?, summary?} as numbers. log_match: {excerpt, pattern?}. artifact: {url or attachment_id, description?}. external_check: {url, status such as ok, http_status?}. A command, pattern or url must equal the criterion's. At most 64 KB"`
	Result    string        `json:"result,omitempty" enum:"fail" doc:"Forces a failure"`
}

type evidenceReply struct {
	Evidence evidenceResult `json:"evidence"`
	Envelope
}

func evidenceMove(stage handoff.Stage) *lifecycle.Move {
	if stage == handoff.Task {
		return lifecycle.TaskEvidence
	}
	return lifecycle.BlockerEvidence
}

func (s evidenceStore) add(in *on[evidenceInput]) (*chassis.Reply[evidenceReply], error) {
	t, err := ticketStore(s).visible(in.TicketID)
	if err != nil {
		return nil, err
	}
	if err := moves(s).check(t, evidenceMove(t.Stage)); err != nil {
		return nil, err
	}
	criteria, err := criteriaStore(s).load(t)
	if err != nil {
		return nil, err
	}
	result, err := s.prove(t, criteria, in.Body, selfReported, "")
	if err != nil {
		return nil, err
	}
	if err := verifications(s).recheck(t, criteria); err != nil {
		return nil, err
	}
	envelope, err := views(s).saveAndView(t)
	return reply(evidenceReply{result, envelope}, err)
}

// prove judges and stores evidence for the ticket's current stage. path is where
// it stands in the request.
func (s evidenceStore) prove(t *ticket, criteria criteria, in evidenceInput, trust, path string) (result evidenceResult, _ error) {
	c := criteria.named(in.Criterion)
	switch {
	case c == nil:
		return result, chassis.Invalidf(path+"criterion", "is not on this ticket, whose keys are %s", strings.Join(criteria.keys(), ", "))
	case c.Stage != t.Stage:
		return result, conflict("wrong_stage",
			"Criterion %s is of the %s stage, and the ticket is at the %s stage.", c.Spec.Key, c.Stage, t.Stage).With("state", t.State)
	case in.Type == evidence.HumanNote && trust != humanApproved:
		return result, humanOnly.Errorf("Only a person can give a human_note. Send another type as support, or submit without it.")
	}
	verdict, err := judge(c.Spec, in, path)
	if err != nil {
		return result, err
	}
	if err := attachments(s).checkIDs(path+"payload", verdict.Attachments, t.ID); err != nil {
		return result, err
	}
	if in.Result == "fail" {
		verdict.Failure = cmp.Or(verdict.Failure, "It was sent with result: fail.")
	}
	finding := Finding{newID(), c.Spec.Key, c.Stage, in.Type, verdict.Failure == "", orNil(verdict.Failure), trust, s.now}
	status := map[bool]string{true: passed, false: failed}[finding.Passed]
	c.EvidenceCount++
	if verdict.Counts {
		c.Status = status
	}
	criteria.tally(t)
	if err := moves(s).apply(t, evidenceMove(c.Stage), "", facts{"evidence_id": finding.ID, "result": status}); err != nil {
		return result, err
	}
	if err := quotas(s).countOnTicket(t, len(in.Payload)); err != nil {
		return result, err
	}
	row := &proof{Finding: finding, TicketID: t.ID, Seq: s.team.LastEvent, SubmittedBy: s.actor, Payload: in.Payload}
	if len(verdict.Attachments) > 0 {
		row.AttachmentID = new(strings.ToLower(verdict.Attachments[0]))
	}
	return evidenceResult{finding, verdict.Counts}, errors.Join(s.db.Create(row).Error, s.db.Save(c).Error)
}

func judge(spec handoff.Criterion, in evidenceInput, path string) (evidence.Verdict, error) {
	if err := in.Payload.within(evidence.MaxBytes, "An evidence payload"); err != nil {
		return evidence.Verdict{}, err
	}
	verdict, err := evidence.Judge(spec, in.Type, []byte(in.Payload))
	if mismatch, ok := errors.AsType[*evidence.Mismatch](err); ok {
		if mismatch.Field != "type" {
			path += "payload."
		}
		return verdict, chassis.Invalidf(path+mismatch.Field, "%v", mismatch).With("expected_"+mismatch.Field, mismatch.Expected)
	}
	if err != nil {
		return verdict, malformed(path, err)
	}
	return verdict, nil
}

func (s evidenceStore) proveAll(t *ticket, criteria criteria, inputs []evidenceInput, trust string) (results []evidenceResult, err error) {
	results = make([]evidenceResult, len(inputs))
	for i, in := range inputs {
		if results[i], err = s.prove(t, criteria, in, trust, fmt.Sprintf("evidence[%d].", i)); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// requireEvidence refuses a stage with a criterion that nobody has tried to prove.
func requireEvidence(stage criteria) error {
	missing := stage.provable(pending).keys()
	if len(missing) == 0 {
		return nil
	}
	return conflict("missing_evidence", "Add evidence for these criteria first: %s.", strings.Join(missing, ", ")).
		With("missing", missing)
}

// requirePassed refuses a verifier's approval that the evidence, with what the
// verifier has just added, does not bear out.
func requirePassed(stage criteria, added []evidenceResult) error {
	failing := stage.provable(failed).keys()
	if len(failing) == 0 {
		return requireEvidence(stage)
	}
	var causes string
	for _, result := range added {
		if !result.Passed {
			causes += " " + result.CriterionKey + ": " + *result.FailureReason
		}
	}
	return conflict("criteria_failed", "The latest evidence fails for %s, so nothing was recorded. "+
		"Reject the work, or approve it with evidence that passes.%s", strings.Join(failing, ", "), causes).
		With("failed", failing)
}
