package steerd_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
	"github.com/gatehouse-mcp/gatehouse/plugins/steerd"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	service "github.com/gatehouse-mcp/gatehouse/services/steerd"
)

type object = gatewaytest.Object

const api = "/api/public/v1"

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

func start(t *testing.T) *gatewaytest.Gateway {
	g := gatewaytest.New(t)
	return g.Start([]sdk.Plugin{steerd.Plugin()}, `
environments:
  local: {products: {steerd: {url: "http://localhost/api/public/v1/mcp", backend: {url: %q}, limits: off}}}`,
		g.Backend(g.Service("local", service.Service())))
}

// fill gives a team one record of each type. It returns their ids, and each
// type's fields, by the type's name in tools.
func fill(
	t *testing.T,
	client gatewaytest.Client,
	must func(string, object) gatewaytest.Response,
) (ids map[string]string, fields map[string]object) {
	ids, fields = map[string]string{}, map[string]object{}
	create := func(name string, given object) {
		ids[name], fields[name] = must("create_"+name, given).Text("id"), given
	}
	create("organization", object{"name": "Zürich Freight"})
	create("contact", object{"name": "Freight buyer", "organizationId": ids["organization"]})
	create("employee", object{"name": "Freight analyst", "skills": []string{"go"}})
	create("cv", object{"title": "Freight CV", "employeeId": ids["employee"]})
	create("project", object{"name": "Freight portal", "organizationId": ids["organization"], "contactId": ids["contact"]})
	create("task", object{"title": "Freight rates", "projectId": ids["project"], "employeeId": ids["employee"]})
	create("activity", object{"type": "call", "body": "Freight call", "projectId": ids["project"]})
	create("assignment", object{"employeeId": ids["employee"], "projectId": ids["project"]})
	create("time_entry", object{"projectId": ids["project"], "taskId": ids["task"], "date": "2030-01-15", "minutes": 90})
	for name, path := range map[string]string{
		"document":   "/documents?",
		"attachment": "/attachments?parentType=project&parentId=" + ids["project"] + "&",
	} {
		uploaded := client.REST("POST", api+path+"filename=freight.html", "<script>", "Content-Type", "text/html")
		require.Equal(t, http.StatusCreated, uploaded.Status, uploaded.Body)
		ids[name] = uploaded.Text("id")
	}
	return ids, fields
}

var (
	lists = map[string]string{
		"organization": "organizations",
		"contact":      "contacts",
		"employee":     "employees",
		"cv":           "cvs",
		"project":      "projects",
		"task":         "tasks",
		"activity":     "activities",
		"assignment":   "assignments",
		"document":     "documents",
		"time_entry":   "time_entries",
	}
	january = object{"from": "2030-01-01", "to": "2030-01-31"}
)

func TestEveryToolWorksInBothEras(t *testing.T) {
	g := start(t)
	for _, era := range gatewaytest.Eras {
		client := g.Key("local", "steerd", policy.Owner, realm.KeySpec{Team: era})
		session := client.Connect(era, map[string]bool{})
		ids, _ := fill(t, client, session.Must)
		for name, plural := range lists {
			assert.Equal(t, ids[name], session.Must("list_"+plural, nil).Text("items.0.id"))
		}
		for name, field := range map[string]string{
			"organization": "notes", "contact": "notes", "employee": "title", "cv": "summary",
			"project": "notes", "task": "notes", "time_entry": "description",
		} {
			assert.Equal(t, "changed", session.Must("update_"+name, object{"id": ids[name], field: "changed"}).Text(field))
			if name != "task" {
				assert.Equal(t, "changed", session.Must("get_"+name, object{"id": ids[name]}).Text(field))
			}
			assert.Nil(t, session.Must("update_"+name, object{"id": ids[name], field: nil}).Get(field))
		}
		assert.Equal(t, "freight.html", session.Must("get_document", object{"id": ids["document"]}).Text("filename"))
		assert.Equal(t, ids["attachment"],
			session.Must("list_attachments", object{"parentType": "project", "parentId": ids["project"]}).Text("items.0.id"))
		assert.Equal(t, ids["organization"],
			session.Must("search", object{"query": "ZURICH", "types": []string{"organization", "task"}}).Text("items.0.id"))
		assert.Equal(t, "90", session.Must("get_time_summary", january).Text("total.minutes"))
		assert.NotNil(t, session.Must("archive_project", object{"id": ids["project"]}).Get("archivedAt"))
		assert.Nil(t, session.Must("restore_project", object{"id": ids["project"]}).Get("archivedAt"))
		session.RequireAllCalled(38)
	}
}

