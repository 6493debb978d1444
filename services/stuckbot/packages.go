package stuckbot

import (
	"cmp"
	"encoding/json"
	"strconv"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// packageVersion is one version of a ticket's package. Earlier ones are kept.
type packageVersion struct {
	TicketID string
	Version  int
	Body     object
}

func (packageVersion) TableName() string { return "packages" }

func readPackage(s *session, t *ticket, version int, into *object) error {
	return s.of(t).Model(&packageVersion{}).Where("version = ?", version).Select("body").Row().Scan(into)
}

func loadPackage(s *session, t *ticket, version int) (*handoff.Package, error) {
	var stored object
	if err := readPackage(s, t, version, &stored); err != nil {
		return nil, err
	}
	p := new(handoff.Package)
	return p, json.Unmarshal([]byte(stored), p)
}

// vet checks a package and fills its keys. It may name the attachments of a
// ticket's chain, and none if there is no ticket yet.
func (s *session) vet(p *handoff.Package, chain *ticket) error {
	if err := encode(p).within(handoff.MaxBytes, "A package"); err != nil {
		return err
	}
	if err := p.Normalize(); err != nil {
		return chassis.Invalidf("package", "%v", err)
	}
	ids := optional(p.Context).AttachmentIDs
	if len(ids) == 0 {
		return nil
	}
	const path = "package.context.attachment_ids"
	if chain == nil {
		return chassis.Invalidf(path, "a new ticket has no attachments; create it, upload to it, then update its package")
	}
	return s.checkInherited(path, ids, chain)
}

// adopt makes p the ticket's next package. Criteria keep their progress by key.
func (s *session) adopt(t *ticket, p *handoff.Package, before criteria) error {
	p.Urgency = cmp.Or(p.Urgency, t.Urgency)
	t.Title, t.Mode, t.Urgency = p.Title, p.Mode, p.Urgency
	t.Labels, t.Skills = set{}.with(p.Labels...), set{}.with(p.RequiredSkills...)
	t.PackageVersion++
	body := encode(p)
	if err := countOnTicket(s, t, len(body)); err != nil {
		return err
	}
	if err := s.db.Create(&packageVersion{t.ID, t.PackageVersion, body}).Error; err != nil {
		return err
	}
	var after criteria
	for stage, spec := range p.Criteria() {
		c := &criterion{ID: newID(), TicketID: t.ID, Position: len(after), Stage: stage, Spec: *spec, Status: pending}
		if old := before.named(spec.Key); old != nil {
			c.ID, c.EvidenceCount = old.ID, old.EvidenceCount
			if old.Spec == *spec {
				c.Status = old.Status
			}
		}
		after = append(after, c)
	}
	after.tally(t)
	if err := s.of(t).Delete(&criterion{}).Error; err != nil {
		return err
	}
	return s.db.Create(&after).Error
}

type revisionInput struct {
	Package handoff.Package `json:"package" doc:"The whole package, not only the changes. Keep each criterion's key"`
}

func (s *session) updatePackage(in *on[revisionInput]) (*chassis.Reply[Envelope], error) {
	t, err := s.begin(in.TicketID, lifecycle.Revise)
	if err != nil {
		return nil, err
	}
	p := &in.Body.Package
	if err := s.vet(p, t); err != nil {
		return nil, err
	}
	before, err := s.criteria(t)
	if err != nil {
		return nil, err
	}
	bySolver := !t.belongsTo(s.agent)
	if err := checkRevision(t, before, p, bySolver); err != nil {
		return nil, err
	}
	replaced, err := replacedCriteria(s, t, before)
	if err != nil {
		return nil, err
	}
	// A creator that sends back a solver's criteria, with some other change, has not made them its own.
	setsCriteria := !checklistOf(p).equal(before.checklist()) || p.Mode != t.Mode && replaced == nil
	if err := s.adopt(t, p, before); err != nil {
		return nil, err
	}
	if setsCriteria {
		t.noteCriteriaChange(s.agent)
	}
	t.SolverRevised, t.PackageIncomplete = t.SolverRevised || bySolver, false
	return s.finish(t, lifecycle.Revise, "", facts{"package_version": strconv.Itoa(t.PackageVersion)})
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
			return conflict("criterion_has_evidence", "Criterion %s has evidence, so it must stay, in its stage and with its method.", old.Spec.Key)
		case bySolver && old.Spec.Method == handoff.Manual && (!kept || now.Spec != old.Spec):
			return conflict("criteria_locked", "Criterion %s is for a person to check, so a solver cannot drop or change it.", old.Spec.Key)
		}
	}
	return nil
}
