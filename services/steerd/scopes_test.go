package steerd

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// only returns the same person's key with just these scopes.
func (c client) only(scopes ...string) client {
	caller := *c.Caller
	caller.Scopes = scopes
	return c.as(&caller)
}

// scope is the one that allows access, "read" or "write", to the sample.
func (s sample) scope(access string) string {
	return strings.ReplaceAll(s.path[1:], "-", "_") + ":" + access
}

func TestWithoutTheReadScopeAWriteReturnsOnlyTheIDAndWhatWasSent(t *testing.T) {
	c := start(t)
	for _, s := range c.populate() {
		writer, path := c.only(s.scope("write")), s.path+"/"+s.id
		require.Equal(t, object{"id": s.id}, writer.Patch(path, object{}).Is(200).Object())

		one := object{s.required[0]: s.body[s.required[0]]}
		require.Equal(t, with(one, object{"id": s.id}), writer.Patch(path, one).Is(200).Object())

		created := writer.Post(s.path, s.body).Is(201).Object()
		require.Equal(t, with(s.body, object{"id": created["id"]}), created)
		c.Get(s.path + "/" + created["id"].(string)).Is(200)

		if s.path == "/projects" {
			for _, verb := range []string{"/restore", "/archive", "/archive", "/restore"} {
				require.Equal(t, object{"id": s.id}, writer.Post(path+verb, nil).Is(200).Object())
			}
		}

		both := c.only(s.scope("write"), s.scope("read"))
		changed := both.Patch(path, object{}).Is(200).Object()
		require.Equal(t, both.Get(path).Object(), changed)
	}
}

func TestWithoutTheReadScopeAnUploadReturnsOnlyTheIDAndWhatWasSent(t *testing.T) {
	c := start(t)
	project := c.add("/projects", object{"name": "P"})
	writer := c.only("documents:write", "attachments:write", "projects:read")
	for path, parent := range map[string]object{
		"/documents?": {},
		"/attachments?parentType=project&parentId=" + project + "&": {"parentType": "project", "parentId": project},
	} {
		file := writer.WithHeader("Content-Type", "text/plain").Post(path+"filename=a.txt", []byte("abc")).Is(201).Object()
		require.NotEmpty(t, file["id"])
		require.Len(t, file["sha256"], 64)
		require.Equal(t, with(parent, object{
			"id": file["id"], "title": "a.txt", "filename": "a.txt", "contentType": "text/plain", "size": 3.0,
			"sha256": file["sha256"],
		}), file)
	}
}

// Were a lone date compared with the stored one, a few guesses would find that.
func TestWithoutTheReadScopeARefusalDoesNotDependOnStoredDates(t *testing.T) {
	c := start(t)
	for _, s := range c.populate() {
		if s.body["startDate"] == nil {
			continue
		}
		writer, path := c.only(s.scope("write")), s.path+"/"+s.id
		for _, name := range []string{"startDate", "endDate"} {
			early := writer.Patch(path, object{name: "2000-01-01"}).Fails(400, "bad_request")
			late := writer.Patch(path, object{name: "2099-01-01"}).Fails(400, "bad_request")
			require.Equal(t, early.Message, late.Message)
			require.Contains(t, early.Message, s.scope("read"))
		}
		writer.Patch(path, object{"startDate": "2031-01-01", "endDate": "2031-01-02"}).Is(200)
		writer.Patch(path, object{"endDate": nil}).Is(200)
		c.Patch(path, object{"endDate": "2031-01-03"}).Is(200)
	}
}

func TestARefusedDeleteNamesOnlyTypesThatTheKeyMayRead(t *testing.T) {
	c := start(t)
	path := "/organizations/" + c.populate()[0].id

	refused := c.only("organizations:write", "projects:read").Delete(path).Fails(400, "bad_request")
	require.Equal(t, []any{"projects"}, refused.Details["referencedBy"])
	require.NotRegexp(t, "contacts|activities", refused.Message)

	refused = c.only("organizations:write").Delete(path).Fails(400, "bad_request")
	require.Equal(t, []any{}, refused.Details["referencedBy"])
	require.Contains(t, refused.Message, "other records refer to it")
}

func TestANameIsBesideEachIDWhoseTypeTheKeyMayRead(t *testing.T) {
	c := start(t)
	names := map[string]string{
		"organization": "Zebra Ltd", "contact": "Buyer", "employee": "Engineer", "project": "Crossing",
		"task": "Paint zebra",
	}
	for _, s := range c.populate() {
		path := s.path + "/" + s.id
		for field := range s.body {
			referred, isReference := strings.CutSuffix(field, "Id")
			if !isReference {
				continue
			}
			blind := c.only(s.scope("read"), s.scope("write"), referred+"s:write")
			sighted := c.only(s.scope("read"), s.scope("write"), referred+"s:read")
			for key, want := range map[client]any{blind: nil, sighted: names[referred]} {
				records := []object{key.Get(path).Object(), key.page(s.path).Items[0], key.Patch(path, object{}).Object()}
				if s.path != "/time-entries" {
					for _, found := range key.page("/search?query=zebra").Items {
						if found["id"] == s.id {
							records = append(records, found["record"].(object))
						}
					}
					require.Len(t, records, 4)
				}
				for _, record := range records {
					require.Equal(t, want, record[referred+"Name"], "%s of %s", field, s.path)
				}
			}
		}
	}
}

func TestANameFollowsItsRecord(t *testing.T) {
	c := start(t)
	first, second := c.add("/projects", object{"name": "First"}), c.add("/projects", object{"name": "Second"})
	task := c.Post("/tasks", object{"title": "T", "projectId": first}).Is(201).Object()
	require.Equal(t, "First", task["projectName"])

	path := "/tasks/" + task["id"].(string)
	require.Equal(t, "Second", c.Patch(path, object{"projectId": second}).Object()["projectName"])
	c.Patch("/projects/"+second, object{"name": "Renamed"}).Is(200)
	require.Equal(t, "Renamed", c.Get(path).Object()["projectName"])
	require.NotContains(t, c.Patch(path, object{"projectId": nil}).Object(), "projectName")

	files := "/attachments?parentType=task&parentId=" + task["id"].(string)
	c.add(files+"&filename=a.txt", []byte("text"))
	require.Equal(t, []string{"T"}, c.all(files, "parentName"))
}
