package stuckbot

import (
	"slices"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
)

// originals compares a ticket's criteria with those that it was posted to meet.
type originals component

// stagedCriterion is a criterion apart from any progress on it.
type stagedCriterion struct {
	Stage handoff.Stage `json:"stage" enum:"blocker,task"`
	SetOn string        `json:"set_on" doc:"The ref of the first ticket in the chain that had it"`
	handoff.Criterion
}

// checklist is a set of criteria, in which keys, origins and order make no difference.
type checklist []stagedCriterion

func checklistOf(p *handoff.Package) (list checklist) {
	for stage, spec := range p.Criteria() {
		list = append(list, stagedCriterion{Stage: stage, Criterion: *spec})
	}
	return list
}

func (cs criteria) checklist() (list checklist) {
	for _, c := range cs {
		list = append(list, stagedCriterion{Stage: c.Stage, Criterion: c.Spec})
	}
	return list
}

func (l checklist) has(c stagedCriterion) bool {
	return slices.ContainsFunc(l, func(other stagedCriterion) bool {
		other.Key, other.SetOn = c.Key, c.SetOn
		return other == c
	})
}

func (l checklist) of(stage handoff.Stage) checklist {
	return slices.DeleteFunc(slices.Clone(l), func(c stagedCriterion) bool { return c.Stage != stage })
}

func (l checklist) without(others checklist) checklist {
	return slices.DeleteFunc(slices.Clone(l), others.has)
}

func (l checklist) equal(other checklist) bool {
	return len(l.without(other)) == 0 && len(other.without(l)) == 0
}

// originalCriteria returns what a ticket was posted to meet: the criteria that
// its creator set, and all that the tickets before it in its chain left unmet.
// So neither a revision nor a handoff lets a solver choose an easier test.
func (s originals) originalCriteria(t *ticket) (checklist, error) {
	lineage, err := chains(s).lineage(t)
	if err != nil {
		return nil, err
	}
	var owed checklist
	var taskBegun, taskOffered bool                     // by a ticket before this link
	for _, link := range append(lineage[:t.Depth], t) { // t may hold changes that are not yet saved
		p, err := packageStore(s).load(link, link.OriginalVersion)
		if err != nil {
			return nil, err
		}
		own := checklistOf(p)
		if link.CriteriaReset {
			owed, taskOffered = nil, false
		}
		endsWithBlocker := link.Mode == handoff.BlockerOnly
		if taskBegun || taskOffered && endsWithBlocker {
			owed.restage(own, link.Mode)
		}
		for _, c := range own.without(owed) {
			c.SetOn = ref(link.Number)
			owed = append(owed, c)
		}
		taskOffered = taskOffered || !endsWithBlocker
		if link != t && link.Stage == handoff.Task {
			owed, taskBegun = owed.of(handoff.Task), true
		}
	}
	return owed, nil
}

// restage lets a child ticket have an unfinished task's criteria as its blocker's.
// A child that ends with its blocker must have them there.
func (l checklist) restage(child checklist, mode handoff.Mode) {
	for i, c := range l {
		c.Stage = handoff.Blocker
		if mode == handoff.BlockerOnly || child.has(c) {
			l[i] = c
		}
	}
}

// replacedCriteria returns the original criteria if a stage that the ticket can
// reach now has others, and else nil.
func (s originals) replacedCriteria(t *ticket, current criteria) (checklist, error) {
	if t.Depth == 0 && t.OriginalVersion == t.PackageVersion {
		return nil, nil
	}
	original, err := s.originalCriteria(t)
	if err != nil {
		return nil, err
	}
	if original.changedIn(current, handoff.Blocker) ||
		t.Mode != handoff.BlockerOnly && original.changedIn(current, handoff.Task) {
		return original, nil
	}
	return nil, nil
}

// stageChanged reports whether the current stage's criteria are not the original ones.
func (s originals) stageChanged(t *ticket, current criteria) (bool, error) {
	original, err := s.replacedCriteria(t, current)
	return original != nil && original.changedIn(current, t.Stage), err
}

// changedIn reports whether a stage's criteria are no longer those of l.
func (l checklist) changedIn(current criteria, stage handoff.Stage) bool {
	return !l.of(stage).equal(current.of(stage).checklist())
}

// noteCriteriaChange makes the latest package the original if its author has that say.
func (t *ticket) noteCriteriaChange(author string) {
	switch {
	case author == t.firstCreator():
		t.OriginalVersion, t.CriteriaReset = t.PackageVersion, true
	case author == t.Creator.ID && !t.CriteriaReset:
		t.OriginalVersion = t.PackageVersion
	}
}
