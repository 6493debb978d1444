package stuckbot

import (
	"cmp"
	"encoding/json"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
)

// packageStore validates and stores the versions of a ticket's package.
type packageStore component

// packageVersion is one version of a ticket's package. Earlier ones are kept.
type packageVersion struct {
	TicketID string
	Version  int
	Body     object
}

func (packageVersion) TableName() string { return "packages" }

func (s packageStore) readJSON(t *ticket, version int, into *object) error {
	return s.ticketRows(t).Model(&packageVersion{}).Where("version = ?", version).Select("body").Row().Scan(into)
}

func (s packageStore) load(t *ticket, version int) (*handoff.Package, error) {
	var stored object
	if err := s.readJSON(t, version, &stored); err != nil {
		return nil, err
	}
	p := new(handoff.Package)
	return p, json.Unmarshal([]byte(stored), p)
}

// validate checks a package and fills its keys. It may name the attachments of a
// ticket's chain, and none if there is no ticket yet.
func (s packageStore) validate(p *handoff.Package, chain *ticket) error {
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
	return attachments(s).checkInherited(path, ids, chain)
}

// addVersion makes p the ticket's next package. Criteria keep their progress by key.
func (s packageStore) addVersion(t *ticket, p *handoff.Package, before criteria) error {
	p.Urgency = cmp.Or(p.Urgency, t.Urgency)
	t.Title, t.Mode, t.Urgency = p.Title, p.Mode, p.Urgency
	t.Labels, t.Skills = set{}.with(p.Labels...), set{}.with(p.RequiredSkills...)
	t.PackageVersion++
	body := encode(p)
	if err := quotas(s).countOnTicket(t, len(body)); err != nil {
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
	if err := s.ticketRows(t).Delete(&criterion{}).Error; err != nil {
		return err
	}
	return s.db.Create(&after).Error
}
