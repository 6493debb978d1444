package steerd

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachResourcesLife(t *testing.T) {
	c := start(t)
	samples := c.populate()
	for _, s := range samples {
		path := s.path + "/" + s.id
		stored := c.Get(path).Is(200).Object()
		require.Equal(t, stored, with(stored, s.body), path)
		require.NotContains(t, strings.ToLower(string(c.Get(path).Body)), "team")
		require.Equal(t, page[object]{Items: []object{stored}}, c.page(s.path))

		for name, value := range s.body {
			if slices.Contains(s.required, name) {
				without := with(s.body, nil)
				delete(without, name)
				require.Contains(t, c.Post(s.path, without).Fails(400, "bad_request").Message, name)
			}
			if slices.Contains(append([]string{"status", "active", "billable", "occurredAt"}, s.required...), name) {
				require.Contains(t, c.Patch(path, object{name: nil}).Fails(400, "bad_request").Message, name+": cannot be cleared")
				continue
			}
			cleared := c.Patch(path, object{name: nil}).Is(200).Object()
			require.Empty(t, cleared[name], name)
			want := with(stored, object{name: cleared[name], "updatedAt": cleared["updatedAt"]})
			delete(want, strings.TrimSuffix(name, "Id")+"Name")
			require.Equal(t, want, cleared, "only %s changes", name)
			require.NotEqual(t, stored["updatedAt"], cleared["updatedAt"])
			require.Equal(t, cleared, c.Get(path).Object())
			require.Equal(t, value, c.Patch(path, object{name: value}).Is(200).Object()[name])
		}
		for _, own := range []string{"id", "teamId", "createdAt", "archivedAt", "user"} {
			c.Patch(path, object{own: "x"}).Fails(400, "bad_request")
		}
	}
	for _, s := range slices.Backward(samples) {
		c.Delete(s.path + "/" + s.id).Is(204)
		c.Get(s.path+"/"+s.id).Fails(404, "not_found")
		c.Delete(s.path+"/"+s.id).Fails(404, "not_found")
		require.JSONEq(t, `{"items":[],"nextCursor":null}`, string(c.Get(s.path).Body))
	}
	for _, table := range []string{"search_entries", "time_totals"} {
		left, err := exists(c.server.DB.Table(table))
		require.NoError(t, err)
		require.False(t, left, table)
	}
}

func TestDefaults(t *testing.T) {
	c := start(t)
	require.Subset(t, c.Post("/employees", object{"name": "E", "email": nil}).Is(201).Object(),
		object{"active": true, "skills": []any{}, "email": nil})
	project := c.Post("/projects", object{"name": "P"}).Is(201).Object()
	require.Subset(t, project, object{"status": "lead", "archivedAt": nil})
	note := object{"type": "note", "body": "b", "projectId": project["id"]}
	now := c.Post("/activities", note).Is(201).Object()
	require.Equal(t, now["createdAt"], now["occurredAt"])
	require.Equal(t, "2030-01-01T03:00:00Z",
		c.Post("/activities", with(note, object{"occurredAt": "2030-01-01T12:00:00+09:00"})).Object()["occurredAt"])
}

func TestBadInputNamesItsCause(t *testing.T) {
	c := start(t)
	project := c.add("/projects", object{"name": "P", "startDate": "2030-02-01"})
	cv := object{"employeeId": c.add("/employees", object{"name": "E"}), "title": "CV"}
	for _, bad := range []struct {
		path, cause string
		body        object
	}{
		{"/contacts", "name", object{"name": "  "}},
		{"/tasks", "title", object{"title": ""}},
		{"/cvs", "experience[0].role", with(cv, object{"experience": []object{{"role": " "}}})},
		{"/contacts", "email", object{"name": "C", "email": "nobody"}},
		{"/contacts", "NUL", object{"name": "C\x00"}},
		{"/tasks", "status", object{"title": "T", "status": "Done"}},
		{"/tasks", "dueDate", object{"title": "T", "dueDate": "2030-02-30"}},
		{"/activities", "at least one", object{"type": "note", "body": "b"}},
		{"/activities", "occurredAt", object{"type": "note", "body": "b", "projectId": project, "occurredAt": "9999-12-31T23:00:00-05:00"}},
		{"/time-entries", "minutes", object{"projectId": project, "date": "2030-01-01", "minutes": 1.5}},
	} {
		require.Contains(t, c.Post(bad.path, bad.body).Fails(400, "bad_request").Message, bad.cause)
	}
	require.Contains(t, c.Patch("/projects/"+project, object{"endDate": "2030-01-01"}).Fails(400, "bad_request").Message,
		"before the start")
	for _, query := range []string{"limit=0", "limit=many", "cursor=abc", "cursor=%00", "project_id=1", "status=closed"} {
		name, _, _ := strings.Cut(query, "=")
		require.Contains(t, c.Get("/tasks?"+query).Fails(400, "bad_request").Message, name)
	}
	c.Do("PUT", "/tasks", nil).Fails(405, "bad_request")
	require.Empty(t, c.all("/contacts", "id"))
}

