package web

import (
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var functions = template.FuncMap{
	"asset":    assetURL,
	"sentence": sentence,
	"has":      slices.Contains[[]string],
	"join":     strings.Join,
	"number":   func(n int64) string { return message.NewPrinter(language.English).Sprint(n) },
	"relative": relative,
	"moment":   func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04:05") },
	"initial":  func(name string) string { return strings.ToUpper(fmt.Sprintf("%.1s", name)) },
}

// sentence makes one of a message that was worded for a terminal.
func sentence(text string) string {
	word, _, _ := strings.Cut(text, " ")
	first, size := utf8.DecodeRuneInString(text)
	if word != "" && !strings.ContainsAny(word, "_:@.") {
		text = string(unicode.ToUpper(first)) + text[size:]
	}
	return strings.TrimSuffix(text, ".") + "."
}

// relative says how far off a time is, in its nearest unit.
func relative(t time.Time) string {
	distance, form := time.Since(t), "%s ago"
	if distance < 0 {
		distance, form = -distance, "in %s"
	}
	const day = 24 * time.Hour
	switch {
	case distance < time.Minute:
		return fmt.Sprintf(form, "a moment")
	case distance < time.Hour:
		return fmt.Sprintf(form, fmt.Sprintf("%d min", distance.Round(time.Minute)/time.Minute))
	case distance < 2*day:
		return fmt.Sprintf(form, fmt.Sprintf("%d h", distance.Round(time.Hour)/time.Hour))
	}
	return fmt.Sprintf(form, fmt.Sprintf("%d days", distance.Round(day)/day))
}
