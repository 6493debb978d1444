package steerd

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func TestAnEmptyOrRepeatedFilterIsAnErrorThatSaysWhatItTakes(t *testing.T) {
	c := start(t)
	for _, resource := range catalog {
		k := resource.describe()
		for _, f := range k.filters {
			list := "/" + strings.ReplaceAll(k.plural, "_", "-") + "?" + f.name
			require.Regexp(t, "^"+f.name+`: .*takes \S`, c.Get(list+"=").Fails(400, "bad_request").Message, list)
		}
	}
	for path, takes := range map[string]string{
		"/contacts?organizationId=":                 "one organization's id",
		"/projects?status=":                         "lead, proposal, active, done",
		"/projects?status=lead&status=done":         "lead, proposal, active, done",
		"/employees?active=":                        "true or false",
		"/time-entries?from=":                       "YYYY-MM-DD",
		"/attachments?parentType=project&parentId=": "parentId",
		"/search?query=a&types=":                    "organization, contact",
		"/activities?includeRelated=true":           "organizationId",
	} {
		require.Contains(t, c.Get(path).Fails(400, "bad_request").Message, takes, path)
	}
	c.Get("/contacts?cursor=").Is(200)
}

func TestAUserIDThatIsNoUsersIsAnError(t *testing.T) {
	owner := start(t)
	member := owner.key("member", allScopes()...)
	require.Empty(t, owner.all("/time-entries?userId="+owner.Caller.Creator.ID, "id"))

	entry := member.add("/time-entries", owner.entryOn(newYear, 60))
	employee := owner.add("/employees", object{"name": "E", "email": member.Caller.Creator.Email})
	for _, wrong := range []string{member.Caller.Creator.Email, employee, "Maria"} {
		require.Contains(t, owner.Get("/time-entries?userId="+wrong).Fails(400, "bad_request").Message, `"me"`)
	}
	member.Get("/time-entries?userId="+member.Caller.Creator.Email).Fails(400, "bad_request")
	require.Contains(t, member.Get("/time-entries?userId="+employee).Fails(403, "forbidden").Message, `"me"`)

	member.Patch("/time-entries/"+entry, object{"voided": true}).Is(200)
	require.Empty(t, owner.all("/time-entries?userId="+member.Caller.Creator.ID, "id"))
}

// maybe draws one of the values, or nil.
func maybe(t *rapid.T, label string, values ...string) any {
	if i := rapid.IntRange(-1, len(values)-1).Draw(t, label); i >= 0 {
		return values[i]
	}
	return nil
}

// pagesOf asks for a list by filters, less the nil ones, a few records at a time.
func (c client) pagesOf(t *rapid.T, list string, filters object) []string {
	list += fmt.Sprint("?limit=", rapid.IntRange(1, 4).Draw(t, "limit"))
	for name, value := range filters {
		if value != nil {
			list += fmt.Sprintf("&%s=%v", name, value)
		}
	}
	return c.all(list, "id")
}

// idsOf returns the ids of the records that pass, newest first.
func idsOf(records []object, pass func(object) bool) []string {
	ids := []string{}
	for _, record := range slices.Backward(records) {
		if pass(record) {
			ids = append(ids, record["id"].(string))
		}
	}
	return ids
}

func (c client) addTwo(path string, body object) []string {
	return []string{c.add(path, body), c.add(path, body)}
}

func TestTasksAreListedByStatusAndDueDate(t *testing.T) {
	c := start(t)
	projects, employees := c.addTwo("/projects", object{"name": "P"}), c.addTwo("/employees", object{"name": "E"})
	past := []string{"2001-02-01", "2001-02-02", "2001-02-28", "2001-01-31", "2001-01-01", "2000-12-31"}
	dates := append([]string{"2901-01-01"}, past...)
	var tasks []object
	testbed.Check(t, 100, func(t *rapid.T) {
		tasks = append(tasks, c.Post("/tasks", object{
			"title": "T", "projectId": maybe(t, "project", projects...), "employeeId": maybe(t, "employee", employees...),
			"status": maybe(t, "status", "open", "doing", "done"), "dueDate": maybe(t, "due", dates...),
		}).Is(201).Object())

		filters := object{
			"projectId": maybe(t, "of project", projects[0]), "employeeId": maybe(t, "of employee", employees[0]),
			"status": maybe(t, "in status", "overdue", "unfinished", "doing", "done"),
			"dueBy":  maybe(t, "due by", dates...),
		}
		want := idsOf(tasks, func(task object) bool {
			due, _ := task["dueDate"].(string)
			dueBy, _ := filters["dueBy"].(string)
			inStatus := map[any]bool{
				nil: true, task["status"]: true, "unfinished": task["status"] != "done",
				"overdue": task["status"] != "done" && slices.Contains(past, due),
			}
			return inStatus[filters["status"]] && (dueBy == "" || due != "" && due <= dueBy) &&
				(filters["projectId"] == nil || filters["projectId"] == task["projectId"]) &&
				(filters["employeeId"] == nil || filters["employeeId"] == task["employeeId"])
		})
		require.Equal(t, want, c.pagesOf(t, "/tasks", filters))
	})
}