func TestEachFilterSelects(t *testing.T) {
	c := start(t)
	first, second := c.populate(), c.populate()
	for i, s := range first {
		for name, value := range s.body {
			if strings.HasSuffix(name, "Id") {
				require.Equal(t, []string{s.id}, c.all(s.path+"?"+name+"="+value.(string), "id"), "%s by %s", s.path, name)
			}
		}
		for _, choice := range []struct {
			path, name, query string
			other             any
		}{
			{"/projects", "status", "active", "done"},
			{"/tasks", "status", "doing", "done"},
			{"/activities", "type", "call", "note"},
			{"/employees", "active", "false", true},
		} {
			if choice.path == s.path {
				c.Patch(s.path+"/"+second[i].id, object{choice.name: choice.other}).Is(200)
				require.Equal(t, []string{s.id}, c.all(s.path+"?"+choice.name+"="+choice.query, "id"))
			}
		}
		require.Equal(t, []string{second[i].id, s.id}, c.all(s.path, "id"))
	}
}

func TestArchivingHidesAProjectUntilItIsRestored(t *testing.T) {
	c := start(t)
	id := c.add("/projects", object{"name": "Old"})
	archived := c.Post("/projects/"+id+"/archive", nil).Is(200).Object()
	require.NotNil(t, archived["archivedAt"])
	require.Equal(t, archived, c.Post("/projects/"+id+"/archive", nil).Object())
	require.Equal(t, archived["archivedAt"], c.Patch("/projects/"+id, object{"notes": "n"}).Object()["archivedAt"])
	require.Empty(t, c.all("/projects", "id"))
	require.Equal(t, []string{id}, c.all("/projects?archived=true", "id"))
	require.Nil(t, c.Post("/projects/"+id+"/restore", nil).Is(200).Object()["archivedAt"])
	require.Equal(t, []string{id}, c.all("/projects", "id"))
}

func TestADeleteTakesNothingElseWithIt(t *testing.T) {
	c := start(t)
	referrers := map[string][]any{
		"/organizations": {"contacts", "projects", "activities"},
		"/contacts":      {"projects", "activities"},
		"/employees":     {"cvs", "tasks", "assignments"},
		"/projects":      {"tasks", "activities", "assignments", "time_entries"},
		"/tasks":         {"time_entries"},
		"/cvs":           {"attachments"},
	}
	for _, s := range c.populate() {
		if s.path == "/cvs" {
			c.add("/attachments?filename=cv.txt&parentType=cv&parentId="+s.id, []byte("text"))
		}
		if want := referrers[s.path]; want != nil {
			require.Equal(t, want, c.Delete(s.path+"/"+s.id).Fails(400, "bad_request").Details["referencedBy"])
			c.Get(s.path + "/" + s.id).Is(200)
		}
	}
}

func TestPagingNeitherSkipsNorRepeatsUnderWrites(t *testing.T) {
	c := start(t)
	var kept, doomed []string
	for range 30 {
		kept, doomed = append(kept, c.add("/tasks", object{"title": "item"})), append(doomed, c.add("/tasks", object{"title": "item"}))
	}
	require.Len(t, c.page("/tasks").Items, 25)
	require.Len(t, c.page("/tasks?limit=1000").Items, 50)

	var writers sync.WaitGroup
	defer writers.Wait()
	writers.Go(func() {
		for i := range kept {
			assert.Equal(t, 201, c.Post("/tasks", object{"title": "item"}).Status)
			assert.Equal(t, 200, c.Patch("/tasks/"+kept[i], object{"title": "item, edited"}).Status)
			assert.Equal(t, 204, c.Delete("/tasks/"+doomed[len(doomed)-1-i]).Status)
		}
	})
	for range 3 {
		for _, list := range []string{"/tasks?limit=1", "/search?query=item&limit=1"} {
			seen := c.all(list, "id")
			require.Subset(t, seen, kept)
			require.Len(t, distinct(slices.Clone(seen)), len(seen))
		}
	}
}

func TestConcurrentUpdatesOfDifferentFieldsAllLand(t *testing.T) {
	c := start(t)
	path := "/organizations/" + c.add("/organizations", object{"name": "old"})
	changes := object{"name": "n", "website": "w", "industry": "i", "address": "a", "notes": "t"}
	var writers sync.WaitGroup
	for name, value := range changes {
		writers.Go(func() { c.Patch(path, object{name: value}) })
	}
	writers.Wait()
	require.Subset(t, c.Get(path).Object(), changes)
}

func TestSeedingAddsEveryTypeOnce(t *testing.T) {
	c := start(t)
	lists := []string{
		"organizations",
		"contacts",
		"employees",
		"cvs",
		"projects",
		"tasks",
		"activities",
		"assignments",
		"documents",
		"time-entries",
	}
	everything := func() (ids []string) {
		require.NoError(t, Service().Seed(t.Context(), c.server.DB, c.Caller))
		for _, list := range lists {
			found := c.all("/"+list, "id")
			require.NotEmpty(t, found, list)
			ids = append(ids, found...)
		}
		return ids
	}
	first := everything()
	require.Equal(t, first, everything())
	require.Equal(t, []string{"Agreed scope"}, c.all("/search?query=scope", "title"))

	robot := c.otherTeam(map[string]string{"plan": "free"}).key("service", "projects:read")
	require.NoError(t, Service().Seed(t.Context(), c.server.DB, robot.Caller))
	require.Len(t, robot.all("/projects", "id"), 2)
}
