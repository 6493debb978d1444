package openapi

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

const (
	maxName = 64
)

var (
	plurals     = regexp.MustCompile(`([A-Z]{2})s([^a-z]|$)`)
	wordStart   = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	acronymEnd  = regexp.MustCompile(`([A-Z]{2})([A-Z][a-z])`)
	punctuation = regexp.MustCompile(`[^a-z0-9]+`)
	unsafeRun   = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
)

// SnakeCase returns the words of a text in lower-case ASCII, joined by
// underscores. It is empty if the text has no Latin letter or digit.
func SnakeCase(text string) string {
	text = plurals.ReplaceAllString(strings.ReplaceAll(unaccented(text), "OAuth", "Oauth"), "${1}S$2") // listIDs
	text = wordStart.ReplaceAllString(acronymEnd.ReplaceAllString(text, "${1}_$2"), "${1}_$2")
	return strings.Trim(punctuation.ReplaceAllString(strings.ToLower(text), "_"), "_")
}

func unaccented(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
}

func operationName(r *Route) string {
	return shorten(cmp.Or(SnakeCase(r.id), SnakeCase(strings.ToLower(r.Method)+" "+r.Path)))
}

// shorten ends a long name with a hash of it, so that it stays its own.
func shorten(name string) string {
	if len(name) <= maxName {
		return name
	}
	return fmt.Sprintf("%s_%06x", strings.TrimRight(name[:maxName-7], "_"), crc32.ChecksumIEEE([]byte(name))>>8)
}

// unique returns the first of name, name_2, name_3… that is free, and takes it.
func unique(name string, taken map[string]int) string {
	free := shorten(name)
	for base := free; taken[free] > 0; {
		taken[base]++
		free = shorten(fmt.Sprintf("%s_%d", name, taken[base]))
	}
	taken[free]++
	return free
}

// nameArguments gives each argument a safe name of its own. Those whose name
// is safe keep it, the earlier first; one that clashes says where it goes.
func nameArguments(arguments []*Argument) {
	taken := map[string]int{plugin.IdempotencyArgument: 1}
	for _, a := range arguments {
		if schema.SafeName(a.Wire) && taken[a.Wire] == 0 {
			a.Name = unique(a.Wire, taken)
		}
	}
	for _, a := range arguments {
		if a.Name == "" {
			name := cmp.Or(strings.Trim(unsafeRun.ReplaceAllString(unaccented(a.Wire), "_"), "_"), "argument")
			if taken[name] > 0 {
				name = strings.Replace(string(a.In), string(plugin.InField), "body", 1) + "_" + name
			}
			a.Name = unique(name, taken)
		}
	}
}
