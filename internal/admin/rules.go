package admin

import (
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

func listRules(r *request, _ none) (rules list[realm.Rule], _ error) {
	slug, err := r.slug()
	if err != nil {
		return rules, err
	}
	return listOf(r.TracedRules(r.ctx, slug, r.URL.Query().Get("product"), r.config.Loaded))
}

type ruleInput struct {
	Product string      `json:"product"`
	Pattern string      `json:"pattern,omitempty" doc:"Operations, such as update_*|search"`
	Writes  bool        `json:"writes,omitempty"  doc:"Only the operations that change something; with no pattern, all of them"`
	Scope   string      `json:"scope,omitempty"   doc:"A scope, in place of a pattern"`
	Role    policy.Role `json:"role,omitempty"    doc:"Bind only this role"`
	When    string      `json:"when,omitempty"    doc:"A CEL condition, such as args.minutes > 600"`
}

func createRule(r *request, in ruleInput) (_ *realm.Rule, err error) {
	rule := realm.Rule{Pattern: in.Pattern, Writes: in.Writes, Scope: in.Scope, Role: in.Role, When: in.When}
	if rule.Team, err = r.slug(); err != nil {
		return nil, err
	}
	endpoint, err := r.endpoint(in.Product)
	if err != nil {
		return nil, err
	}
	return r.Deny(r.ctx, endpoint.Plugin, rule)
}

func deleteRule(r *request, _ none) (none, error) {
	slug, err := r.slug()
	if err != nil {
		return none{}, err
	}
	return none{}, r.RemoveRule(r.ctx, r.PathValue("id"), slug)
}

func reviewRule(r *request, _ none) (none, error) {
	return none{}, r.ReviewRule(r.ctx, r.PathValue("id"), "", r.config.Loaded)
}
