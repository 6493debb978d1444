package rest

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func TestTheTreeFindsThePlainestRoute(t *testing.T) {
	method := rapid.SampledFrom([]string{"GET", "PUT"})
	path := func(segments ...string) *rapid.Generator[[]string] {
		return rapid.SliceOfN(rapid.SampledFrom(segments), 1, 3)
	}
	testbed.Check(t, 2000, func(t *rapid.T) {
		tree := &routes{next: map[string]*routes{}}
		var all []route
		for _, segments := range rapid.SliceOfN(path("a", "S", "{x}", "{x}.a"), 1, 20).Draw(t, "routes") {
			operation := &gateway.Operation{
				Operation: &plugin.Operation{Method: method.Draw(t, "method"), Path: "/" + strings.Join(segments, "/")},
			}
			all = append(all, route{plugin.ParseTemplate(operation.Path), operation})
			tree.add(all[len(all)-1])
		}
		segments, asked := path("A", "s", "ſ", "s.a", "c").Draw(t, "path"), method.Draw(t, "asked")
		all = slices.DeleteFunc(all, func(r route) bool { return !r.template.Match(segments, nil) })
		slices.SortStableFunc(all, func(a, b route) int { return a.template.Compare(b.template) })

		found, others := tree.find(asked, segments, 0)
		if i := slices.IndexFunc(all, func(r route) bool { return r.operation.Method == asked }); i >= 0 {
			require.Equal(t, &all[i], found)
		} else {
			require.Nil(t, found)
			require.Len(t, others, len(all))
		}
	})
}
