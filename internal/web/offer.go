package web

import (
	"slices"
	"strings"
	"unicode"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

// Offer is the part of a form in which a member says what a new credential may do.
type Offer struct {
	Place
	// Scopes are those that the member may give, and Chosen the ticked ones.
	Scopes, Chosen []string
	// Projects are the backend's. Ids can be typed as well.
	Projects []gateway.Project
}

// Offer returns what the member may give to a credential of this kind.
func (r *Request) Offer(place Place, kind plugin.Kind) (_ *Offer, err error) {
	offer := &Offer{Place: place, Chosen: r.Form["scope"]}
	offer.Scopes, err = place.Endpoint.Grantable(place.Member, kind)
	return offer, err
}

// ListProjects fills in the projects, which only a form that is shown needs.
func (o *Offer) ListProjects(r *Request) {
	if o.Suspension() != nil {
		return
	}
	var err error
	if o.Projects, err = o.Endpoint.Projects(r.Ctx, r.Request, o.Membership); err != nil {
		r.Site.Gateway.Log.Warn("cannot list projects", "product", o.Endpoint.Plugin.Name, "request_id", r.ID, "error", err)
	}
}

// Accept returns the scopes and projects of a posted form, if all are on offer.
func (o *Offer) Accept(r *Request) (scopes, projects []string, _ error) {
	if err := o.Suspension(); err != nil {
		return nil, nil, err
	}
	for _, scope := range o.Chosen {
		if !slices.Contains(o.Scopes, scope) {
			return nil, nil, fault.New(fault.Forbidden, "You cannot give the scope %.80q here.", scope).With("field", "scopes")
		}
	}
	typed := strings.FieldsFunc(r.Form.Get("projects"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	return o.Chosen, slices.Concat(r.Form["project"], typed), nil
}
