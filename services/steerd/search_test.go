package steerd

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"
)

func TestSearchMatchesStartsOfWords(t *testing.T) {
	c := start(t)
	for _, name := range []string{
		"Café Zürich", "Søren Łódź Straße", "100% cotton", "1000 things", "a_b", "axb", "C++ shop", "cat + dog",
		"東京商事", "Ελλάδα", "buyer@example.com",
	} {
		c.add("/organizations", object{"name": name})
	}
	for query, want := range map[string][]string{
		"CAFE zur": {"Café Zürich"}, "cafe\u0301": {"Café Zürich"}, "cafe cotton": {}, "afe": {},
		"soren lodz STRASSE": {"Søren Łódź Straße"}, "ΕΛΛΑΔΑ": {"Ελλάδα"}, "東京": {"東京商事"},
		"100": {"1000 things", "100% cotton"}, "100%": {"100% cotton"}, "%": {"100% cotton"}, "c%n": {},
		"a_b": {"a_b"}, "_": {"a_b"}, "c++": {"C++ shop"}, "Buyer@Example.com": {"buyer@example.com"},
		`"cat" OR axb`: {}, `'cat':* & !(dog)`: {"cat + dog"},
	} {
		require.Equal(t, want, c.all("/search?query="+url.QueryEscape(query), "title"), query)
	}
	for _, query := range []string{"", "***", "a b c d e f g h i j k l m n o p q r s t u"} {
		require.Contains(t, c.Get("/search?query="+url.QueryEscape(query)).Fails(400, "bad_request").Message, "query")
	}
}

func TestSearchFollowsEditsAndDeletes(t *testing.T) {
	c := start(t)
	path := "/contacts/" + c.add("/contacts", object{"name": "Before"})
	edited := c.Patch(path, object{"name": "After"}).Is(200).Object()
	require.Empty(t, c.all("/search?query=before", "id"))
	require.Equal(t, []object{{"type": "contact", "id": edited["id"], "title": "After", "record": edited}},
		c.page("/search?query=after").Items)
	c.Delete(path).Is(204)
	require.Empty(t, c.all("/search?query=after", "id"))
}

func TestSearchCoversWhatTheKeyMayRead(t *testing.T) {
	c := start(t)
	c.populate()
	require.Equal(t, []string{"organization", "employee", "contact", "assignment", "task", "project", "activity", "cv"},
		c.all("/search?query=zebra&limit=3", "type"))
	require.Equal(t, []string{"contact", "cv"}, c.all("/search?query=zebra&types=cv&types=contact", "type"))

	narrow := c.key("owner", "tasks:read", "contacts:write", "time_entries:read")
	require.Equal(t, []string{"task"}, narrow.all("/search?query=zebra", "type"))
	require.Equal(t, []any{"task"}, narrow.Get("/search?query=zebra&types=task&types=contact").Object()["searchedTypes"])
	narrow.Get("/search?query=zebra&types=contact").Fails(403, "forbidden")
	narrow.Get("/search?query=zebra&types=time_entry").Fails(400, "bad_request")
}

func TestSearchReachesEntriesOfAnyAge(t *testing.T) {
	c := start(t)
	var want []string
	for _, gap := range []int{0, 1 << 22, 1 << 18, 1 << 14, 1 << 10, 255, 0, 0} {
		require.NoError(t, c.server.DB.Exec("UPDATE teams SET indexed = indexed + ?", gap).Error)
		want = append(want, c.add("/tasks", object{"title": "item"}))
	}
	slices.Reverse(want)
	for _, limit := range []string{"1", "3", "50"} {
		require.Equal(t, want, c.all("/search?query=item&limit="+limit, "id"))
	}
}

func TestSearchMissesAndRepeatsNothingAtTheEndsOfRuns(t *testing.T) {
	c := start(t)
	var want []string
	for _, edge := range []int{1 << 8, 1 << 12, 1 << 16, 1 << 20, 1<<20 + 1<<12, 1<<20 + 1<<12 + 1<<8} {
		require.NoError(t, c.server.DB.Exec("UPDATE teams SET indexed = ?", edge-2).Error)
		for range 3 {
			want = append(want, c.add("/tasks", object{"title": "item"}))
		}
	}
	slices.Reverse(want)
	for _, limit := range []string{"2", "5", "50"} {
		require.Equal(t, want, c.all("/search?query=item&limit="+limit, "id"))
	}
}

func TestSearchFindsTheNewestOfManyOldMatches(t *testing.T) {
	c := start(t)
	var want []string
	_, err := write(newSession(t.Context(), c.server.DB, c.Caller), func(s *session) (struct{}, error) {
		for _, count := range []int{1100, 3, 1} {
			for range count {
				item := &task{Title: "item", Status: "open"}
				require.NoError(t, tasks.save(s, nil, item))
				want = append(want, item.ID)
			}
			require.NoError(t, s.from("teams").Update("indexed", gorm.Expr("indexed + 100000")).Error)
		}
		return struct{}{}, nil
	})
	require.NoError(t, err)
	slices.Reverse(want)
	require.Equal(t, want, c.all("/search?query=item&limit=50", "id"))
}

func FuzzTextIsFoundByItsOwnWords(f *testing.F) {
	for _, seed := range []string{"Straße ǅ İ", "a_b%%c++", "㍿ﬃ 한국어", strings.Repeat("é", 40), "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.Subset(t, matchingWords("before "+text+" after"), splitWords(text))
	})
}
