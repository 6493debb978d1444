package plugin

import (
	"cmp"
	"slices"
	"strings"
)

// Template is a path with "{name}" blanks, in segments. Each segment is
// alternating text and names, and starts and ends with text, which may be empty.
type Template [][]string

// ParseTemplate reads a path that starts with a slash.
func ParseTemplate(path string) Template {
	var template Template
	for segment := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		var parts []string
		for {
			text, rest, _ := strings.Cut(segment, "{")
			name, after, closed := strings.Cut(rest, "}")
			if !closed {
				break
			}
			parts, segment = append(parts, text, name), after
		}
		template = append(template, append(parts, segment))
	}
	return template
}

// Match reports whether decoded segments fit the template, in any letter case.
// If found is not nil, it gets each blank's value.
func (t Template) Match(segments []string, found func(name, value string)) bool {
	return slices.EqualFunc(t, segments, func(parts []string, segment string) bool { return matchSegment(parts, segment, found) })
}

func matchSegment(parts []string, segment string, found func(name, value string)) bool {
	first, last := parts[0], parts[len(parts)-1]
	if len(parts) == 1 {
		return strings.EqualFold(segment, first)
	}
	end := len(segment) - len(last)
	if end <= len(first) || !strings.EqualFold(segment[:len(first)], first) || !strings.EqualFold(segment[end:], last) {
		return false
	}
	rest := segment[len(first):end]
	for i := 1; i < len(parts); i += 2 {
		value, ok := rest, true
		if i+2 < len(parts) {
			value, rest, ok = strings.Cut(rest, parts[i+1])
		}
		if !ok {
			return false
		}
		if found != nil {
			found(parts[i], value)
		}
	}
	return true
}

// Compare orders templates as routers try them: from the left, plain text
// before a blank with text, before a bare blank.
func (t Template) Compare(other Template) int {
	vagueness := func(parts []string) int {
		switch {
		case len(parts) == 1:
			return 0
		case len(parts) > 3 || parts[0]+parts[2] != "":
			return 1
		}
		return 2
	}
	return slices.CompareFunc(t, other, func(a, b []string) int { return cmp.Compare(vagueness(a), vagueness(b)) })
}

// ConflictsWith reports whether some values in other's blanks could make a router
// pick t: "me" in /users/{id} or, where %2F is decoded first, "7/keys".
func (t Template) ConflictsWith(other Template) bool {
	blank := slices.IndexFunc(other, func(parts []string) bool { return len(parts) > 1 })
	if blank < 0 || len(t) < len(other) || len(t) == len(other) && t.Compare(other) >= 0 {
		return false
	}
	return slices.EqualFunc(t[:blank], other[:blank], func(mine, theirs []string) bool { return matchSegment(mine, theirs[0], nil) })
}
