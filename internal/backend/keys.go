package backend

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// keyGuard watches the keys that a caller chooses inside one argument. It
// refuses one that the backend could take for another argument: one that the
// caller may not set, or one that is validated under its own name.
type keyGuard struct {
	operation *plugin.Operation
	from      *plugin.Parameter

	ready bool
	// reserved names hold everywhere, since many backends read the query and the body as one.
	reserved, beside []plugin.Spelling
}

// check is for a key that the backend gets beside the operation's other arguments.
func (g *keyGuard) check(key string) error {
	if g.from.Preset != "" {
		return nil
	}
	if !g.ready {
		g.prepare()
	}
	spelling := plugin.Spell(key)
	if strings.EqualFold(key, "_method") || slices.ContainsFunc(g.beside, spelling.Same) {
		return mustNotSet(g.from.Name, key)
	}
	for _, name := range g.reserved {
		if g.isFree(name) && spelling.Nests(name) {
			continue
		}
		if spelling.Overlaps(name) {
			return mustNotSet(g.from.Name, key)
		}
	}
	return nil
}

func (g *keyGuard) isFree(name plugin.Spelling) bool {
	return slices.ContainsFunc(g.from.Free, func(free string) bool { return plugin.Spell(free).Same(name) })
}

func (g *keyGuard) prepare() {
	g.ready = true
	for _, name := range g.operation.Reserved {
		g.reserved = append(g.reserved, plugin.Spell(name))
	}
	for i := range g.operation.Parameters {
		other := &g.operation.Parameters[i]
		if other.Name != g.from.Name && (other.In == g.from.In || other.In == plugin.InField && g.from.In == plugin.InBody) {
			g.beside = append(g.beside, plugin.Spell(other.Wire))
		}
	}
}

// checkNested refuses a reserved name at any depth of an argument, unless the plugin frees it there.
func checkNested(operation *plugin.Operation, from *plugin.Parameter, value any) error {
	if len(operation.Reserved) == 0 || from.Preset != "" {
		return nil
	}
	guard := keyGuard{operation: operation, from: from}
	guard.prepare()
	held := slices.DeleteFunc(guard.reserved, guard.isFree)
	own := plugin.Spell(from.Wire)
	if slices.ContainsFunc(held, own.Contains) {
		return mustNotSet(from.Name, from.Wire)
	}
	if key, found := findKey(value, held, within(held, own)); found {
		return mustNotSet(from.Name, key)
	}
	return nil
}

// findKey returns a key within value that could set one of the names. Begun are
// the ends of those names, such as filter[account], whose starts lead to value.
func findKey(value any, names, begun []plugin.Spelling) (key string, found bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if key, found := findKey(item, names, begun); found {
				return key, true
			}
		}
	case map[string]any:
		for key, field := range value {
			spelling := plugin.Spell(key)
			if slices.ContainsFunc(names, spelling.Sets) || slices.ContainsFunc(begun, spelling.Sets) {
				return key, true
			}
			if key, found := findKey(field, names, append(within(names, spelling), within(begun, spelling)...)); found {
				return key, true
			}
		}
	}
	return "", false
}

// within returns what is left of the names that start with the key.
func within(names []plugin.Spelling, key plugin.Spelling) (rests []plugin.Spelling) {
	for _, name := range names {
		if rest, ok := name.Inside(key); ok {
			rests = append(rests, rest)
		}
	}
	return rests
}

func mustNotSet(argument, key string) error {
	return schema.Invalid(schema.Problem{Path: argument, Message: fmt.Sprintf("must not set %.80q", key)})
}
