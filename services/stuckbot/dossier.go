package stuckbot

import (
	"errors"
	"slices"

	"github.com/maypok86/otter/v2"
	"gorm.io/gorm"
)

const (
	// A ticket shows the latest of its records, up to a count and a size for each
	// list, so that nobody can make it too large to read.
	shownRecords  = 50
	shownEvidence = 100
	shownBytes    = 1 << 20

	dossierCacheBytes = 32 << 20
)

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

// dossier is the part of a ticket's view that is the same for every caller.
type dossier struct {
	Records
	pkg      object
	texts    []criterionText
	original checklist // if the criteria are no longer those
}

// revision names a dossier for good, so a cached one is right on every replica.
type revision struct {
	ticketID string
	number   int64
}

func newDossierCache() *otter.Cache[revision, *dossier] {
	return otter.Must(&otter.Options[revision, *dossier]{
		MaximumWeight: dossierCacheBytes,
		Weigher: func(_ revision, d *dossier) uint32 {
			return uint32(2*len(d.pkg) + len(encode(d.Records)) + len(encode(d.original)))
		},
	})
}

// dossier spares those who poll a ticket its many queries until it changes.
func (s *session) dossier(t *ticket) (*dossier, error) {
	key := revision{t.ID, t.Revision}
	if d, ok := s.dossiers.GetIfPresent(key); ok {
		return d, nil
	}
	d, err := s.loadDossier(t)
	if err == nil && !s.writing { // a write may yet be undone, and its revision used again
		s.dossiers.Set(key, d)
	}
	return d, err
}

func (s *session) loadDossier(t *ticket) (*dossier, error) {
	criteria, err := s.criteria(t)
	if err != nil {
		return nil, err
	}
	d := &dossier{}
	if d.original, err = replacedCriteria(s, t, criteria); err != nil {
		return nil, err
	}
	for _, c := range criteria {
		d.Criteria, d.texts = append(d.Criteria, c.status()), append(d.texts, c.text())
	}
	notes := func(kind string) *gorm.DB { return s.of(t).Model(&note{}).Where("kind = ?", kind) }
	err = errors.Join(
		readPackage(s, t, t.PackageVersion, &d.pkg),
		latest(&d.Evidence, s.of(t), shownEvidence),
		latest(&d.Updates, notes(kindUpdate), shownRecords),
		latest(&d.Comments, notes(kindComment), shownRecords),
		latest(&d.Verifications, s.of(t), shownRecords),
		latest(&d.Attachments, s.of(t), maxAttachments),
	)
	if len(d.Updates) > 0 {
		err = errors.Join(err, notes(kindUpdate).Count(&d.UpdatesTotal).Error)
	}
	if len(d.Comments) > 0 {
		err = errors.Join(err, notes(kindComment).Count(&d.CommentsTotal).Error)
	}
	return d, err
}

// of selects a ticket's rows.
func (s *session) of(t *ticket) *gorm.DB { return s.db.Where("ticket_id = ?", t.ID) }

func latest[T any](into *[]T, query *gorm.DB, count int) error {
	rows, err := all[T](query.Order("seq DESC").Limit(count))
	size := 0
	for i, row := range rows {
		size += len(encode(row))
		if size > shownBytes {
			rows = slices.Clone(rows[:i])
			break
		}
	}
	slices.Reverse(rows)
	*into = rows
	return err
}
