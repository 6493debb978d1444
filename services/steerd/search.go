package steerd

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

const maxQueryWords = 20

// principals are searched first: whoever types a company's name wants the company
// before the notes that mention it.
var principals = []string{"organization", "contact", "employee", "project"}

type searchInput struct {
	Query string   `query:"query" required:"true" minLength:"1" maxLength:"200" doc:"A few words, or starts of words, that must all occur. No operators or wildcards."`
	Types []string `query:"types,explode" enum:"organization,contact,employee,project,cv,task,activity,assignment,document,attachment" doc:"Only these types. Omit for all that the key may read."`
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

// place is where a match stands in the order of results.
type place struct {
	Tier  uint8  `json:"t"`
	Count uint32 `json:"n"`
}

type placedEntry struct {
	entry
	place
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
	types, tiers, err := s.searchScope(in.Types)
	if err != nil {
		return nil, err
	}
	words := splitWords(in.Query)
	if len(words) == 0 || len(words) > maxQueryWords {
		return nil, chassis.Invalidf("query", "must have 1 to %d words made of letters or digits", maxQueryWords)
	}
	keyset := chassis.NewKeyset[place](s.team, "search", words, distinct(in.Types))
	after, err := keyset.After(in.Cursor)
	if err != nil {
		return nil, err
	}
	matches, err := s.matchTiers(tiers, words, after, in.rows())
	if err != nil {
		return nil, err
	}
	matches, next := chassis.Page(keyset, matches, in.size(), func(m placedEntry) place { return m.place })
	items, err := s.loadHits(matches)
	return &searchPage{Items: items, NextCursor: next, Searched: types}, err
}

// searchScope returns the types asked for that the caller may read, and their
// facets: the principals', then the others'.
func (s *session) searchScope(asked []string) (types []string, tiers [2][]string, _ error) {
	var scopes []string
	for _, resource := range catalog {
		k := resource.describe()
		if !k.searchable() || len(asked) > 0 && !slices.Contains(asked, k.name) {
			continue
		}
		scope := k.plural + ":read"
		if scopes = append(scopes, scope); !s.caller.HasScope(scope) {
			continue
		}
		types = append(types, k.name)
		switch {
		case slices.Contains(principals, k.name):
			tiers[0] = append(tiers[0], k.name)
		case k == &attachments.kind:
			for _, parent := range parentTypes {
				if s.caller.HasScope(readScope(parent)) {
					tiers[1] = append(tiers[1], attachmentFacet(parent))
				}
			}
		default:
			tiers[1] = append(tiers[1], k.name)
		}
	}
	return types, tiers, chassis.CheckScope(s.caller, scopes...)
}

func (s *session) matchTiers(tiers [2][]string, words []string, after *place, limit int) (matches []placedEntry, _ error) {
	last, err := s.lastSeq()
	if err != nil {
		return nil, err
	}
	for i, facets := range tiers {
		tier, newest := uint8(i), last
		if len(facets) == 0 || len(matches) == limit || after != nil && tier < after.Tier {
			continue
		}
		if after != nil && tier == after.Tier {
			newest = last>>teamShift<<teamShift + int64(after.Count) - 1
		}
		entries, err := s.match(facets, words, newest, limit-len(matches))
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			matches = append(matches, placedEntry{e, place{Tier: tier, Count: uint32(e.Seq)}})
		}
	}
	return matches, nil
}

// loadHits reads the matches' records, less any deleted since they matched.
func (s *session) loadHits(matches []placedEntry) ([]hit, error) {
	idsByType, order := map[string][]string{}, map[string]int{}
	for i, m := range matches {
		idsByType[m.Type], order[m.RecordID] = append(idsByType[m.Type], m.RecordID), i
	}
	all := []hit{}
	for _, resource := range catalog {
		if ids := idsByType[resource.describe().name]; len(ids) > 0 {
			hits, err := resource.hits(s, ids)
			if err != nil {
				return nil, err
			}
			all = append(all, hits...)
		}
	}
	slices.SortFunc(all, func(a, b hit) int { return order[a.ID] - order[b.ID] })
	return all, nil
}

func (r *resource[T, F]) hits(s *session, ids []string) (hits []hit, _ error) {
	var rows []*T
	if err := s.from(r.plural).Where("id IN ?", ids).Find(&rows).Error; err != nil {
		return nil, err
	}
	for _, row := range rows {
		title := append(searchText(reflect.ValueOf(row)), "")[0]
		hits = append(hits, hit{Type: r.name, ID: recordOf(row).ID, Title: fmt.Sprintf("%.200s", title), Record: row})
	}
	return hits, r.addNames(s, rows...)
}
