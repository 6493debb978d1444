package admin

import (
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

type ruleQuery struct {
	Product string `query:"product" doc:"Only this product's"`
}

func listRules(r *request, query *ruleQuery, _ none) (*reply[list[realm.Rule]], error) {
	slug, err := r.slug()
	if err != nil {
		return nil, err
	}
	return sendList(r.TracedRules(r.ctx, slug, query.Product, r.config.Loaded))
}

type ruleInput struct {
	Product string      `json:"product"`
	Pattern string      `json:"pattern,omitempty" doc:"Operations, such as update_*|search"`
	Writes  bool        `json:"writes,omitempty"  doc:"Only the operations that change something; with no pattern, all of them"`
	Scope   string      `json:"scope,omitempty"   doc:"A scope, in place of a pattern"`
	Role    policy.Role `json:"role,omitempty"    doc:"Bind only this role"`
	When    string      `json:"when,omitempty"    doc:"A CEL condition, such as args.minutes > 600"`
}

func createRule(r *request, _ *none, in ruleInput) (_ *reply[*realm.Rule], err error) {
	rule := realm.Rule{Pattern: in.Pattern, Writes: in.Writes, Scope: in.Scope, Role: in.Role, When: in.When}
	if rule.Team, err = r.slug(); err != nil {
		return nil, err
	}
	endpoint, err := r.endpoint(in.Product)
	if err != nil {
		return nil, err
	}
	return send(r.Deny(r.ctx, endpoint.Plugin, rule))
}

func deleteRule(r *request, path *idPath, _ none) (*none, error) {
	slug, err := r.slug()
	if err != nil {
		return nil, err
	}
	return nil, r.RemoveRule(r.ctx, path.ID, slug)
}

func reviewRule(r *request, path *idPath, _ none) (*none, error) {
	return nil, r.ReviewRule(r.ctx, path.ID, "", r.config.Loaded)
}
