package steerd

import (
	"reflect"
	"slices"
	"strings"
)

// A database's own ranking scores every match, so its cost grows with the team.
// Here a record is indexed at a few levels of closeness, and a search reads one
// rank after another, each newest first, until its page is full.

// level says where in a record a query's words are. Each holds the one before.
type level int

const (
	isName        level = iota // they are the whole name
	wordsOfName                // whole words of the name
	inName                     // starts of its words
	inShortFields              // the same, or in an email, a skill or the like
	anywhere
)

// The values of the tag search.
const (
	nameField  = "name"
	shortField = "short"
)

// primaryTypes are the types that come first: whoever types a company's name wants
// the company before the tasks that mention it.
var primaryTypes = []string{"organization", "contact", "employee", "project"}

// ranks are in the order of results.
var ranks = []struct {
	principal bool
	level     level
}{
	{true, isName},
	{true, wordsOfName},
	{true, inName},
	{true, inShortFields},
	{false, inShortFields},
	{true, anywhere},
	{false, anywhere},
}

// leadingRanks is how many of the first ranks are the primary types' alone.
const leadingRanks = 4

// ranked reports whether any rank looks at this level of a type's records.
func (l level) ranked(typeName string) bool {
	return l >= inShortFields || slices.Contains(primaryTypes, typeName)
}

// text is the text of one field, with the value of its tag search.
type text struct{ tag, value string }

// searchText returns the text of a record's fields that are tagged search, in order.
func searchText(row any) []text { return textsIn(reflect.ValueOf(row), "") }

func textsIn(value reflect.Value, tag string) (texts []text) {
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.String:
		return []text{{tag, strings.TrimSpace(value.String())}}
	case reflect.Slice:
		for _, item := range value.Seq2() {
			texts = append(texts, textsIn(item, tag)...)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if tag := value.Type().Field(i).Tag.Get("search"); tag != "" {
				texts = append(texts, textsIn(value.Field(i), tag)...)
			}
		}
	}
	return texts
}

// wordsByLevel returns the query words that find a record at each level.
func wordsByLevel(texts []text) (levels [anywhere + 1][]string) {
	add := func(from level, words ...string) {
		for l := from; l <= anywhere; l++ {
			levels[l] = append(levels[l], words...)
		}
	}
	for _, t := range texts {
		switch t.tag {
		case nameField:
			for _, spelling := range spellings(t.value) {
				if whole, fits := join(splitWords(spelling)); fits && whole != "" {
					add(isName, whole)
				}
			}
			add(wordsOfName, wholeWords(t.value, maxWord)...)
			add(inName, matchingWords(t.value)...)
		case shortField:
			add(inShortFields, matchingWords(t.value)...)
		default:
			add(anywhere, matchingWords(t.value)...)
		}
	}
	for l, words := range levels {
		levels[l] = distinct(words)
	}
	return levels
}

// rankQueries returns the index's query for each rank's level, which is empty where
// there is no facet to search. It also matches the closer ranks of the same types.
func (s *session) rankQueries(facets map[bool][]string, queryVariants [][]string) []string {
	queries := make([]string, len(ranks))
	for i, rank := range ranks {
		var choices [][]string
		for _, facet := range facets[rank.principal] {
			for _, words := range queryVariants {
				choices = append(choices, terms(s.team, facet, rank.level, words))
			}
		}
		queries[i] = s.syntax().anyOf(choices)
	}
	return queries
}
