package stuckbot

import (
	"strings"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// endAttempt clears away what a move leaves of a solver's attempt at a stage.
func endAttempt(s *session, t *ticket, m *lifecycle.Move) error {
	if t.State.Pending() && !m.To[t.State].Pending() {
		if err := s.undecided(t).Updates(verification{Status: "cancelled", DecidedAt: &s.now}).Error; err != nil {
			return err
		}
	}
	if !m.Restarts() {
		return nil
	}
	return supersedeEvidence(s, t)
}

// supersedeEvidence keeps the current stage's evidence as history, and has the
// next attempt prove every criterion again.
func supersedeEvidence(s *session, t *ticket) error {
	err := s.of(t).Model(&proof{}).Where("stage = ? AND NOT superseded", t.Stage).Update("superseded", true).Error
	if err != nil {
		return err
	}
	err = s.of(t).Where("stage = ?", t.Stage).Select("status", "evidence_count").Updates(criterion{Status: pending}).Error
	if err != nil {
		return err
	}
	criteria, err := s.criteria(t)
	criteria.tally(t)
	return err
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