func TestATaskIsOverdueFromTheDayAfterItIsDue(t *testing.T) {
	c := start(t)
	now := store.Now()
	today := now.Format(time.DateOnly)
	late := c.add("/tasks", object{"title": "T", "dueDate": now.AddDate(0, 0, -1).Format(time.DateOnly)})
	c.add("/tasks", object{"title": "T", "dueDate": today})
	overdue := c.all("/tasks?status=overdue", "id")
	require.Contains(t, overdue, late)
	if store.Now().Format(time.DateOnly) == today { // else midnight has made both overdue
		require.Len(t, overdue, 1)
	}
}

func TestAClientsHistoryIncludesItsContactsAndProjects(t *testing.T) {
	c := start(t)
	organizations := c.addTwo("/organizations", object{"name": "O"})
	var contacts, projects []string
	for _, organization := range []string{organizations[0], organizations[0], organizations[1]} {
		body := object{"name": "N", "organizationId": organization}
		contacts = append(contacts, c.addTwo("/contacts", body)...)
		projects = append(projects, c.addTwo("/projects", body)...)
	}
	ours := slices.Concat(organizations[:1], contacts[:4], projects[:4])
	c.Post("/projects/"+projects[0]+"/archive", nil).Is(200)

	var logged []object
	testbed.Check(t, 60, func(t *rapid.T) {
		reply := c.Post("/activities", object{
			"type": rapid.SampledFrom([]string{"note", "call"}).Draw(t, "type"), "body": "b",
			"organizationId": maybe(t, "organization", organizations...),
			"contactId":      maybe(t, "contact", contacts...), "projectId": maybe(t, "project", projects...),
		})
		if reply.Status == 201 {
			logged = append(logged, reply.Object())
		}
		filters := object{"organizationId": organizations[0], "includeRelated": true, "type": maybe(t, "of type", "call")}
		want := idsOf(logged, func(a object) bool {
			related := slices.ContainsFunc(ours, func(id string) bool {
				return a["organizationId"] == id || a["contactId"] == id || a["projectId"] == id
			})
			return related && (filters["type"] == nil || filters["type"] == a["type"])
		})
		require.Equal(t, want, c.pagesOf(t, "/activities", filters))
	})
	require.Greater(t, len(logged), 30)

	history := "/activities?includeRelated=true&organizationId=" + organizations[0]
	c.otherTeam(nil).Get(history).Fails(404, "not_found")
	for held, lacked := range map[string]string{"contacts:read": "projects:read", "projects:read": "contacts:read"} {
		refused := c.only("activities:read", held).Get(history).Fails(403, "forbidden")
		require.Equal(t, lacked, refused.Details["required_scope"])
	}
}

func TestTimeIsTotalledByClient(t *testing.T) {
	c := start(t)
	member := c.key("member", allScopes()...)
	big, small := c.add("/organizations", object{"name": "Big"}), c.add("/organizations", object{"name": "Small"})
	var project string
	for i, organization := range []any{nil, big, big, small} {
		project = c.add("/projects", object{"name": "P", "organizationId": organization})
		c.add("/time-entries", object{"projectId": project, "date": newYear, "minutes": 10 * (i + 1), "billable": i > 1})
	}
	member.add("/time-entries", object{"projectId": project, "date": newYear, "minutes": 5})
	groups := func(key client) []timeGroup { return key.summary(newYear, newYear, "organization").Groups }

	require.Equal(t, []timeGroup{
		{Key: &big, Label: new("Big"), Sums: Sums{50, 30, 2}},
		{Key: &small, Label: new("Small"), Sums: Sums{45, 45, 2}},
		{Sums: Sums{10, 0, 1}},
	}, groups(c))
	require.Equal(t, []timeGroup{{Key: &small, Label: new("Small"), Sums: Sums{5, 5, 1}}}, groups(member))
	require.Nil(t, groups(c.only("time_entries:read", "projects:read"))[0].Label)
	require.Empty(t, groups(c.otherTeam(nil)))
	c.only("time_entries:read", "organizations:read").
		Get("/time-summary?groupBy=organization&from="+newYear+"&to="+newYear).Fails(403, "forbidden")

	c.Patch("/projects/"+project, object{"organizationId": big}).Is(200)
	require.Equal(t, 95, groups(c)[0].Minutes)
}
