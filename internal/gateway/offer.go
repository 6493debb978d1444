package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// Grantable returns the scopes that a member may give to a credential: those
// that open an operation which the platform's rules allow their role. A scope
// that no operation names is for the backend to read, and not a viewer's to give.
func (e *Endpoint) Grantable(member realm.Member, kind plugin.Kind) ([]string, error) {
	scopes := e.Plugin.OpenScopes()
	if kind == plugin.Key && member.Manages() {
		scopes = e.Plugin.ScopeNames()
	}
	grant, err := e.policy.Grant(policy.Subject{Role: member.Role, Kind: plugin.Key, Scopes: scopes})
	if err != nil {
		return nil, err
	}
	opens := map[string]bool{}
	for _, operation := range e.Operations {
		for _, scope := range slices.Concat(operation.Scopes...) {
			opens[scope] = opens[scope] || grant.Allows(operation.index, policy.MCP) || grant.Allows(operation.index, policy.REST)
		}
	}
	return slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool {
		useful, named := opens[scope]
		return !useful && (named || member.Role == policy.Viewer)
	}), nil
}

// Project is something in a backend to which a credential can be limited.
type Project struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Projects asks the backend for a team's projects, as a member who has no
// credential yet. It calls the read whose name ends in list_projects, and takes
// the list of ids and names in its answer. Without such a read there are none.
func (e *Endpoint) Projects(ctx context.Context, request Request, m realm.Membership) (_ []Project, err error) {
	i := slices.IndexFunc(e.Operations, func(o *Operation) bool { return strings.HasSuffix(o.Name, "list_projects") && o.Access == plugin.Read })
	if !e.Plugin.Projects || i < 0 {
		return nil, nil
	}
	caller := &Caller{}
	if caller.Principal, err = e.realm().StandIn(ctx, m, e.Plugin.Name, slices.Concat(e.Operations[i].Scopes...)); err != nil {
		return nil, err
	}
	if _, err := e.equip(ctx, caller); err != nil || caller.refusal != nil {
		return nil, cmp.Or(err, caller.refusal)
	}
	request.Caller, request.Door = caller, policy.REST
	var result Result
	defer result.Close()
	if err := e.perform(ctx, &Call{Request: request, Operation: e.Operations[i], Arguments: schema.Arguments{}}, &result); err != nil {
		return nil, err
	}
	return projectsIn(result.Reply.Body()), nil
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
