package steerd

import (
	"cmp"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

const (
	defaultPage = 25
	maxPage     = 50
)

// Paging is embedded in the input of every list. It stays out of the JSON that
// ties a cursor to its filters.
type Paging struct {
	Limit  int    `query:"limit" json:"-" minimum:"1" doc:"Default 25, max 50."`
	Cursor string `query:"cursor" json:"-" doc:"A nextCursor."`
}

type noFilter struct{ Paging }

type paged interface{ paging() Paging }

func (p Paging) paging() Paging { return p }
func (p Paging) size() int      { return min(cmp.Or(p.Limit, defaultPage), maxPage) }

// rows is how many to read: one more than a page shows whether another follows.
func (p Paging) rows() int { return p.size() + 1 }

type page[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"nextCursor" doc:"Null on the last page."`
}

// list returns records newest first.
func (r *resource[T, F]) list(s *session, in *F) (*page[*T], error) {
	paging := (*in).paging()
	keyset := chassis.NewKeyset[string](s.team, r.plural, in)
	after, err := keyset.After(paging.Cursor)
	if err != nil {
		return nil, err
	}
	query := s.from(r.plural).Order("id DESC").Limit(paging.rows())
	if after != nil {
		query = query.Where("id < ?", *after)
	}
	query, err = r.filter(s, in, query)
	if err != nil {
		return nil, err
	}
	var rows []*T
	if err := query.Find(&rows).Error; err != nil {
		return nil, err
	}
	items, next := chassis.Page(keyset, rows, paging.size(), func(row *T) string { return recordOf(row).ID })
	return &page[*T]{Items: items, NextCursor: next}, r.addNames(s, items...)
}
