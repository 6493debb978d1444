package steerd

import (
	"cmp"
	"strings"
)

// remove deletes one record and nothing else, so it refuses while others refer
// to it. It runs inside [write].
func (r *resource[T, F]) remove(s *session, id string) (*T, error) {
	row, err := r.get(s, id)
	if err != nil {
		return nil, err
	}
	if err := r.checkUnused(s, id); err != nil {
		return nil, err
	}
	if err := s.from(r.tableFor(row)).Delete(row).Error; err != nil {
		return nil, err
	}
	return row, r.propagate(s, row, nil)
}

// checkUnused refuses a record that others refer to, and names those of their
// types that the caller may read.
func (k *kind) checkUnused(s *session, id string) error {
	used, readable := false, []string{}
	for _, resource := range catalog {
		other := resource.describe()
		found, err := other.refersTo(s, k.name, id)
		if err != nil {
			return err
		}
		used = used || found
		if found && other.readableBy(s) {
			readable = append(readable, other.plural)
		}
	}
	if !used {
		return nil
	}
	const message = "This %s was not deleted, because %s refer to it. Delete those, or point them elsewhere, first."
	users := cmp.Or(strings.Join(readable, " and "), "other records")
	return badRequest.Errorf(message, words(k.name), words(users)).With("referencedBy", readable)
}

// refersTo reports whether any record of this kind refers to the one given.
func (k *kind) refersTo(s *session, typeName, id string) (bool, error) {
	for _, f := range k.fields {
		if f.ref != typeName && f.refBy == "" {
			continue
		}
		for _, table := range k.tables() {
			if found, err := exists(s.from(table).Where(f.column+" = ?", id)); found || err != nil {
				return found, err
			}
		}
	}
	return false, nil
}
