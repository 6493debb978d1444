package policy_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

// catalog reads operations such as "refund=POST /refunds, list=GET /list b". The scope is a unless one follows.
func catalog(t *testing.T, operations string) policy.Catalog {
	manifest, scopes := "operations:\n", map[string]string{}
	for operation := range strings.SplitSeq(operations, ", ") {
		name, route, _ := strings.Cut(operation, "=")
		parts := append(strings.Fields(route), "a")
		manifest += fmt.Sprintf("  %s: {route: '%s %s', scopes: %s}\n", name, parts[0], parts[1], parts[2])
		scopes[parts[2]] = parts[2] + ": {}"
	}
	return policy.CatalogOf(load(t, manifest+"scopes: {"+strings.Join(slices.Collect(maps.Values(scopes)), ", ")+"}"))
}

func TestWhatBecomesOfARule(t *testing.T) {
	const ping, refund = "ping=GET /ping", "ping=GET /ping, refund=POST /refunds/{id}"
	named, writes := policy.Rule{Access: policy.AnyOperation, Name: "refund"}, policy.Rule{Access: policy.AnyWrite, Name: "*"}
	const doubts = "needs review, and until then denies "
	for name, c := range map[string]struct {
		rule     policy.Rule
		versions []string
		reviewed int // counted from one
		want     string
	}{
		"unchanged":             {named, []string{refund, refund + ", pay=POST /pay"}, 0, "active"},
		"removed":               {named, []string{refund, ping}, 0, "dormant"},
		"removed and back":      {named, []string{refund, ping, refund}, 0, "active"},
		"renamed":               {named, []string{refund, ping + ", repay=POST /refunds/{order}, pay=POST /pay"}, 0, "follows repay"},
		"back under a new name": {named, []string{refund, ping, ping + ", repay=POST /refunds/{id}"}, 0, "follows repay"},
		"moved, then renamed":   {named, []string{refund, "refund=POST /v2", "repay=POST /v2"}, 0, "follows repay"},
		"names swapped":         {named, []string{refund, "refund=GET /ping, ping=POST /refunds/{id}"}, 0, "follows ping"},
		"renamed and moved":     {named, []string{refund, ping + ", repay=POST /v2, list=GET /list"}, 0, doubts + "repay"},
		"a suspect renamed":     {named, []string{refund, "repay=POST /v2", "back=POST /v3"}, 0, doubts + "back"},
		"a suspect cleared":     {named, []string{refund, "pay=POST /pay", refund + ", pay=POST /pay"}, 0, "active"},
		"reviewed":              {named, []string{refund, "pay=POST /pay", "pay=POST /pay, new=POST /new"}, 2, "dormant"},
		"reviewed too early":    {named, []string{refund, "pay=POST /pay"}, 1, doubts + "pay"},
		"added after it went":   {named, []string{refund, ping, ping + ", pay=POST /pay"}, 0, "dormant"},
		"a later match renamed": {
			policy.Rule{Access: policy.AnyOperation, Name: "re*"},
			[]string{refund, refund + ", reset=POST /r", refund + ", wipe=POST /r"},
			0, "follows wipe",
		},
		"a write replaced": {writes, []string{refund, ping + ", pay=POST /pay, list=GET /list"}, 0, "active"},
		"a scope renamed": {
			policy.Rule{Access: policy.AnyScope, Name: "b"},
			[]string{ping + ", cv=GET /cv b", ping + ", cv=GET /cv c"},
			0, doubts + "c; follows cv",
		},
	} {
		past := policy.Past{Reviewed: c.reviewed - 1}
		for _, version := range c.versions {
			past.Catalogs = append(past.Catalogs, catalog(t, version))
		}
		assert.Equal(t, c.want, c.rule.Standing(past).String(), name)
	}
	unknown := policy.Past{Catalogs: []policy.Catalog{catalog(t, ping)}, Reviewed: -1, Partial: true}
	assert.Equal(t, doubts+"ping", named.Standing(unknown).String(), "with no record of its tool, any could be it")
}

func TestNoChangeOpensWhatARuleClosed(t *testing.T) {
	testbed.Check(t, 300, func(r *rapid.T) {
		rule := policy.Rule{Access: policy.AnyOperation, Name: "deny*"}
		// Each operation is known here by its number, whatever its name and route become.
		operations := map[int]policy.Listing{0: {Name: "deny", Identity: "first", Access: plugin.Write}}
		closed, past := map[int]bool{}, policy.Past{Reviewed: -1}
		for step := range rapid.IntRange(1, 8).Draw(r, "versions") {
			past.Catalogs = append(past.Catalogs, policy.Catalog{Operations: slices.Collect(maps.Values(operations))})
			standing := rule.Standing(past)
			for number, operation := range operations {
				closed[number] = closed[number] || strings.HasPrefix(operation.Name, "deny")
				denied := strings.HasPrefix(operation.Name, "deny") ||
					slices.Contains(slices.Concat(standing.Follows, standing.Unreviewed), operation.Name)
				require.True(r, denied || !closed[number], "%v under %v", operation, standing)
			}
			for number := range 4 {
				fresh := fmt.Sprint(step, "_", number)
				operation, exists := operations[number]
				operation.Access = plugin.Write
				if !exists || rapid.Bool().Draw(r, "rename") {
					operation.Name = rapid.SampledFrom([]string{"deny", "open"}).Draw(r, "name") + fresh
				}
				if !exists || rapid.Bool().Draw(r, "move") {
					operation.Identity = fresh
				}
				operations[number] = operation
				if rapid.IntRange(0, 4).Draw(r, "remove") == 0 {
					delete(operations, number)
					delete(closed, number)
				}
			}
		}
	})
}
