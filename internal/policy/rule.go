// Package policy owns the decision whether a caller may run an operation.
// Casbin makes it, in three layers that must all allow: the credential's
// scopes, the platform's rules, and the team's own rules.
package policy

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/casbin/casbin/v2"
	"github.com/casbin/casbin/v2/model"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/policies"
)

// Role is what a credential acts as: its creator's place in the team.
type Role string

// The roles. Service is that of a key with no creator.
const (
	Owner   Role = "owner"
	Admin   Role = "admin"
	Member  Role = "member"
	Viewer  Role = "viewer"
	Service Role = "service"
)

// Roles lists every role.
var Roles = []Role{Owner, Admin, Member, Viewer, Service}

// Door is the protocol by which a call arrives.
type Door string

// The doors.
const (
	MCP  Door = "mcp"
	REST Door = "rest"
)

// scopeAccess is the access of a question about a scope, not an operation.
const scopeAccess = "scope"

// Rule is one line of the Casbin policy. Each column is a pattern, and an
// empty one matches anything.
type Rule struct {
	Role, Environment, Product, Door, Access, Name string
	Deny                                           bool
	// Source says where the rule comes from, for people.
	Source string
}

// DenyOperations returns a team rule against the operations that match pattern.
func DenyOperations(role Role, pattern, source string) Rule {
	return Rule{Role: string(role), Access: "read|write|dangerous", Name: pattern, Deny: true, Source: source}
}

// DenyScopes returns a team rule against the scopes that match pattern.
func DenyScopes(role Role, pattern, source string) Rule {
	return Rule{Role: string(role), Access: scopeAccess, Name: pattern, Deny: true, Source: source}
}

// Matches reports whether the rule names any of the plugin's operations or
// scopes. One that names none is a mistake.
func (r Rule) Matches(p *plugin.Plugin) bool {
	if r.Access == scopeAccess {
		return slices.ContainsFunc(p.ScopeNames(), func(scope string) bool { return like(scope, r.Name) })
	}
	return slices.ContainsFunc(p.Operations, func(operation *plugin.Operation) bool {
		return like(operation.Name, r.Name) && like(string(operation.Access), r.Access)
	})
}

// like matches a value against alternatives such as "list_*|search", in any case.
func like(value, pattern string) bool {
	if pattern == "" || pattern == "*" {
		return true
	}
	for alternative := range strings.SplitSeq(pattern, "|") {
		if matched, _ := path.Match(strings.ToLower(alternative), strings.ToLower(value)); matched {
			return true
		}
	}
	return false
}

func (r Rule) columns() []string {
	effect := "allow"
	if r.Deny {
		effect = "deny"
	}
	return []string{r.Role, r.Environment, r.Product, r.Door, r.Access, r.Name, effect}
}

// question is one Casbin request.
type question struct{ role, environment, product, door, access, name string }

// enforcer is one layer's rules, ready to answer questions.
type enforcer struct {
	casbin *casbin.Enforcer
	rules  []Rule
}

func newEnforcer(rules []Rule) (*enforcer, error) {
	if len(rules) == 0 {
		rules = []Rule{{Deny: true}} // Casbin would test an empty policy as one rule of empty, so matching, columns
	}
	definition, err := model.NewModelFromString(policies.Model)
	if err != nil {
		return nil, err
	}
	engine, err := casbin.NewEnforcer(definition)
	if err != nil {
		return nil, err
	}
	engine.AddFunction("like", func(args ...any) (any, error) { return like(args[0].(string), args[1].(string)), nil })
	for _, rule := range rules {
		if _, err := engine.AddPolicy(rule.columns()); err != nil {
			return nil, fmt.Errorf("%s: %w", rule.Source, err)
		}
	}
	return &enforcer{casbin: engine, rules: rules}, nil
}

// ask returns the answer and the source of the rule that gave it. A question
// that cannot be evaluated is denied.
func (e *enforcer) ask(q question) (allowed bool, source string) {
	allowed, columns, err := e.casbin.EnforceEx(q.role, q.environment, q.product, q.door, q.access, q.name)
	if err != nil {
		return false, err.Error()
	}
	if i := slices.IndexFunc(e.rules, func(rule Rule) bool { return slices.Equal(rule.columns(), columns) }); i >= 0 {
		source = e.rules[i].Source
	}
	return allowed, cmp.Or(source, "no rule matches")
}
