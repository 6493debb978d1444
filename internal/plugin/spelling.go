package plugin

import (
	"iter"
	"strings"
	"unicode"
)

// maxPart is the length of the longest name that is looked for within a longer key.
const maxPart = 128

// Spelling is a key as the most lenient backend reads it: in one letter case,
// without _ - or spaces, and with a[b] the same as a.b. It is the one definition
// of "the same key", for the plugin's reserved names and for rules alike.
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
	return Spelling{steps, strings.ReplaceAll(steps, ".", "")}
}

// Letters is what all spellings of one key share.
func (s Spelling) Letters() string { return s.letters }

// Same reports whether some backend takes the two for one, as with org_id and OrgID.
func (s Spelling) Same(other Spelling) bool { return s.letters == other.letters }

// Parts yields the [Spelling.Letters] of each name that the key could set: the
// whole of it, each of its steps, and each run of steps at its start or its end.
// So "order[account_id][0]" could set order and account_id.
func (s Spelling) Parts() iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield(s.letters) || len(s.steps) == len(s.letters) {
			return
		}
		start := 0
		for step := range strings.SplitSeq(s.steps, ".") {
			end := start + len(step)
			for _, part := range [...]string{step, s.letters[:end], s.letters[start:]} {
				if len(part) <= maxPart && !yield(part) {
					return
				}
			}
			start = end
		}
	}
}

// Sets reports whether the key could set the name, or something inside it.
func (s Spelling) Sets(name Spelling) bool {
	for part := range s.Parts() {
		if part == name.letters {
			return true
		}
	}
	return false
}

// Contains is [Spelling.Sets] for a key that is more than the name, as filter[account] is.
func (s Spelling) Contains(name Spelling) bool { return s.Sets(name) && !s.Same(name) }

// Overlaps is [Spelling.Sets], or that the key could replace the object that holds the name.
func (s Spelling) Overlaps(name Spelling) bool {
	return s.Sets(name) || strings.HasPrefix(name.steps, s.steps+".")
}

// Nests reports whether the key could set the name only below the top, as
// order[account] does account.
func (s Spelling) Nests(name Spelling) bool {
	first, _, _ := strings.Cut(s.steps, ".")
	return s.Sets(name) && !strings.HasPrefix(s.letters, name.letters) && !strings.HasPrefix(name.letters, first)
}

// Inside returns what is left of a name such as filter[account] within the key
// filter. It reports false if the name does not start with the key.
func (s Spelling) Inside(key Spelling) (Spelling, bool) {
	rest, ok := strings.CutPrefix(s.steps, key.steps+".")
	return Spelling{rest, strings.ReplaceAll(rest, ".", "")}, ok
}
