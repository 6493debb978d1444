package steerd

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

// client is a key of one team on a running service.
type client struct {
	*chassistest.Client

	server *chassistest.Server
}

func allScopes() (scopes []string) {
	for _, resource := range catalog {
		scopes = append(scopes, resource.describe().plural+":read", resource.describe().plural+":write")
	}
	return scopes
}

// start returns an owner with every scope, on a new service.
func start(t testing.TB) client {
	return client{server: chassistest.Start(t, Service())}.otherTeam(nil)
}

func (c client) as(caller *sdk.Caller) client {
	return client{Client: c.server.As(caller).Under(Prefix), server: c.server}
}

func (c client) otherTeam(attributes map[string]string) client {
	team := chassistest.NewTeam()
	team.Attributes = attributes
	return c.as(chassistest.NewCaller(team, "owner", allScopes()...))
}

// key returns a key of another member of the team.
func (c client) key(role string, scopes ...string) client {
	return c.as(chassistest.NewCaller(c.Caller.Team, role, scopes...))
}

// add creates a record and returns its id.
func (c client) add(path string, body any) string {
	return c.Post(path, body).Is(201).Object()["id"].(string)
}

func (c client) page(path string) (p page[object]) {
	c.Get(path).Is(200).Into(&p)
	return p
}

// all follows a list to its end, and returns one field of each item.
func (c client) all(path, field string) []string {
	if !strings.Contains(path, "?") {
		path += "?"
	}
	values := []string{}
	for p := c.page(path); ; p = c.page(path + "&cursor=" + *p.NextCursor) {
		for _, item := range p.Items {
			values = append(values, item[field].(string))
		}
		if p.NextCursor == nil {
			return values
		}
	}
}

func with(base, changes object) object {
	merged := maps.Clone(base)
	maps.Copy(merged, changes)
	return merged
}

// sample is a record with every field set.
type sample struct {
	path, id string
	body     object
	required []string
}

// populate gives the team one record of each type that JSON creates, each after
// those that it refers to. All that can be searched hold the word "zebra".
func (c client) populate() (samples []sample) {
	add := func(path, required string, body object) string {
		samples = append(samples, sample{path, c.add(path, body), body, strings.Fields(required)})
		return samples[len(samples)-1].id
	}
	organization := add("/organizations", "name",
		object{"name": "Zebra Ltd", "website": "example.com", "industry": "Paint", "address": "1 Road", "notes": "n"})
	contact := add(
		"/contacts",
		"name",
		object{
			"name":           "Buyer",
			"email":          "zebra@example.com",
			"phone":          "+1 555 0100",
			"title":          "Lead",
			"organizationId": organization,
			"notes":          "n",
		},
	)
	employee := add(
		"/employees",
		"name",
		object{
			"name":        "Engineer",
			"email":       "e@example.com",
			"title":       "Senior",
			"skills":      []any{"Go", "Zebra"},
			"weeklyHours": 37.5,
			"active":      false,
		},
	)
	add("/cvs", "employeeId title", object{
		"employeeId": employee,
		"title":      "CV",
		"language":   "en",
		"summary":    "s",
		"skills":     []any{"Go"},
		"experience": []any{
			object{"role": "Keeper", "company": "Zoo", "startDate": "2020-01-01", "endDate": nil, "description": "Fed the zebra"},
		},
	})
	project := add(
		"/projects",
		"name",
		object{
			"name":           "Crossing",
			"organizationId": organization,
			"contactId":      contact,
			"status":         "active",
			"startDate":      "2030-01-01",
			"endDate":        "2030-02-01",
			"notes":          "zebra",
		},
	)
	task := add(
		"/tasks",
		"title",
		object{
			"title":      "Paint zebra",
			"projectId":  project,
			"employeeId": employee,
			"status":     "doing",
			"dueDate":    "2030-01-15",
			"notes":      "n",
		},
	)
	add(
		"/activities",
		"type body",
		object{
			"type":           "call",
			"body":           "About the zebra",
			"occurredAt":     "2030-01-02T03:04:05Z",
			"organizationId": organization,
			"contactId":      contact,
			"projectId":      project,
		},
	)
	add(
		"/assignments",
		"employeeId projectId",
		object{
			"employeeId":        employee,
			"projectId":         project,
			"role":              "Zebra painter",
			"allocationPercent": 50.0,
			"startDate":         "2030-01-01",
			"endDate":           "2030-02-01",
		},
	)
	add("/time-entries", "projectId date minutes",
		object{"projectId": project, "date": "2030-01-03", "minutes": 90.0, "taskId": task, "description": "zebra", "billable": false})
	return samples
}
