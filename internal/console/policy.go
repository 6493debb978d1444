package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

func (v *visit) policy() error {
	rules, err := v.realm.Rules(v.r.Ctx, v.Team.Slug, v.Endpoint.Plugin.Name)
	if err != nil {
		return err
	}
	if err := v.Endpoint.Callers.History.Trace(v.r.Ctx, rules); err != nil {
		return err
	}
	return v.render("policy", "Policy", struct {
		*visit
		Rules    []realm.Rule
		AllRoles []policy.Role
	}{v, rules, policy.Roles})
}

func (v *visit) changeRule() error {
	form := v.r.Form
	switch form.Get("action") {
	case "remove":
		return v.done("lifted", v.realm.RemoveRule(v.r.Ctx, form.Get("id"), v.Team.Slug))
	case "review":
		shown := map[string]*plugin.Plugin{v.Endpoint.Plugin.Name: v.Endpoint.Plugin}
		return v.done("reviewed", v.realm.ReviewRule(v.r.Ctx, form.Get("id"), v.Team.Slug, shown))
	}
	_, err := v.realm.Deny(v.r.Ctx, v.Endpoint.Plugin, realm.Rule{
		Team: v.Team.Slug, Pattern: form.Get("pattern"), Scope: form.Get("scope"), Role: policy.Role(form.Get("role")),
		When: form.Get("when"), Writes: form.Has("writes") && form.Get("scope") == "",
	})
	return v.done("denied", err)
}

// verdict is one layer's, with the words of the team rule that it names, if any.
type verdict struct {
	policy.Verdict
	Rule string
}

// explain shows the form and, for a POST, each layer's verdict.
func (v *visit) explain() (err error) {
	page := struct {
		*visit
		Chosen      string
		Credentials []realm.Credential
		Verdicts    []verdict
		Denied      bool
	}{visit: v, Chosen: cmp.Or(v.r.Form.Get("credential"), v.r.Query.Get("credential"))}
	if page.Credentials, err = v.choices(realm.CredentialSearch{}, page.Chosen); err != nil {
		return err
	}
	var verdicts []policy.Verdict
	if v.r.Posted() {
		verdicts, err = v.verdicts(page.Chosen)
		if err != nil && !v.r.Mistake(err) {
			return err
		}
	}
	rules, err := v.realm.Rules(v.r.Ctx, v.Team.Slug, v.Endpoint.Plugin.Name)
	if err != nil {
		return err
	}
	for _, given := range verdicts {
		shown := verdict{Verdict: given}
		i := slices.IndexFunc(rules, func(rule realm.Rule) bool { return strings.HasPrefix(given.Reason, rule.Policy().Source) })
		if i >= 0 {
			shown.Rule = rules[i].String()
		}
		page.Verdicts, page.Denied = append(page.Verdicts, shown), page.Denied || !given.Allowed
	}
	return v.render("explain", "Explain a call", page)
}

func (v *visit) verdicts(credentialID string) ([]policy.Verdict, error) {
	credential, err := v.credential(credentialID)
	if err != nil {
		return nil, err
	}
	principal, err := v.realm.Principal(v.r.Ctx, credential.Product, realm.Ref{ID: credential.ID})
	if err != nil {
		return nil, err
	}
	operation, door := v.Endpoint.Operation(v.r.Form.Get("tool")), policy.MCP
	if operation == nil {
		return nil, web.Invalid("tool", "Choose one of the operations")
	} else if !operation.OverMCP() || policy.Door(v.r.Form.Get("door")) == policy.REST {
		door = policy.REST
	}
	var arguments schema.Arguments
	if text := strings.TrimSpace(v.r.Form.Get("arguments")); text != "" {
		if arguments, err = parseArguments(text); err != nil {
			return nil, err
		}
	}
	return v.Endpoint.Explain(principal, operation, door, arguments)
}
