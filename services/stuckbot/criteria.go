package stuckbot

import (
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/evidence"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
)

const (
	pending = "pending"
	passed  = "passed"
	failed  = "failed"
)

// criteriaStore reads a ticket's criteria, and resets their progress.
type criteriaStore component

// criterion is a package's criterion with its progress. The latest evidence that
// counts, in the current attempt, decides its status.
type criterion struct {
	ID            string
	TicketID      string
	Position      int
	Stage         handoff.Stage
	Spec          handoff.Criterion `gorm:"serializer:json"`
	Status        string
	EvidenceCount int
}

func (criterion) TableName() string { return "criteria" }

type criterionStatus struct {
	ID            string         `json:"id"`
	Key           string         `json:"key"`
	Stage         handoff.Stage  `json:"stage"`
	Method        handoff.Method `json:"method"`
	Status        string         `json:"status" enum:"pending,passed,failed"`
	EvidenceCount int            `json:"evidence_count"`
	EvidenceType  evidence.Type  `json:"evidence_type"`
}

func (c *criterion) status() criterionStatus {
	return criterionStatus{c.ID, c.Spec.Key, c.Stage, c.Spec.Method, c.Status, c.EvidenceCount, evidence.TypeFor(c.Spec.Method)}
}

type criterionText struct {
	Key         string        `json:"key"`
	Stage       handoff.Stage `json:"stage"`
	Description string        `json:"description"`
	Expected    string        `json:"expected"`
}

func (c *criterion) text() criterionText {
	return criterionText{c.Spec.Key, c.Stage, c.Spec.Description, c.Spec.Expected}
}

type criteria []*criterion

func (s criteriaStore) load(t *ticket) (criteria, error) {
	return all[*criterion](s.ticketRows(t).Order("position"))
}

// named finds a criterion by key or id.
func (cs criteria) named(name string) *criterion {
	name = strings.ToLower(strings.TrimSpace(name))
	for _, c := range cs {
		if c.Spec.Key == name || c.ID == name {
			return c
		}
	}
	return nil
}

func (cs criteria) where(keep func(*criterion) bool) criteria {
	return slices.DeleteFunc(slices.Clone(cs), func(c *criterion) bool { return !keep(c) })
}

func (cs criteria) of(stage handoff.Stage) criteria {
	return cs.where(func(c *criterion) bool { return c.Stage == stage })
}

func (cs criteria) manual() criteria {
	return cs.where(func(c *criterion) bool { return c.Spec.Method == handoff.Manual })
}

// provable returns the criteria with a status that evidence from agents can settle.
func (cs criteria) provable(statuses ...string) criteria {
	return cs.where(func(c *criterion) bool { return c.Spec.Method != handoff.Manual && slices.Contains(statuses, c.Status) })
}

func (cs criteria) keys() (keys []string) {
	for _, c := range cs {
		keys = append(keys, c.Spec.Key)
	}
	return keys
}

func (cs criteria) sameAs(others criteria) bool {
	return slices.EqualFunc(cs, others, func(a, b *criterion) bool { return a.Spec == b.Spec })
}

// tally copies to the ticket what lists show of its criteria.
func (cs criteria) tally(t *ticket) {
	t.CriteriaTotal, t.CriteriaPassed = len(cs), len(cs.where(func(c *criterion) bool { return c.Status == passed }))
	t.Unproven = len(cs.of(t.Stage).provable(pending, failed)) > 0
}

// supersedeEvidence keeps the current stage's evidence as history, and has the
// next attempt prove every criterion again.
func (s criteriaStore) supersedeEvidence(t *ticket) error {
	err := s.ticketRows(t).Model(&proof{}).Where("stage = ? AND NOT superseded", t.Stage).Update("superseded", true).Error
	if err != nil {
		return err
	}
	err = s.ticketRows(t).Where("stage = ?", t.Stage).Select("status", "evidence_count").Updates(criterion{Status: pending}).Error
	if err != nil {
		return err
	}
	criteria, err := s.load(t)
	criteria.tally(t)
	return err
}
