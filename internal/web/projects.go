package web

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// Project is something in a backend to which a credential can be limited.
type Project struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// ListProjects asks the backend for the team's projects, as a member who has no credential yet.
// It calls the read whose name ends in list_projects. Without such a read there are none.
func (f *ScopeForm) ListProjects(r *Request) {
	e := f.Endpoint
	i := slices.IndexFunc(e.Operations, func(o *gateway.Operation) bool {
		return strings.HasSuffix(o.Name, "list_projects") && o.Access == plugin.Read && !o.IsPrompt()
	})
	if !e.Plugin.Projects || i < 0 || f.Suspension() != nil {
		return
	}
	if err := f.askProjects(r, e.Operations[i]); err != nil {
		e.Log.Warn("cannot list projects", "request_id", r.ID, "error", err)
	}
}

func (f *ScopeForm) askProjects(r *Request, list *gateway.Operation) (err error) {
	call := gateway.Call{Request: r.Request.Request, Operation: list, Arguments: schema.Arguments{}, Internal: true}
	call.Door = policy.REST
	if call.Caller, err = f.Endpoint.Callers.StandIn(r.Ctx, f.Membership, slices.Concat(list.Scopes...)); err != nil {
		return err
	}
	result, err := f.Endpoint.Run(r.Ctx, &call)
	defer result.Release()
	if err == nil {
		f.Projects = projectsIn(result.Body)
	}
	return err
}

// projectsIn returns the first list in which every item has an id. It looks
// first at the fields that are named for projects.
func projectsIn(body []byte) []Project {
	lists := map[string]json.RawMessage{"": body}
	_ = json.Unmarshal(body, &lists) // the answer may be the list itself
	names := slices.Sorted(maps.Keys(lists))
	named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.Contains(strings.ToLower(name), "project") })
	for _, name := range slices.Concat(named, names) {
		var items []struct {
			ID   json.RawMessage
			Name string
		}
		if json.Unmarshal(lists[name], &items) != nil {
			continue
		}
		var projects []Project
		for _, item := range items {
			var text string
			var number json.Number
			if json.Unmarshal(item.ID, &text) != nil && json.Unmarshal(item.ID, &number) == nil {
				text = number.String()
			}
			if text != "" {
				projects = append(projects, Project{text, item.Name})
			}
		}
		if len(projects) == len(items) && (len(items) > 0 || strings.EqualFold(name, "projects")) {
			return projects
		}
	}
	return nil
}
