package steerd

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

const maxPage = 50

// Paging is embedded in the input of every list. It stays out of the JSON that
// ties a cursor to its filters.
type Paging struct {
	Limit  int    `query:"limit" json:"-" default:"25" minimum:"1" doc:"Page size: 25 by default, at most 50."`
	Cursor string `query:"cursor" json:"-" doc:"The previous page's nextCursor. Repeat the other arguments."`
}

type noFilter struct{ Paging }

type paged interface{ paging() Paging }

func (p Paging) paging() Paging { return p }
func (p Paging) size() int      { return min(p.Limit, maxPage) }

type page[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"nextCursor" doc:"Null on the last page."`
}

// list returns records newest first. Each filter that is given must equal the
// column of its name, unless it is tagged narrow and so left to that hook.
func (r *resource[T, F]) list(s *session, in *F) (*page[*T], error) {
	paging := (*in).paging()
	keyset := chassis.NewKeyset[string](s.team, r.plural, in)
	after, err := keyset.After(paging.Cursor)
	if err != nil {
		return nil, err
	}
	query := s.from(r.plural).Order("id DESC").Limit(paging.size() + 1)
	if after != nil {
		query = query.Where("id < ?", *after)
	}
	for _, f := range r.filters {
		value := f.of(in)
		if choice, ok := value.(optionalBool); ok {
			value = choice.orNil()
		}
		if value == nil || value == "" || f.Tag.Get("narrow") != "" {
			continue
		}
		if f.ref != "" {
			if err := s.mustExist(f.name, f.ref, value.(string)); err != nil {
				return nil, err
			}
		}
		query = query.Where(f.column+" = ?", value)
	}
	if r.narrow != nil {
		if query, err = r.narrow(s, in, query); err != nil {
			return nil, err
		}
	}
	var rows []*T
	if err := query.Find(&rows).Error; err != nil {
		return nil, err
	}
	items, next := chassis.Page(keyset, rows, paging.size(), func(row *T) string { return recordOf(row).ID })
	return &page[*T]{Items: items, NextCursor: next}, r.addNames(s, items...)
}

// optionalBool is a query parameter that tells false from absent.
type optionalBool struct{ Value, Given bool }

func (optionalBool) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeBoolean} }
func (o *optionalBool) Receiver() reflect.Value        { return reflect.ValueOf(&o.Value).Elem() }
func (o *optionalBool) OnParamSet(given bool, _ any)   { o.Given = given }

func (o optionalBool) orNil() any {
	if !o.Given {
		return nil
	}
	return o.Value
}
