package policy

import (
	"slices"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

// Catalog is all that rules can see of one version of a plugin.
type Catalog struct {
	Operations []Listing `json:"operations"`
	Scopes     []string  `json:"scopes"`
}

// Listing is one operation in a [Catalog].
type Listing struct {
	Name string `json:"name"`
	// Identity stays the same when the operation is renamed.
	Identity string        `json:"identity"`
	Access   plugin.Access `json:"access"`
	Scopes   [][]string    `json:"scopes"`
}

// CatalogOf returns a plugin's catalog.
func CatalogOf(p *plugin.Plugin) Catalog {
	sharing := map[string]int{}
	for _, operation := range p.Callable() {
		sharing[operation.Identity]++
	}
	catalog := Catalog{Scopes: p.ScopeNames()}
	for _, operation := range p.Callable() {
		listing := Listing{operation.Name, operation.Identity, operation.Access, operation.Scopes}
		if sharing[listing.Identity] > 1 { // one handler behind several tools does not tell them apart
			listing.Identity += " as " + operation.Name
		}
		catalog.Operations = append(catalog.Operations, listing)
	}
	return catalog
}

// item is an operation or a scope, as one rule sees it in one version.
type item struct {
	name, identity string
	read           bool
	// named says that the rule, as it is written, denies it.
	named bool
}

// operations returns the catalog's as the rule sees them.
func (c Catalog) operations(rule Rule) []item {
	left := slices.DeleteFunc(slices.Clone(c.Scopes), func(scope string) bool { return like(scope, rule.Name) })
	items := make([]item, len(c.Operations))
	for i, listing := range c.Operations {
		items[i] = item{name: listing.Name, identity: listing.Identity, read: listing.Access == plugin.Read}
		if rule.Access == AnyScope {
			items[i].named = !plugin.Requirement(listing.Scopes).MetBy(left)
		} else {
			items[i].named = like(listing.Name, rule.Name) && like(string(listing.Access), rule.Access)
		}
	}
	return items
}

// scopes returns the catalog's as the rule sees them.
func (c Catalog) scopes(rule Rule) []item {
	items := make([]item, len(c.Scopes))
	for i, scope := range c.Scopes {
		items[i] = item{name: scope, identity: scope, named: rule.Access == AnyScope && like(scope, rule.Name)}
	}
	return items
}

// targets are the items that the rule is written about.
func (c Catalog) targets(rule Rule) []item {
	if rule.Access == AnyScope {
		return c.scopes(rule)
	}
	return c.operations(rule)
}

func (c Catalog) matches(rule Rule) bool {
	return slices.ContainsFunc(c.targets(rule), func(target item) bool { return target.named })
}
