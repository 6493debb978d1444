package httpapi

import (
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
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
		return plugin.MustNotSet(g.from.Name, key)
	}
	for _, name := range g.reserved {
		if g.from.Frees(name) && spelling.Nests(name) {
			continue
		}
		if spelling.Overlaps(name) {
			return plugin.MustNotSet(g.from.Name, key)
		}
	}
	return nil
}

func (g *keyGuard) prepare() {
	g.ready, g.reserved = true, g.operation.ReservedSpellings()
	for i := range g.operation.Parameters {
		other := &g.operation.Parameters[i]
		if other.Name != g.from.Name && (other.In == g.from.In || other.In == plugin.InField && g.from.In == plugin.InBody) {
			g.beside = append(g.beside, plugin.Spell(other.Wire))
		}
	}
}
