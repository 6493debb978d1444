package schema

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/tree"
)

// maxDescription is as much of a description as clients show to a model.
const maxDescription = 2000

var markup = regexp.MustCompile(`</?(a|b|i|p|br|em|ul|ol|li|code|div|span|strong|pre|img)(\s[^<>]*)?/?>`)

// Prose returns a document's text without HTML, and no longer than a model is shown.
func Prose(value any) string {
	text := tree.Word(value)
	text = text[:min(len(text), 4*maxDescription)]
	if strings.Contains(text, "<") && markup.MatchString(text) {
		text = html.UnescapeString(markup.ReplaceAllStringFunc(text, func(tag string) string {
			if strings.HasPrefix(tag, "<br") || tag == "</p>" || tag == "</li>" {
				return " "
			}
			return ""
		}))
	}
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if len(text) > maxDescription {
		text = text[:maxDescription-len("…")] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// Sentences joins texts, and ends each but the last with a full stop.
func Sentences(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	if !strings.ContainsAny(first[len(first)-1:], ".!?:") {
		first += "."
	}
	return first + " " + second
}

// formatsInWords are the formats that a model must know of to write a value.
var formatsInWords = map[string]string{"date": "YYYY-MM-DD", "date-time": "RFC 3339", "unix-time": "Unix time", "byte": "Base64"}

// SpellOut repeats an argument's format, bounds and default in its description,
// unless that has them: some clients hide those keywords from the model.
func SpellOut(s object) {
	description := tree.As[string](s["description"])
	var facts []string
	add := func(format, value string) {
		if value != "" && !strings.Contains(strings.ToLower(description), strings.ToLower(value)) {
			facts = append(facts, fmt.Sprintf(format, value))
		}
	}
	add("%s", formatsInWords[tree.As[string](s["format"])])
	for _, bound := range [][2]string{
		{"minimum", "at least %s"},
		{"exclusiveMinimum", "over %s"},
		{"maximum", "at most %s"},
		{"exclusiveMaximum", "under %s"},
		{"maxItems", "at most %s items"},
	} {
		// A minimum of 0 or 1 goes without saying.
		if limit := tree.Word(s[bound[0]]); len(limit) < 10 && (bound[0] != "minimum" || limit != "0" && limit != "1") {
			add(bound[1], limit)
		}
	}
	if s["default"] != nil {
		add("default %s", Text(s["default"]))
	}
	if len(facts) > 0 {
		text := strings.Join(facts, ", ")
		s["description"] = Sentences(description, strings.ToUpper(text[:1])+text[1:]+".")
	}
}
