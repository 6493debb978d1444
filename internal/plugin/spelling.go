package plugin

import (
	"strings"
	"unicode"
)

// Spelling is a key as the most lenient backend reads it: in one letter case,
// without _ - or spaces, and with a[b] the same as a.b.
type Spelling struct{ steps, letters string }

// Spell reads a key.
func Spell(key string) Spelling {
	steps := strings.Trim(strings.Map(func(r rune) rune {
		switch {
		case r == '[':
			return '.'
		case r == ']' || r == '_' || r == '-' || unicode.IsSpace(r) || unicode.IsControl(r):
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, key), ".")
	return Spelling{steps + ".", strings.ReplaceAll(steps, ".", "")}
}

// Same reports whether some backend takes the two for one, as with org_id and OrgID.
func (s Spelling) Same(other Spelling) bool { return s.letters == other.letters }

// Overlaps reports whether sending one could set the other, a part of it, or the object that holds it.
func (s Spelling) Overlaps(other Spelling) bool {
	return s.Same(other) || strings.HasPrefix(s.steps, other.steps) || strings.HasPrefix(other.steps, s.steps)
}
