package onboard

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
)

// selection remembers which of its choices have matched.
type selection struct {
	Spec
	matched map[string]bool
}

func (s selection) match(flag string, choices []string, fits func(choice string) bool) (found bool) {
	for _, choice := range choices {
		if fits(strings.TrimSpace(choice)) {
			found, s.matched[flag+choice] = true, true
		}
	}
	return found
}

func (s selection) names(c openapi.Candidate) bool {
	return s.match("operation", s.Operations, func(name string) bool {
		return strings.EqualFold(name, c.Name) || strings.EqualFold(name, c.ID) && c.ID != "" ||
			strings.EqualFold(name, c.Method+" "+c.Path)
	})
}

func (s selection) selects(c openapi.Candidate) bool {
	tagged := s.match("tag", s.Tags, func(tag string) bool {
		return slices.ContainsFunc(c.Tags, func(own string) bool { return strings.EqualFold(own, tag) }) || tag == area(c)
	})
	under := s.match("path", s.Paths, func(path string) bool {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.Trim(strings.TrimSuffix(path, "/*"), "/")), `\*`, ".*")
		fits, _ := regexp.MatchString(`(?i)^/`+pattern+`(/|$)`, c.Path)
		return fits || pattern == ""
	})
	return s.names(c) || tagged || under || len(s.Tags)+len(s.Paths)+len(s.Operations) == 0
}

// check refuses a choice that selects nothing, which is most likely misspelt.
func (s selection) check(survey *openapi.Survey) error {
	var areas []string
	for _, c := range survey.Operations {
		areas = append(areas, area(c))
	}
	slices.Sort(areas)
	for flag, choices := range map[string][]string{"tag": s.Tags, "path": s.Paths, "operation": s.Operations} {
		for _, choice := range choices {
			if !s.matched[flag+choice] {
				return fmt.Errorf("--%s %s selects no operation; the document's tags are %.1000s",
					flag, choice, strings.Join(slices.Compact(areas), ", "))
			}
		}
	}
	return nil
}

var pathPreamble = regexp.MustCompile(`^(api|rest|public|v?[0-9].*|\{.*|)$`)

// area is what an operation's scope is named for: its first tag or, with none,
// the first part of its path that says anything.
func area(c openapi.Candidate) string {
	for _, text := range slices.Concat(c.Tags, slices.DeleteFunc(strings.Split(c.Path, "/"), pathPreamble.MatchString)) {
		if name := openapi.SnakeCase(text); name != "" {
			return strings.TrimRight(name[:min(len(name), 50)], "_")
		}
	}
	return "api"
}

func scope(c openapi.Candidate) string {
	if c.Method == http.MethodGet {
		return area(c) + ":read"
	}
	return area(c) + ":write"
}
