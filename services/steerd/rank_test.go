package steerd

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func searchFor(query string) string { return "/search?query=" + url.QueryEscape(query) }

func TestARecordComesBeforeThoseThatMentionIt(t *testing.T) {
	c := start(t)
	maria := c.add("/contacts", object{"name": "Maria Berg", "email": "mb@acme.example", "phone": "555-0100"})
	acme := c.add("/organizations", object{"name": "Acme Ltd"})
	task := c.add("/tasks", object{"title": "Renew the lease"})
	for i := range 30 {
		const mention = "Ask Maria Berg (mb@acme.example, 555-0100) to renew the lease."
		c.add("/contacts", object{"name": "Maria Bergmann", "email": fmt.Sprint(i, "@acme.example"), "notes": mention})
		c.add("/activities", object{"type": "note", "body": mention, "contactId": maria})
		c.add("/tasks", object{"title": "Call Maria Berg"})
	}
	for query, want := range map[string]string{
		"Maria Berg": maria, "berg": maria, "Berg, Maria": maria, "mb@acme.example": maria, "5550100": maria,
		"acme": acme, "renew lease": task,
	} {
		require.Equal(t, want, c.page(searchFor(query)).Items[0]["id"], query)
	}
}

func TestEveryRankComesInItsTurnAtAnyPageSize(t *testing.T) {
	c := start(t)
	ranked := []sample{
		{path: "/contacts", body: object{"name": "Berg"}},
		{path: "/projects", body: object{"name": "Berg portal"}},
		{path: "/organizations", body: object{"name": "Bergmann"}},
		{path: "/employees", body: object{"name": "E", "email": "berg@example.com"}},
		{path: "/tasks", body: object{"title": "Berg"}},
		{path: "/contacts", body: object{"name": "C", "notes": "Berg"}},
		{path: "/tasks", body: object{"title": "T", "notes": "Berg"}},
	}
	byRank := make([][]string, len(ranked))
	testbed.Check(t, 40, func(t *rapid.T) {
		gap := rapid.SampledFrom([]int{0, 0, 200, 5000, 1 << 20}).Draw(t, "records between")
		require.NoError(t, c.server.DB.Exec("UPDATE teams SET indexed = indexed + ?", gap).Error)
		rank := rapid.IntRange(0, len(ranked)-1).Draw(t, "rank")
		byRank[rank] = slices.Insert(byRank[rank], 0, c.add(ranked[rank].path, ranked[rank].body))
		require.Equal(t, slices.Concat(byRank...), c.pagesOf(t, "/search", object{"query": "berg"}))
	})
	require.NotContains(t, byRank, []string(nil))
}

func TestSearchFindsOtherSpellings(t *testing.T) {
	for _, spelling := range []struct {
		text          string
		finds, misses []string
	}{
		{"Conan O'Brien", []string{"obrien", "obri", "o brien", "O’Brien", "conan obrien", "brien"}, []string{"obrian"}},
		{"Pat Obrien", []string{"O'Brien", "pat o'brien"}, []string{"o'brien conan"}},
		{"Ann McDonald", []string{"Mc Donald", "ann mc donald", "mc don"}, []string{"mac donald"}},
		{"Ann Mc Donald", []string{"McDonald", "mcdonald ann"}, []string{"annm"}},
		{"Eva Vanderberg", []string{"eva van der berg"}, nil},
		{"Jörg MÜLLER", []string{"mueller", "muller", "müller", "joerg muell"}, []string{"miller"}},
		{"Joerg Mueller", []string{"Müller", "jörg mu\u0308ller"}, nil},
		{"Søren Åberg", []string{"soeren aaberg", "soren aberg"}, nil},
		{"+49 (0)30 1234-567", []string{"49301234567", "+49301234567", "0049301234567"}, nil},
		{"+49 30 1234-567", []string{"0301234567", "1234567"}, []string{"1234568"}},
		{"(555) 010-0199", []string{"5550100199", "555010", "555.010.0199", "0100199"}, []string{"5550100198"}},
		{"089 / 12 34 56 78", []string{"+49 89 12345678", "00498912345678"}, []string{"+49 30 12345678", "498912345678"}},
		{"212-010-0199", []string{"+1 (212) 010-0199", "+12120100199"}, []string{"+1 312 010 0199"}},
		{"01 234 5678", []string{"+353 1 234 5678"}, nil},
		{"+15550100199", []string{"(555) 010-0199", "+1 555 010 0199", "5550100199"}, []string{"555 010 0198"}},
		{strings.Repeat("a", 40), []string{strings.Repeat("a", 33)}, []string{strings.Repeat("a", 32) + " b"}},
	} {
		c := start(t)
		want := []string{
			c.add("/contacts", object{"name": spelling.text}),
			c.add("/contacts", object{"name": "C", "phone": spelling.text}),
			c.add("/tasks", object{"title": "T", "notes": "Ring " + spelling.text + " today."}),
		}
		for _, query := range spelling.finds {
			require.Equal(t, want, c.all(searchFor(query), "id"), "%s in %s", query, spelling.text)
		}
		for _, query := range spelling.misses {
			require.Empty(t, c.all(searchFor(query), "id"), "%s in %s", query, spelling.text)
		}
	}
}

// Ranks leave out the matches of the rank before, which is sound only if each level holds the last.
func TestEachLevelOfTheIndexHoldsTheOneBefore(t *testing.T) {
	texts := rapid.StringOfN(rapid.SampledFrom([]rune("abüø東 '-+%019()")), 0, 50, -1)
	testbed.Check(t, 300, func(t *rapid.T) {
		levels := wordsByLevel([]text{{nameField, texts.Draw(t, "name")}, {shortField, texts.Draw(t, "short")}})
		for level := range anywhere {
			require.Subset(t, levels[level+1], levels[level])
		}
	})
}

func TestTheLargestRecordIsStillFoundByEachWord(t *testing.T) {
	c := start(t)
	count := 0
	filler := func(length int) string {
		var words []string
		for range length / 32 {
			count++
			words = append(words, fmt.Sprintf("%c%cü-abcdefghijklmnopqrstuvwxyz", 'a'+count%26, 0x1200+count/26))
		}
		return strings.Join(words, " ")
	}
	var jobs []object
	for range 30 {
		jobs = append(jobs, object{"role": filler(200), "company": filler(200), "description": filler(1500) + " last"})
	}
	id := c.add("/cvs", object{
		"employeeId": c.add("/employees", object{"name": "E"}), "title": "Huge",
		"summary": filler(10000), "experience": jobs,
	})
	require.Equal(t, []string{id}, c.all(searchFor("huge last"), "id"))
}
