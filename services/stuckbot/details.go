package stuckbot

import (
	"errors"

	"github.com/maypok86/otter/v2"
	"gorm.io/gorm"
)

const (
	// A ticket shows the latest of its records, up to a count and a size for each
	// list, so that nobody can make it too large to read.
	shownRecords  = 50
	shownEvidence = 100
	shownBytes    = 1 << 20

	detailsCacheBytes = 32 << 20
)

// detailsCache loads the part of a ticket's view that is the same for every caller.
type detailsCache component

// Records are what has been added to a ticket, each list oldest first.
type Records struct {
	Criteria      []criterionStatus `json:"criteria"`
	Evidence      []proof           `json:"evidence"`
	Updates       []note            `json:"updates"`
	UpdatesTotal  int64             `json:"updates_total"`
	Comments      []note            `json:"comments"`
	CommentsTotal int64             `json:"comments_total"`
	Verifications []verification    `json:"verifications"`
	Attachments   []attachment      `json:"attachments"`
}

// ticketDetails is the part of a ticket's view that is the same for every caller.
type ticketDetails struct {
	Records
	pkg      object
	texts    []criterionText
	original checklist // if the criteria are no longer those
}

// revision names one version of a ticket's details, so a cached copy is right on every replica.
type revision struct {
	ticketID string
	number   int64
}

func newDetailsCache() *otter.Cache[revision, *ticketDetails] {
	return otter.Must(&otter.Options[revision, *ticketDetails]{
		MaximumWeight: detailsCacheBytes,
		Weigher: func(_ revision, d *ticketDetails) uint32 {
			return uint32(2*len(d.pkg) + len(encode(d.Records)) + len(encode(d.original)))
		},
	})
}

// get spares those who poll a ticket its many queries until it changes.
func (s detailsCache) get(t *ticket) (*ticketDetails, error) {
	key := revision{t.ID, t.Revision}
	if d, ok := s.details.GetIfPresent(key); ok {
		return d, nil
	}
	d, err := s.load(t)
	if err == nil && !s.writing { // a write may yet be undone, and its revision used again
		s.details.Set(key, d)
	}
	return d, err
}

func (s detailsCache) load(t *ticket) (*ticketDetails, error) {
	criteria, err := criteriaStore(s).load(t)
	if err != nil {
		return nil, err
	}
	d := &ticketDetails{}
	if d.original, err = originals(s).replacedCriteria(t, criteria); err != nil {
		return nil, err
	}
	for _, c := range criteria {
		d.Criteria, d.texts = append(d.Criteria, c.status()), append(d.texts, c.text())
	}
	notes := func(kind string) *gorm.DB { return s.ticketRows(t).Model(&note{}).Where("kind = ?", kind) }
	err = errors.Join(
		packageStore(s).readJSON(t, t.PackageVersion, &d.pkg),
		latest(&d.Evidence, s.ticketRows(t), shownEvidence),
		latest(&d.Updates, notes(kindUpdate), shownRecords),
		latest(&d.Comments, notes(kindComment), shownRecords),
		latest(&d.Verifications, s.ticketRows(t), shownRecords),
		latest(&d.Attachments, s.ticketRows(t), maxAttachments),
	)
	if len(d.Updates) > 0 {
		err = errors.Join(err, notes(kindUpdate).Count(&d.UpdatesTotal).Error)
	}
	if len(d.Comments) > 0 {
		err = errors.Join(err, notes(kindComment).Count(&d.CommentsTotal).Error)
	}
	return d, err
}
