// Package policy owns the decision whether a caller may run an operation.
// Casbin makes it, in three layers that must all allow: the credential's
// scopes, the platform's rules, and the team's own rules.
package policy

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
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
	// When is a condition on the arguments. Only a deny rule has one.
	When string
	// Source says where the rule comes from, for people.
	Source string
}

// The Access columns of team rules.
const (
	AnyOperation = "read|write|dangerous"
	AnyWrite     = "write|dangerous"
	AnyScope     = scopeAccess
)

// Check refuses a deny rule that could not do its job on these plugins: one
// with an alternative that names nothing, or a condition that does not fit
// every operation that it names.
func (r Rule) Check(plugins ...*plugin.Plugin) error {
	checked := map[*plugin.Operation]bool{}
	for pattern := range strings.SplitSeq(r.Name, "|") {
		matches := 0
		for _, p := range plugins {
			if !like(p.Name, r.Product) {
				continue
			}
			if r.Access == scopeAccess && slices.ContainsFunc(p.ScopeNames(), func(scope string) bool { return like(scope, pattern) }) {
				matches++
			}
			for _, operation := range p.Callable() {
				if !like(operation.Name, pattern) || !like(string(operation.Access), r.Access) {
					continue
				}
				matches++
				if r.When == "" {
					break
				}
				// A condition on tools need not fit the prompts that its pattern also names. It then denies them.
				if checked[operation] || operation.IsPrompt() && !like(pattern, plugin.PromptPrefix+"*") {
					continue
				}
				if err := checkCondition(r.When, operation); err != nil {
					return &ConditionError{operation, err}
				}
				checked[operation] = true
			}
		}
		if matches == 0 || pattern == "" {
			return fmt.Errorf("%.80q matches no %s", pattern,
				cmp.Or(map[string]string{AnyScope: "scope", AnyWrite: "write"}[r.Access], "operation"))
		}
	}
	return nil
}

func checkCondition(expression string, operation *plugin.Operation) error {
	compiler, err := newCompiler(operation)
	if err == nil {
		_, err = compiler.compile(expression)
	}
	return err
}

// ConditionError is a condition that does not fit an operation.
type ConditionError struct {
	operation *plugin.Operation
	cause     error
}

func (e *ConditionError) Error() string {
	return fmt.Sprintf("the condition does not fit %s: %v; its arguments are: %s",
		e.operation.Name, e.cause, strings.Join(slices.Sorted(maps.Keys(e.operation.Input.Shape().Properties)), ", "))
}

// like matches a value against alternatives such as "list_*|search", in any case.
func like(value, pattern string) bool {
	if pattern == "" || pattern == "*" {
		return true
	}
	for alternative := range strings.SplitSeq(pattern, "|") {
		if !strings.ContainsAny(alternative, `*?[\`) {
			if strings.EqualFold(alternative, value) {
				return true
			}
		} else if matched, _ := path.Match(strings.ToLower(alternative), strings.ToLower(value)); matched {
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
	return []string{r.Role, r.Environment, r.Product, r.Door, r.Access, r.Name, effect, r.When}
}
