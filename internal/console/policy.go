package console

import (
	"cmp"
	"slices"
	"strings"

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
	return v.render("policy", "Policy", struct {
		*visit
		Rules    []realm.Rule
		AllRoles []policy.Role
	}{v, rules, policy.Roles})
}

func (v *visit) changeRule() error {
	form := v.r.Form
	if form.Get("action") == "remove" {
		return v.done("lifted", v.realm.RemoveRule(v.r.Ctx, form.Get("id"), v.Team.Slug))
	}
	_, err := v.realm.Deny(v.r.Ctx, v.Endpoint.Plugin, realm.Rule{
		Team: v.Team.Slug, Pattern: form.Get("pattern"), Scope: form.Get("scope"), Role: policy.Role(form.Get("role")),
	})
	return v.done("denied", err)
}

// explanation is what would become of a call.
type explanation struct {
	Verdicts []policy.Verdict
	// Refusal, if set, is why the credential cannot call at all.
	Refusal string
}

// Allowed reports whether the call would be let through.
func (e *explanation) Allowed() bool {
	return e.Refusal == "" && !slices.ContainsFunc(e.Verdicts, func(v policy.Verdict) bool { return !v.Allowed })
}

// explain shows the form and, for a POST, each layer's verdict.
func (v *visit) explain() (err error) {
	page := struct {
		*visit
		Chosen      string
		Credentials []realm.Credential
		Rules       map[string]string // what each denies, by the name that a verdict gives it
		Explanation *explanation
	}{visit: v, Chosen: cmp.Or(v.r.Form.Get("credential"), v.r.Query.Get("credential")), Rules: map[string]string{}}
	if page.Credentials, err = v.choices(realm.CredentialSearch{}, page.Chosen); err != nil {
		return err
	}
	rules, err := v.realm.Rules(v.r.Ctx, v.Team.Slug, v.Endpoint.Plugin.Name)
	if err != nil {
		return err
	}
	for _, rule := range rules {
		page.Rules[rule.Policy().Source] = rule.String()
	}
	if v.r.Posted() {
		if page.Explanation, err = v.judge(page.Chosen); err != nil && !v.r.Mistake(err) {
			return err
		}
	}
	return v.render("explain", "Explain a call", page)
}

func (v *visit) judge(credentialID string) (*explanation, error) {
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
	} else if !operation.Tool || policy.Door(v.r.Form.Get("door")) == policy.REST {
		door = policy.REST
	}
	var arguments schema.Arguments
	if text := strings.TrimSpace(v.r.Form.Get("arguments")); text != "" {
		if arguments, err = parseArguments(text); err != nil {
			return nil, err
		}
	}
	found := &explanation{}
	if refusal := principal.Check(v.r.Start); refusal != nil {
		found.Refusal = refusal.Error()
	}
	found.Verdicts, err = v.Endpoint.Explain(principal, operation, door, arguments)
	return found, err
}
