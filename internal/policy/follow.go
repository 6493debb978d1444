package policy

import (
	"cmp"
	"slices"
	"strings"
)

// Standing is what has become of a rule as its plugin changed. No change opens
// what a rule has closed.
type Standing struct {
	// Dormant says that all that the rule denied is gone. It wakes if any comes back.
	Dormant bool `json:"dormant,omitempty"`
	// Follows are the operations that it denied under another name, access or scope, and so still does.
	Follows []string `json:"follows,omitempty"`
	// Unreviewed operations and scopes came as others that it denied went, and may be
	// those under new names. They are denied until someone reviews the rule.
	Unreviewed       []string `json:"unreviewed,omitempty"`
	UnreviewedScopes []string `json:"unreviewed_scopes,omitempty"`
}

// NeedsReview reports whether anything is denied only in doubt.
func (s Standing) NeedsReview() bool { return len(s.Unreviewed)+len(s.UnreviewedScopes) > 0 }

func (s Standing) String() string {
	var parts []string
	if s.NeedsReview() {
		parts = append(parts, "needs review, and until then denies "+strings.Join(slices.Concat(s.Unreviewed, s.UnreviewedScopes), ", "))
	} else if s.Dormant {
		parts = append(parts, "dormant")
	}
	if len(s.Follows) > 0 {
		parts = append(parts, "follows "+strings.Join(s.Follows, ", "))
	}
	return cmp.Or(strings.Join(parts, "; "), "active")
}

// Past is the versions of a plugin that a rule has lived through.
type Past struct {
	// Catalogs run from the one that it was saved under to the present one.
	Catalogs []Catalog
	// Reviewed is the index of the one that someone last checked it against, or negative.
	Reviewed int
	// Partial says that the rule is older than the first catalog.
	Partial bool
}

// Standing traces a rule through its past.
func (r Rule) Standing(past Past) (s Standing) {
	var operations, scopes [][]item
	for _, catalog := range past.Catalogs {
		operations = append(operations, catalog.operations(r))
		scopes = append(scopes, catalog.scopes(r))
	}
	s.Follows, s.Unreviewed = trace(operations, past.Reviewed)
	_, s.UnreviewedScopes = trace(scopes, past.Reviewed)
	now := past.Catalogs[len(past.Catalogs)-1]
	s.Dormant = s.Follows == nil && !now.matches(r)
	if past.Partial && past.Reviewed < 0 && r.lost(past.Catalogs) {
		s.Unreviewed = nil
		for _, operation := range now.operations(r) {
			if !operation.named {
				s.Unreviewed = append(s.Unreviewed, operation.name)
			}
		}
	}
	return s
}

// lost reports whether a part of the rule names something that no catalog has,
// which any operation could therefore be.
func (r Rule) lost(catalogs []Catalog) bool {
	for alternative := range strings.SplitSeq(r.Name, "|") {
		part := Rule{Access: r.Access, Name: alternative}
		if !slices.ContainsFunc(catalogs, func(c Catalog) bool { return c.matches(part) }) {
			return true
		}
	}
	return false
}

// Rules returns a rule together with those that enforce its standing.
func (s Standing) Rules(rule Rule) []Rule {
	rules := []Rule{rule}
	add := func(names []string, access, when, reason string) {
		if len(names) > 0 {
			rules = append(rules, Rule{
				Role: rule.Role, Access: access, Name: strings.Join(names, "|"), When: when, Deny: true, Source: rule.Source + reason,
			})
		}
	}
	const doubt = ", until it is reviewed: this may be what it denied, under a new name"
	add(s.Follows, AnyOperation, rule.When, ", which denied it before the plugin changed")
	add(s.Unreviewed, AnyOperation, "", doubt)
	add(s.UnreviewedScopes, AnyScope, "", doubt)
	return rules
}
