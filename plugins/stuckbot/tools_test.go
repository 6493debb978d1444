package stuckbot_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// tools returns tools/list by name, less the prefix.
func tools(client gatewaytest.Client) map[string]gatewaytest.Response {
	named := map[string]gatewaytest.Response{}
	for _, item := range client.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).Get("result.tools").([]any) {
		tool := gatewaytest.Response{Body: schema.Text(item)}
		named[strings.TrimPrefix(tool.Text("name"), "stuckbot_")] = tool
	}
	return named
}

func TestOnlyWritesThatOnlyAddAreHarmless(t *testing.T) {
	var harmless []string
	for name, tool := range tools(start(t).agent()) {
		if tool.Get("annotations.readOnlyHint") != true && tool.Get("annotations.destructiveHint") == false {
			harmless = append(harmless, name)
		}
	}
	assert.ElementsMatch(t, []string{
		"add_comment", "add_evidence", "claim_ticket", "claim_verification", "continue_task", "create_ticket",
		"post_update", "renew_claim", "report_signal", "request_access", "submit_stage",
	}, harmless)
}

func TestTheShortPackageSchemaNamesEveryField(t *testing.T) {
	file, err := os.ReadFile("openapi.json")
	require.NoError(t, err)
	document, tool := gatewaytest.Response{Body: string(file)}, tools(start(t).agent())["create_ticket"]
	for name, path := range map[string]string{
		"Package":      "",
		"Criterion":    ".properties.blocker_criteria.items",
		"Attempt":      ".properties.attempts.items",
		"Context":      ".properties.context",
		"HumanSummary": ".properties.human_summary",
		"Usage":        ".properties.budget_spent",
		"DetailedStep": ".properties.completed",
		"Snippet":      ".properties.context.properties.snippets",
		"Workspace":    ".properties.context.properties.workspace",
	} {
		whole := document.Get("components.schemas." + name).(object)
		short := tool.Get("inputSchema.properties.package" + path).(object)
		fields := slices.Collect(maps.Keys(whole["properties"].(object)))
		if properties, listed := short["properties"].(object); listed {
			assert.ElementsMatch(t, fields, slices.Collect(maps.Keys(properties)), name)
			assert.ElementsMatch(t, schema.Strings(whole["required"]), schema.Strings(short["required"]), name)
			continue
		}
		for _, field := range fields {
			assert.Contains(t, short["description"], field, name)
		}
	}
}

func TestTheBackendChecksWhatTheShortSchemasLeaveOpen(t *testing.T) {
	creator := start(t).agent()
	ticket := create(creator, "Revised")
	revise := func(pairs ...any) gatewaytest.Response {
		p := with(handoff("Revised", "blocker_only"), pairs...)
		return creator.Call("stuckbot_update_package", with(ticket, "package", p))
	}
	for path, refusal := range map[string]gatewaytest.Response{
		"package.colour": revise("colour", "red"), "package.labels[0]": revise("labels", []string{"Has Space"}),
		"package.title": revise("title", "a"), "package.task_criteria[0]": revise("task_criteria", []object{{}}),
	} {
		assert.Equal(t, "invalid_request", refusal.Code())
		assert.Contains(t, refusal.Text("error.message"), path)
	}
	assert.Empty(t, revise("repro", nil, "task_criteria", nil, "context", object{"logs": nil}, "urgency", nil).Code())
	assert.NotContains(t, creator.Must("stuckbot_get_ticket", ticket).Text("ticket.content.package"), "null")
}

func TestAResultHasOneNotice(t *testing.T) {
	w := start(t)
	agent := w.agent()
	ticket := create(w.agent(), "Noticed")
	for tool, arguments := range map[string]object{
		"get_ticket": ticket, "get_context": ticket, "list_ticket_events": ticket, "list_tickets": nil, "find_work": nil,
		"wait_for_ticket": with(ticket, "timeout_seconds", 0),
		"create_ticket":   {"package": handoff("New", "blocker_only")},
		"report_signal":   {"type": "self_report", "package": handoff("Reported", "blocker_only")},
	} {
		assert.Equal(t, 1, strings.Count(agent.Must("stuckbot_"+tool, arguments).Body, `_notice"`), tool)
	}
}
