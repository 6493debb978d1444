package backend

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// pairs are a query or a form.
type pairs []pair

type pair struct{ key, text string }

func (p *pairs) add(key, text string) {
	if *p == nil {
		*p = make(pairs, 0, 4)
	}
	*p = append(*p, pair{key, text})
}

// appendTo writes the pairs in the order of their keys, so that equal arguments
// make equal requests. Space is how a space is written: in a URL, some
// backends take "+" for itself.
func (p pairs) appendTo(out []byte, space string) []byte {
	slices.SortStableFunc(p, func(a, b pair) int { return cmp.Compare(a.key, b.key) })
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", space) }
	for i, pair := range p {
		if i > 0 {
			out = append(out, '&')
		}
		out = append(append(append(out, escape(pair.key)...), '='), escape(pair.text)...)
	}
	return out
}
