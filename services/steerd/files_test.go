package steerd

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

func TestAFilesLife(t *testing.T) {
	c := start(t)
	parent := "parentType=project&parentId=" + c.add("/projects", object{"name": "P"})
	bytes := []byte("<html>\x00\xff<script>")
	for _, list := range []string{"/documents?", "/attachments?" + parent} {
		file := c.WithHeader("Content-Type", "text/html").Post(list+"&filename=r%C3%A9sum%C3%A9.html", bytes).Is(201).Object()
		require.Subset(t, file, object{
			"title": "résumé.html", "filename": "résumé.html", "contentType": "text/html",
			"size": float64(len(bytes)), "sha256": fmt.Sprintf("%x", sha256.Sum256(bytes)),
		})
		download := strings.TrimPrefix(file["downloadPath"].(string), Prefix)
		path := strings.TrimSuffix(download, "/content")
		require.Equal(t, file, c.Get(path).Is(200).Object())
		require.Equal(t, []object{file}, c.page(list).Items)
		require.Equal(t, bytes, c.Get(download).Is(200).Body)
		require.Equal(t, []string{"résumé.html"}, c.all("/search?query=resume", "title"))

		c.Post(list+"&filename=big", make([]byte, chassis.MaxFile+1)).Fails(413, "bad_request")
		c.Delete(path).Is(204)
		c.Get(download).Fails(404, "not_found")
		require.Empty(t, c.page(list).Items)
	}
	left, err := exists(c.server.DB.Table("contents"))
	require.NoError(t, err)
	require.False(t, left)
}

func TestAnAttachmentNeedsItsParentsReadScope(t *testing.T) {
	c := start(t)
	list := "/attachments?parentType=employee&parentId=" + c.add("/employees", object{"name": "E"})
	path := "/attachments/" + c.add(list+"&filename=a.txt&title=Contract", []byte("text"))
	require.Empty(t, c.all("/attachments?parentType=task&parentId="+c.add("/tasks", object{"title": "T"}), "id"))

	outsider := c.key("owner", "attachments:read", "attachments:write", "projects:read")
	for _, read := range []string{list, path, path + "/content"} {
		require.Equal(t, "employees:read", outsider.Get(read).Fails(403, "forbidden").Details["required_scope"])
	}
	outsider.Post(list+"&filename=a.txt", []byte("text")).Fails(403, "forbidden")
	outsider.Delete(path).Fails(403, "forbidden")
	outsider.Get(strings.Replace(list, "employee", "project", 1)).Fails(404, "not_found")
	require.Empty(t, outsider.all("/search?query=contract", "id"))
	require.Len(t, c.key("viewer", "attachments:read", "employees:read").all("/search?query=contract", "id"), 1)
}
