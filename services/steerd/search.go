package steerd

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

const maxQueryWords = 20

//nolint:lll // a struct tag cannot be wrapped
type searchInput struct {
	Query string   `query:"query" required:"true" maxLength:"200" doc:"No operators or wildcards."`
	Types []string `query:"types,explode" enum:"organization,contact,employee,project,cv,task,activity,assignment,document,attachment" doc:"Default: all readable."`
	Paging
}

type searchPage struct {
	Items      []hit    `json:"items"`
	NextCursor *string  `json:"nextCursor" doc:"Null on the last page."`
	Searched   []string `json:"searchedTypes" doc:"The types asked for, less those that the key may not read."`
}

type hit struct {
	Type   string `json:"type"`
	ID     string `json:"id"`
	Title  string `json:"title"`
	Record any    `json:"record" doc:"The whole record."`
}

// searchable leaves out time entries, which not everyone with their scope may see.
func (k *kind) searchable() bool { return k.admit == nil }

func registerSearch(a *api) {
	filters := slices.DeleteFunc(fieldsOf[searchInput]("query"), func(f field) bool { return f.Name == "Query" })
	routeJSON(a, huma.Operation{
		OperationID: "search", Summary: "Search", Method: http.MethodGet, Path: "/search",
		Middlewares: huma.Middlewares{checkFilters(filters...)},
	}, search)
}

func search(s *session, in *searchInput) (*searchPage, error) {
	types, facets, err := s.searchScope(in.Types)
	if err != nil {
		return nil, err
	}
	if count := len(distinct(splitWords(in.Query))); count == 0 || count > maxQueryWords {
		return nil, chassis.Invalidf("query", "must have 1 to %d words made of letters or digits", maxQueryWords)
	}
	wanted := queryVariants(in.Query)
	keyset := chassis.NewKeyset[place](s.team, "search", wanted, distinct(in.Types))
	after, err := keyset.After(in.Cursor)
	if err != nil {
		return nil, err
	}
	matches, err := s.match(s.rankQueries(facets, wanted), after, in.rows())
	if err != nil {
		return nil, err
	}
	matches, next := chassis.Page(keyset, matches, in.size(), entry.place)
	items, err := s.loadHits(matches)
	return &searchPage{Items: items, NextCursor: next, Searched: types}, err
}

// searchScope returns the types asked for that the caller may read, and their
// facets by whether they are primary types.
func (s *session) searchScope(asked []string) (types []string, facets map[bool][]string, _ error) {
	var scopes []string
	facets = map[bool][]string{}
	for _, resource := range catalog {
		k := resource.describe()
		if !k.searchable() || len(asked) > 0 && !slices.Contains(asked, k.name) {
			continue
		}
		scopes = append(scopes, k.plural+":read")
		if k.readableBy(s) {
			principal := slices.Contains(primaryTypes, k.name)
			types = append(types, k.name)
			facets[principal] = append(facets[principal], s.facetsOf(k)...)
		}
	}
	return types, facets, chassis.CheckScope(s.caller, scopes...)
}

// facetsOf returns the parts of the index that hold what the caller may read of a readable kind.
func (s *session) facetsOf(k *kind) (facets []string) {
	if k != &attachments.kind {
		return []string{k.name}
	}
	for _, parent := range parentTypes {
		if s.caller.HasScope(readScope(parent)) {
			facets = append(facets, attachmentFacet(parent))
		}
	}
	return facets
}

// loadHits reads the matches' records, less any deleted since they matched.
func (s *session) loadHits(matches []entry) ([]hit, error) {
	all := []hit{}
	err := eachType(matches, func(resource collection, ids []string) error {
		hits, err := resource.hits(s, ids)
		all = append(all, hits...)
		return err
	})
	order := map[string]int{}
	for i, m := range matches {
		order[m.RecordID] = i
	}
	slices.SortFunc(all, func(a, b hit) int { return order[a.ID] - order[b.ID] })
	return all, err
}

func (r *resource[T, F]) hits(s *session, ids []string) (hits []hit, _ error) {
	rows, err := r.getAll(s, ids)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		title := append(searchText(row), text{})[0].value
		hits = append(hits, hit{Type: r.name, ID: recordOf(row).ID, Title: fmt.Sprintf("%.200s", title), Record: row})
	}
	return hits, r.addNames(s, rows...)
}
