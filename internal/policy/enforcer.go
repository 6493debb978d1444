package policy

import (
	"fmt"
	"slices"
	"sync"

	"github.com/casbin/casbin/v2"
	"github.com/casbin/casbin/v2/model"

	"github.com/gatehouse-mcp/gatehouse/policies"
)

// question is one Casbin request.
type question struct {
	role, environment, product, door, access, name string
	trial                                          *trial
}

// enforcer is one layer's rules, ready to answer questions.
type enforcer struct {
	casbin *casbin.Enforcer
	rules  []Rule
	// answers, if not nil, remembers the answer to each question.
	answers *sync.Map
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
	engine.AddFunction("holds", func(args ...any) (any, error) { return args[0] == "" || args[1].(*trial).holds(args[0].(string)), nil })
	for _, rule := range rules {
		if _, err := engine.AddPolicy(rule.columns()); err != nil {
			return nil, fmt.Errorf("%s: %w", rule.Source, err)
		}
	}
	return &enforcer{casbin: engine, rules: rules}, nil
}

// newSharedEnforcer is for rules that many subjects are asked about. There are
// only so many roles, doors and operations, so without conditions it keeps its answers.
func newSharedEnforcer(rules []Rule) (*enforcer, error) {
	e, err := newEnforcer(rules)
	if err == nil && !slices.ContainsFunc(rules, func(rule Rule) bool { return rule.When != "" }) {
		e.answers = new(sync.Map)
	}
	return e, err
}

type answer struct {
	allowed bool
	rule    Rule
}

// ask returns the answer and the rule that gave it, if any. A question that
// cannot be evaluated is denied.
func (e *enforcer) ask(q question) (allowed bool, rule Rule) {
	if e.answers != nil {
		q.trial = nil
		if known, ok := e.answers.Load(q); ok {
			return known.(answer).allowed, known.(answer).rule
		}
		defer func() { e.answers.Store(q, answer{allowed, rule}) }()
	}
	allowed, columns, err := e.casbin.EnforceEx(q.role, q.environment, q.product, q.door, q.access, q.name, q.trial)
	if err != nil {
		return false, Rule{Source: err.Error()}
	}
	if i := slices.IndexFunc(e.rules, func(rule Rule) bool { return slices.Equal(rule.columns(), columns) }); i >= 0 {
		return allowed, e.rules[i]
	}
	return allowed, Rule{}
}