func TestNothingCrossesTeams(t *testing.T) {
	g := start(t)
	victim, client := g.Key("local", "steerd", policy.Owner, realm.KeySpec{Team: "victim"}), g.Key(
		"local",
		"steerd",
		policy.Owner,
		realm.KeySpec{},
	)
	theirs, _ := fill(t, victim, func(tool string, arguments object) gatewaytest.Response { return victim.Must(tool, arguments) })
	mine, fields := fill(t, client, func(tool string, arguments object) gatewaytest.Response { return client.Must(tool, arguments) })

	tried := 0
	for _, tool := range g.Config.Endpoints[0].Plugin.Tools() {
		verb, subject, _ := strings.Cut(tool.Name, "_")
		valid := map[string]object{"create": fields[subject], "list": {}}[verb]
		switch {
		case tool.Name == "search":
			valid = object{"query": "freight"}
		case tool.Name == "get_time_summary":
			valid = january
		case tool.Name == "list_attachments":
			valid = object{"parentType": "project", "parentId": mine["project"]}
		case valid == nil:
			valid = object{"id": mine[subject]}
		}
		own := client.Must(tool.Name, valid).Body
		if tool.Name == "archive_project" { // so that it still takes time
			client.Must("restore_project", valid)
		}
		for _, id := range theirs {
			assert.NotContains(t, own, id, tool.Name)
		}
		for _, parameter := range tool.Parameters {
			referred, isReference := strings.CutSuffix(parameter.Name, "Id")
			if parameter.Name != "id" && !isReference || referred == "user" {
				continue
			}
			arguments := maps.Clone(valid)
			arguments[parameter.Name] = theirs[cmp.Or(map[string]string{"id": subject, "parent": "project"}[referred], referred)]
			assert.Equal(t, "not_found", client.Call(tool.Name, arguments).Code(), "%s %s", tool.Name, parameter.Name)
			tried++
		}
	}
	assert.Greater(t, tried, 40)
	assert.Equal(t, "90", victim.Must("get_time_summary", january).Text("total.minutes"))

	victim.Must("create_contact", object{"name": "Second"})
	for _, cursor := range []string{victim.Must("list_contacts", object{"limit": 1}).Text("nextCursor"), "nonsense"} {
		refused := client.Call("list_contacts", object{"cursor": cursor})
		assert.Equal(t, "bad_request", refused.Code())
		assert.Contains(t, refused.Text("error.message"), "cursor")
	}
}

func TestTheListIsExactlyWhatACallAuthorizes(t *testing.T) {
	g := start(t)
	p, teams := g.Config.Endpoints[0].Plugin, 0
	testbed.Check(t, 25, func(r *rapid.T) {
		teams++
		spec := realm.KeySpec{
			Team:   fmt.Sprint("team", teams),
			Scopes: rapid.SliceOfN(rapid.SampledFrom(p.ScopeNames()), 1, 22).Draw(r, "scopes"),
		}
		client := g.Key("local", "steerd", rapid.SampledFrom(policy.Roles).Draw(r, "role"), spec)
		rule := rapid.SampledFrom(
			[]realm.Rule{{Pattern: "list_*"}, {Pattern: "*_project", Role: policy.Member}, {Scope: "contacts:*"}}).Draw(
			r,
			"rule",
		)
		rule.Team = spec.Team
		_, err := g.Realm("local").Deny(t.Context(), p, rule)
		require.NoError(r, err)

		var authorized []string
		for _, tool := range p.Tools() {
			if client.Call(tool.Name, `{"unknown":1}`).Code() == "bad_request" { // validation comes after authorization
				authorized = append(authorized, tool.Name)
			}
		}
		require.Equal(r, authorized, client.Tools())
	})
}

func TestADemotedAdminStopsSeeingOthersTime(t *testing.T) {
	g := start(t)
	admin, member := g.Key("local", "steerd", policy.Admin, realm.KeySpec{}), g.Key("local", "steerd", policy.Member, realm.KeySpec{})
	ids, _ := fill(t, member, func(tool string, arguments object) gatewaytest.Response { return member.Must(tool, arguments) })
	require.Equal(t, ids["time_entry"], admin.Must("list_time_entries", "{}").Text("items.0.id"))
	_, err := g.Realm("local").SetMember(t.Context(), "acme", realm.MemberSettings{Email: "admin@example.com", Role: policy.Member})
	require.NoError(t, err)
	gatewaytest.Within(t, "the demotion", func() bool { return admin.Must("list_time_entries", "{}").Text("items") == "[]" })
	assert.Equal(t, "forbidden", g.Key("local", "steerd", policy.Service, realm.KeySpec{}).Call("list_time_entries", "{}").Code())
}

func TestTheSameKeyWorksOverREST(t *testing.T) {
	g := start(t)
	owner, member := g.Key("local", "steerd", policy.Owner, realm.KeySpec{}), g.Key("local", "steerd", policy.Member, realm.KeySpec{})
	ids, _ := fill(t, owner, func(tool string, arguments object) gatewaytest.Response { return owner.Must(tool, arguments) })
	document := api + "/documents/" + ids["document"]
	download := member.REST("GET", document+"/content", "")
	assert.Equal(t, "<script>", download.Body)
	assert.Equal(t, "attachment; filename=freight.html", download.Header.Get("Content-Disposition"))
	assert.Equal(t, http.StatusForbidden, member.REST("DELETE", document, "").Status)
	assert.Equal(t, http.StatusNoContent, owner.REST("DELETE", document, "").Status)
	assert.Equal(t, http.StatusNotFound, owner.REST("GET", document, "").Status)

	_, err := g.Realm("local").SetTeam(t.Context(), "acme", realm.TeamSettings{Attributes: map[string]string{"plan": "free"}})
	require.NoError(t, err)
	gatewaytest.Within(t, "the plan", func() bool {
		return owner.REST("POST", api+"/projects", `{"name":"More"}`).Status == http.StatusPaymentRequired
	})
	assert.Equal(t, `{"limit":"projects","max":3}`, owner.Call("create_project", object{"name": "More"}).Text("error.details"))
}

func TestAStagingTokenIsRefusedByTheProductionService(t *testing.T) {
	g := gatewaytest.New(t)
	production := g.Backend(g.Service("production", service.Service()))
	g.Start([]sdk.Plugin{steerd.Plugin()}, `
environments:
  staging: {products: {steerd: {url: "http://staging.example.com/mcp", backend: {url: %[1]q}}}}
  production: {products: {steerd: {url: "http://example.com/mcp", backend: {url: %[1]q}}}}`, production)
	g.Key("production", "steerd", policy.Owner, realm.KeySpec{}).Must("list_contacts", "{}")
	assert.Equal(t, "internal", g.Key("staging", "steerd", policy.Owner, realm.KeySpec{}).Call("list_contacts", "{}").Code())
	assert.Contains(t, g.Log(), "backend status 401")
}
