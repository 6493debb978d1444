package realm

import (
	"cmp"
	"slices"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

// register matches wanted rows to stored ones. A row has a unique name (a slug
// or an email), which may change, and perhaps a unique external id, which does not.
type register[Row any] struct {
	what         string
	rows         []Row
	keys         func(Row) (name string, externalID *string)
	byName, byID map[string]int
	claimed      map[int]bool
	// names and ids hold the source of each that is wanted.
	names, ids map[string]string
}

func newRegister[Row any](rows []Row, what string, keys func(Row) (string, *string)) *register[Row] {
	r := &register[Row]{
		what: what, rows: rows, keys: keys, claimed: map[int]bool{},
		byName: map[string]int{}, byID: map[string]int{}, names: map[string]string{}, ids: map[string]string{},
	}
	for i, row := range rows {
		name, id := keys(row)
		r.byName[name] = i
		if id != nil {
			r.byID[*id] = i
		}
	}
	return r
}

// claim returns the stored row that a wanted one is, or nil for a new one. With
// adopt, a row that has no external id yet is found by its name and gets one.
func (r *register[Row]) claim(name string, externalID *string, adopt bool, source string) (*Row, error) {
	id := text(optional(text(externalID)))
	earlier, twice := r.names[name]
	if !twice && id != "" {
		earlier, twice = r.ids[id]
	}
	if twice {
		return nil, from(source, fault.New(fault.InvalidRequest,
			"the %s %.80s, or its external id, is already at %s", r.what, name, cmp.Or(earlier, "an earlier place")))
	}
	r.names[name], r.ids[id] = source, source
	i, found := r.byID[id]
	if !found {
		i, found = r.byName[name]
		if found && id != "" {
			_, held := r.keys(r.rows[i])
			found = adopt && held == nil
			if held == nil && !adopt {
				return nil, r.conflict(name)
			}
		}
	}
	if !found || r.claimed[i] {
		return nil, nil
	}
	r.claimed[i] = true
	return &r.rows[i], nil
}

// unclaimed sorts the rows that nothing claimed into those that leave and those
// that stay. One whose name is wanted under another external id is a conflict,
// not a replacement: the id may only have been mangled.
func (r *register[Row]) unclaimed(leaves func(Row) bool) (gone, staying []Row, _ error) {
	for i, row := range r.rows {
		name, _ := r.keys(row)
		switch _, wanted := r.names[name]; {
		case r.claimed[i]:
		case wanted:
			return nil, nil, r.conflict(name)
		case leaves(row):
			gone = append(gone, row)
		default:
			staying = append(staying, row)
		}
	}
	return gone, staying, nil
}

func (r *register[Row]) conflict(name string) error {
	return from(r.names[name], fault.New(fault.Conflict,
		"%s is already the name of a %s with another external id, or with none; "+
			"remove that one or, if they are the same, give it this id first", name, r.what))
}

// idsFirst puts the wanted rows that have an external id first, so that a name
// which one of them gives up is free for a newcomer.
func idsFirst[Spec any](specs []Spec, externalID func(Spec) *string) []Spec {
	rank := func(spec Spec) int { return -min(len(text(externalID(spec))), 1) }
	return slices.SortedStableFunc(slices.Values(specs), func(a, b Spec) int { return cmp.Compare(rank(a), rank(b)) })
}
