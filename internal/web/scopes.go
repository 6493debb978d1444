package web

import (
	"slices"
	"strings"
	"unicode"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

// ScopeForm is the part of a form in which a member says what a new credential may do.
type ScopeForm struct {
	TeamEndpoint
	// Scopes are those that the member may give, and Chosen the ticked ones.
	Scopes, Chosen []string
	// Projects are the backend's. Ids can be typed as well.
	Projects []Project
}

// ScopeForm returns what the member may give to a credential of this kind.
func (r *Request) ScopeForm(place TeamEndpoint, kind plugin.Kind) (_ *ScopeForm, err error) {
	form := &ScopeForm{TeamEndpoint: place, Chosen: r.Form["scope"]}
	form.Scopes, err = grantable(place.Endpoint, place.Member, kind)
	return form, err
}

// Accept returns the scopes and projects of a posted form, if all are on form.
func (f *ScopeForm) Accept(r *Request) (scopes, projects []string, _ error) {
	if err := f.Suspension(); err != nil {
		return nil, nil, err
	}
	for _, scope := range f.Chosen {
		if !slices.Contains(f.Scopes, scope) {
			return nil, nil, fault.New(fault.Forbidden, "You cannot give the scope %.80q here.", scope).With("field", "scopes")
		}
	}
	typed := strings.FieldsFunc(r.Form.Get("projects"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	return f.Chosen, slices.Concat(r.Form["project"], typed), nil
}

// grantable returns the scopes that a member may give to a credential: those
// that open an operation which the platform's rules allow their role. A scope
// that no operation names is for the backend to read, and not a viewer's to give.
func grantable(e *gateway.Endpoint, member realm.Member, kind plugin.Kind) ([]string, error) {
	scopes := e.Plugin.OpenScopes()
	if kind == plugin.Key && member.Manages() {
		scopes = e.Plugin.ScopeNames()
	}
	grant, err := e.Callers.Policy.Grant(policy.Subject{Role: member.Role, Kind: plugin.Key, Scopes: scopes})
	if err != nil {
		return nil, err
	}
	opens := map[string]bool{}
	for i, operation := range e.Operations {
		for _, scope := range slices.Concat(operation.Scopes...) {
			opens[scope] = opens[scope] || grant.Allows(i, policy.MCP) || grant.Allows(i, policy.REST)
		}
	}
	return slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool {
		useful, named := opens[scope]
		return !useful && (named || member.Role == policy.Viewer)
	}), nil
}
