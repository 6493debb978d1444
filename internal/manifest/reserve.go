package manifest

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

func (a *argument) guarded() bool { return a.hidden || a.Preset != "" }

func sameName(a, b string) bool { return plugin.Spell(a).Same(plugin.Spell(b)) }

// streams reports whether an upload's body has a field that could set name.
func (d *draft) streams(name string) bool {
	return slices.ContainsFunc(d.Streamed, func(field string) bool { return plugin.Spell(field).Overlaps(plugin.Spell(name)) })
}

// reserve makes sure that a caller has no other way to set what is hidden, fixed or bound.
func reserve(d *draft, _ operationEntry, at yamlfile.Place) error {
	for _, a := range d.arguments {
		if !a.guarded() || a.In == plugin.InBody {
			continue
		}
		d.Reserved = append(d.Reserved, a.Wire)
		if !a.listed {
			continue
		}
		if d.Upload && (a.bound != "" && a.In == plugin.InQuery || d.streams(a.Wire)) {
			return at.Errorf("its upload passes unread, and could set %s in spite of the plugin", a.Wire)
		}
		for _, other := range d.arguments {
			if !other.guarded() && !other.listed && other.In != plugin.InBody && sameName(other.Wire, a.Wire) {
				return a.at.Errorf(`%s could set it too; hide, fix or bind that as well or, `+
					`if it means something else, list it as "%[1]s: {}"`, other.Name)
			}
		}
	}
	return nil
}

// reserveShared holds the plugin's own hidden, fixed and bound names in every
// operation, also in one that has no such argument but a body that could carry it.
func (b *builder) reserveShared(d *draft, entry operationEntry, at yamlfile.Place) error {
	for _, name := range tree.SortedKeys(b.Arguments) {
		if !b.Arguments[name].guards() {
			continue
		}
		wire := cmp.Or(b.Arguments[name].From, name)
		if !slices.Contains(d.Reserved, wire) {
			d.Reserved = append(d.Reserved, wire)
		}
		for _, a := range d.arguments {
			if _, listed := entry.Arguments[a.Name]; listed || a.guarded() || a.In != plugin.InField && a.In != plugin.InBody {
				continue
			}
			if path := a.nested(wire); path != "" {
				return at.Errorf(`%s takes %s, where the entry for %s cannot reach; hide or fix %s or, `+
					`if callers may choose that field, list it under the operation's arguments as "%[4]s: {}"`,
					d.Name, path, name, a.Name)
			}
		}
	}
	return nil
}

// nested returns the path of a field of this name inside the argument, or "".
func (a *argument) nested(name string) (found string) {
	eachField(a.Schema, []string{a.Name}, func(path []string, field object) {
		if found == "" && field[schema.Omitted] != true && sameName(path[len(path)-1], name) {
			found = strings.Join(path, ".")
		}
	})
	return found
}

// free settles where a caller may use a reserved name for a nested field: where
// the argument's entry says so or, if it is empty, where the document has the field.
func free(d *draft, entry operationEntry, at yamlfile.Place) error {
	for _, a := range d.arguments {
		own, listed := entry.Arguments[a.Name]
		for _, name := range own.Free {
			if !slices.ContainsFunc(d.Reserved, func(reserved string) bool { return sameName(reserved, name) }) {
				return at.At("arguments", a.Name, "free").Errorf("%q is not hidden, fixed or bound here; those are %v", name, d.Reserved)
			}
		}
		for _, name := range d.Reserved {
			path := a.nested(name)
			if plugin.Spell(a.Wire).Contains(plugin.Spell(name)) {
				path = a.Wire
			}
			switch {
			case path == "" || a.guarded() || slices.ContainsFunc(a.Free, func(free string) bool { return sameName(free, name) }):
			case listed && reflect.ValueOf(own).IsZero():
				a.Free = append(a.Free, name)
			default:
				const note = `a call that sets %s is refused, since %s is hidden, ` +
					`fixed or bound; if it means something else there, give %s "free: [%[2]s]"`
				d.Notes = append(d.Notes, fmt.Sprintf(note, path, name, a.Name))
			}
		}
	}
	return nil
}
