package stuckbot

import (
	"strconv"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// revisions lets a ticket's creator or holder replace its package.
type revisions component

type revisionInput struct {
	Package handoff.Package `json:"package" doc:"The whole package, not only the changes. Keep each criterion's key"`
}

func (s revisions) updatePackage(in *on[revisionInput]) (*chassis.Reply[Envelope], error) {
	t, err := moves(s).begin(in.TicketID, lifecycle.Revise)
	if err != nil {
		return nil, err
	}
	p := &in.Body.Package
	if err := packageStore(s).validate(p, t); err != nil {
		return nil, err
	}
	before, err := criteriaStore(s).load(t)
	if err != nil {
		return nil, err
	}
	bySolver := !t.belongsTo(s.agent)
	if err := checkRevision(t, before, p, bySolver); err != nil {
		return nil, err
	}
	replaced, err := originals(s).replacedCriteria(t, before)
	if err != nil {
		return nil, err
	}
	// A creator that sends back a solver's criteria, with some other change, has not made them its own.
	setsCriteria := !checklistOf(p).equal(before.checklist()) || p.Mode != t.Mode && replaced == nil
	if err := packageStore(s).addVersion(t, p, before); err != nil {
		return nil, err
	}
	if setsCriteria {
		t.noteCriteriaChange(s.agent)
	}
	t.SolverRevised, t.PackageIncomplete = t.SolverRevised || bySolver, false
	return views(s).moveAndView(t, lifecycle.Revise, "", facts{"package_version": strconv.Itoa(t.PackageVersion)})
}

func checkRevision(t *ticket, before criteria, p *handoff.Package, bySolver bool) error {
	if p.Mode != t.Mode && t.State != lifecycle.Open {
		return conflict("mode_locked", "The mode can change only while the ticket is open. Keep it %s.", t.Mode)
	}
	var after criteria
	for stage, spec := range p.Criteria() {
		after = append(after, &criterion{Stage: stage, Spec: *spec})
	}
	for _, stage := range []handoff.Stage{handoff.Blocker, handoff.Task} {
		settled := stage == handoff.Blocker && t.Stage == handoff.Task || stage == t.Stage && t.State.Pending()
		if settled && !before.of(stage).sameAs(after.of(stage)) {
			return conflict("criteria_locked", "The %s stage has been submitted, so its criteria cannot change.", stage)
		}
	}
	for _, old := range before {
		now := after.named(old.Spec.Key)
		kept := now != nil && now.Stage == old.Stage && now.Spec.Method == old.Spec.Method
		switch {
		case old.EvidenceCount > 0 && !kept:
			return conflict("criterion_has_evidence",
				"Criterion %s has evidence, so it must stay, in its stage and with its method.", old.Spec.Key)
		case bySolver && old.Spec.Method == handoff.Manual && (!kept || now.Spec != old.Spec):
			return conflict("criteria_locked", "Criterion %s is for a person to check, so a solver cannot drop or change it.", old.Spec.Key)
		}
	}
	return nil
}
