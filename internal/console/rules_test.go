package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

func TestATeamCannotRemoveAnOperatorsRule(t *testing.T) {
	w := start(t)
	owner, operator, product := w.as(policy.Owner), w.Realm("live"), w.Config.Endpoints[0].Plugin
	for _, pattern := range []string{"get_stats", "get_health"} {
		require.Equal(t, http.StatusSeeOther, owner.Submit(notes+"policy", "pattern", pattern).Status)
	}
	for _, pattern := range []string{"get_health", "create_note"} { // the first is the team's already
		_, err := operator.Deny(t.Context(), product, realm.Rule{Team: "acme", Pattern: pattern})
		require.NoError(t, err)
	}
	owner.Submit(notes+"policy", "pattern", "create_note") // which does not make it the team's
	assert.Equal(t, 2, strings.Count(owner.Get(notes+"policy").Body, "set by an operator"))
	rules, err := operator.Rules(t.Context(), "acme", "notes")
	require.NoError(t, err)
	for _, rule := range rules {
		want := http.StatusForbidden
		if rule.Pattern == "get_stats" {
			want = http.StatusSeeOther
		}
		for _, action := range []string{"review", "remove"} {
			assert.Equal(t, want, owner.Submit(notes+"policy", "action", action, "id", rule.ID).Status, "%s %s", action, rule)
		}
	}
}
