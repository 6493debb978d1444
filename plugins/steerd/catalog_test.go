package steerd_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/mcp"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/plugins/steerd"
)

type listedTool struct {
	Name, Title, Description string
	InputSchema              struct {
		Properties map[string]struct{ Description string }
	}
	Annotations struct{ ReadOnlyHint, DestructiveHint bool }
}

// listTools returns an owner's tools, and the size of the whole reply in the
// newest protocol version, whose replies are the largest.
func listTools(t *testing.T) (tools []listedTool, size int) {
	owner := start(t).Key("local", "steerd", policy.Owner, realm.KeySpec{})
	reply := owner.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{
		"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`,
		"MCP-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/list")
	require.NoError(t, json.Unmarshal([]byte(reply.Text("result.tools")), &tools))
	require.Len(t, tools, 38)
	return tools, len(reply.Body)
}

func TestTheListOfToolsIsSmall(t *testing.T) {
	_, size := listTools(t)
	t.Log(size, "bytes")
	assert.LessOrEqual(t, size, 25_000)
}

func TestATitleIsRepeatedForOlderClientsOnlyIfItAddsToTheName(t *testing.T) {
	report, err := manifest.Inspect(steerd.Plugin())
	require.NoError(t, err)
	tool := report.Plugin.Tools()[0]
	for title, times := range map[string]int{tool.Title: 1, "Shelve a project": 2} {
		tool.Title = title
		described, err := mcp.Describe(tool)
		require.NoError(t, err)
		assert.Equal(t, times, strings.Count(string(described), `"title":"`+title+`"`), title)
	}
}

// These are the facts that a model cannot guess from a tool's name and schema.
func TestDescriptionsSayWhatAModelCannotGuess(t *testing.T) {
	facts := map[string][]string{
		"search":              {"start", "accents", "archived", "time entries", "whole record"},
		"create_organization": {"duplicate"},
		"create_contact":      {"duplicate", "create_employee", "100"},
		"create_project":      {"duplicate", "3 unarchived", "Default lead"},
		"create_employee":     {"login", "create_contact"},
		"update_employee":     {"active", "whole list"},
		"update_cv":           {"whole list"},
		"list_projects":       {"archived"},
		"archive_project":     {"restore_project", "status done"},
		"list_tasks":          {"overdue", "unfinished", "UTC"},
		"list_activities":     {"occurredAt", "contacts and projects"},
		"create_activity":     {"at least one of", "no email", "edit"},
		"list_assignments":    {"Past"},
		"create_assignment":   {"overbooking", "edit"},
		"get_document":        {"downloadPath"},
		"list_attachments":    {"read scope"},
		"list_time_entries":   {"get_time_summary", `"me"`, "employee", "their own"},
		"create_time_entry":   {"creator", "twice", "1.5 hours is 90", "archived", "24 hours"},
		"update_time_entry":   {"void a duplicate", "their own"},
		"get_time_summary":    {"billable", "organization", "their own"},
	}
	tools, _ := listTools(t)
	for _, tool := range tools {
		require.NotEmpty(t, tool.Title, tool.Name)
		said := tool.Description
		for _, argument := range tool.InputSchema.Properties {
			said += " " + argument.Description
		}
		if strings.HasPrefix(tool.Name, "update_") {
			assert.Contains(t, said, "null clears", tool.Name)
		}
		for _, fact := range facts[tool.Name] {
			assert.Contains(t, said, fact, tool.Name)
		}
		delete(facts, tool.Name)
	}
	assert.Empty(t, facts, "tools that are not listed")
}

func TestOnlyWritesThatChangeARecordAreDestructive(t *testing.T) {
	tools, _ := listTools(t)
	for _, tool := range tools {
		changes := !tool.Annotations.ReadOnlyHint && !strings.HasPrefix(tool.Name, "create_")
		assert.Equal(t, changes, tool.Annotations.DestructiveHint, tool.Name)
	}
}

func TestTimeToolsAreListedOnlyForRolesThatMayUseThem(t *testing.T) {
	g := start(t)
	for role, want := range map[policy.Role]int{
		policy.Owner: 5, policy.Admin: 5, policy.Member: 5, policy.Viewer: 0, policy.Service: 0,
	} {
		key := g.Key("local", "steerd", role, realm.KeySpec{})
		timeTools := slices.DeleteFunc(key.Tools(), func(name string) bool { return !strings.Contains(name, "_time_") })
		assert.Len(t, timeTools, want, role)
		if want == 0 {
			assert.Equal(t, "forbidden", key.Call("get_time_summary", january).Code(), role)
		}
	}
}

func TestScopesAndFiltersHoldOverMCP(t *testing.T) {
	g := start(t)
	owner := g.Key("local", "steerd", policy.Owner, realm.KeySpec{})
	ids, _ := fill(t, owner, func(tool string, arguments object) gatewaytest.Response { return owner.Must(tool, arguments) })

	writer := g.Key("local", "steerd", policy.Owner, realm.KeySpec{Scopes: []string{"contacts:write"}})
	assert.NotContains(t, writer.Must("update_contact", object{"id": ids["contact"]}).Body, "Freight")

	for tool, arguments := range map[string]object{
		"list_contacts": {"organizationId": ""}, "list_time_entries": {"userId": ids["employee"]},
	} {
		refused := owner.Call(tool, arguments)
		assert.Equal(t, "bad_request", refused.Code())
		assert.Contains(t, refused.Text("error.message"), "takes")
	}
}
