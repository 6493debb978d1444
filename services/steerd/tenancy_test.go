package steerd

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
)

func TestAnotherTeamsRecordIsNotFound(t *testing.T) {
	c := start(t)
	rival := c.otherTeam(nil)
	ours, theirs := c.populate(), rival.populate()
	for i, their := range theirs {
		path, our := their.path+"/"+their.id, ours[i]
		before := rival.Get(path).Object()
		require.Equal(t, c.Get(their.path+"/none").Fails(404, "not_found").Message, c.Get(path).Fails(404, "not_found").Message)
		c.Patch(path, our.body).Fails(404, "not_found")
		c.Delete(path).Fails(404, "not_found")
		if their.path == "/projects" {
			c.Post(path+"/archive", nil).Fails(404, "not_found")
			c.Post(path+"/restore", nil).Fails(404, "not_found")
		}
		for name, id := range their.body {
			if strings.HasSuffix(name, "Id") {
				require.Equal(t, name, c.Post(our.path, with(our.body, object{name: id})).Fails(404, "not_found").Details["field"])
				c.Patch(our.path+"/"+our.id, object{name: id}).Fails(404, "not_found")
				c.Get(our.path+"?"+name+"="+id.(string)).Fails(404, "not_found")
			}
		}
		require.Equal(t, before, rival.Get(path).Object())
		require.Equal(t, []string{our.id}, c.all(our.path, "id"))
	}

	parent := "?parentType=organization&parentId=" + theirs[0].id
	c.Get("/attachments"+parent).Fails(404, "not_found")
	for list, query := range map[string]string{"/documents": "?", "/attachments": parent + "&"} {
		path := list + "/" + rival.add(list+query+"filename=zebra.txt", []byte("text"))
		c.Get(path).Fails(404, "not_found")
		c.Get(path+"/content").Fails(404, "not_found")
		c.Delete(path).Fails(404, "not_found")
		rival.Get(path + "/content").Is(200)
	}
	c.Post("/attachments"+parent+"&filename=a", []byte("text")).Fails(404, "not_found")
	require.Empty(t, c.all("/documents", "id"))

	var searchable []string
	for _, our := range ours[:len(ours)-1] {
		searchable = append(searchable, our.id)
	}
	require.ElementsMatch(t, searchable, c.all("/search?query=zebra", "id"))
	require.Empty(t, c.otherTeam(nil).all("/search?query=zebra", "id"))
	for _, groupBy := range []string{"project", "organization", "user", "day"} {
		require.Equal(t, Sums{Minutes: 90, Entries: 1}, c.summary("2030-01-01", "2030-12-31", groupBy).Total)
	}
	require.Len(t, c.all("/time-entries?from=2030-01-01", "id"), 1)
	require.Equal(t, c.Get("/time-entries?userId=none").Fails(400, "bad_request").Message,
		c.Get("/time-entries?userId="+rival.Caller.Creator.ID).Fails(400, "bad_request").Message)
}

func TestACursorWorksOnlyInItsOwnTeamAndList(t *testing.T) {
	c := start(t)
	rival := c.otherTeam(nil)
	for range 2 {
		c.add("/tasks", object{"title": "item"})
		rival.add("/tasks", object{"title": "item"})
	}
	lists := []string{"/tasks?limit=1", "/tasks?status=open&limit=1", "/search?query=item&limit=1", "/search?query=it&limit=1"}
	for _, list := range lists {
		cursor := "&cursor=" + *c.page(list).NextCursor
		require.Len(t, c.page(list+cursor).Items, 1)
		rival.Get(list+cursor).Fails(400, "bad_request")
		for _, other := range append(lists, "/contacts?limit=1") {
			if other != list {
				c.Get(other+cursor).Fails(400, "bad_request")
			}
		}
	}
}

func TestATokenOfAnotherEnvironmentOrProductIs401(t *testing.T) {
	c := start(t)
	get := func(environment, product string) *chassistest.Response {
		return c.server.WithToken(chassistest.Token(t, environment, product, c.Caller)).Get(Prefix + "/contacts")
	}
	get(chassistest.Environment, "steerd").Is(200)
	get("staging", "steerd").Fails(401, "invalid_token")
	get(chassistest.Environment, "stuckbot").Fails(401, "invalid_token")
}
