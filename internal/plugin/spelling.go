package plugin

import (
	"strings"
	"unicode"
)

// steps writes a key as the most lenient backend reads it: in one letter case,
// without _ - or spaces, and with dots between the parts of a[b] and a.b.
func steps(key string) string {
	return strings.Trim(strings.Map(func(r rune) rune {
		switch {
		case r == '[':
			return '.'
		case r == ']' || r == '_' || r == '-' || unicode.IsSpace(r) || unicode.IsControl(r):
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, key), ".")
}

// SameName reports whether some backend takes two keys for one, as with org_id and OrgID.
func SameName(key, name string) bool {
	return strings.ReplaceAll(steps(key), ".", "") == strings.ReplaceAll(steps(name), ".", "")
}

// Spells reports whether sending key could set name, a part of it, or the object that holds it.
func Spells(key, name string) bool {
	mine, theirs := steps(key)+".", steps(name)+"."
	return strings.HasPrefix(mine, theirs) || strings.HasPrefix(theirs, mine) || SameName(key, name)
}
