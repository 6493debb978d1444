package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// allowRest is the first of a team's rules; the others take away.
var allowRest = Rule{Source: "no rule denies it"}

// judge puts one subject's questions to the three layers.
type judge struct {
	*Policy
	subject Subject
	team    *enforcer
	// held is what the scope layer allows, and scopes what the team leaves of it.
	held, scopes []string
	scopeDenials map[string]string // the source of the rule, by scope
}

func (p *Policy) judge(subject Subject) (*judge, error) {
	var given []Rule
	for _, scope := range subject.Scopes {
		if _, known := p.plugin.Scopes[scope]; known {
			given = append(given, Rule{Access: scopeAccess, Name: scope})
		}
	}
	credential, err := newEnforcer(given)
	if err != nil {
		return nil, err
	}
	team, err := newEnforcer(append([]Rule{allowRest}, subject.Rules...))
	if err != nil {
		return nil, err
	}
	j := &judge{Policy: p, subject: subject, team: team, scopes: []string{}, scopeDenials: map[string]string{}}
	for _, scope := range p.plugin.ScopeNames() {
		q := j.question("", scopeAccess, scope)
		if held, _ := credential.ask(q); !held {
			continue
		}
		j.held = append(j.held, scope)
		if left, rule := team.ask(q); left {
			j.scopes = append(j.scopes, scope)
		} else {
			j.scopeDenials[scope] = rule.Source
		}
	}
	return j, nil
}

func (j *judge) question(door Door, access, name string) question {
	return question{
		role: string(j.subject.Role), environment: j.environment, product: j.plugin.Name, door: string(door), access: access, name: name,
	}
}

// decision is every layer's verdict on one call.
type decision struct {
	// refusal is that of the first layer to refuse.
	refusal  refusal
	verdicts []Verdict
	// condition is that of the rule that refused, if it has one, with its failure.
	condition string
	// pending says that a rule's condition still needs the arguments.
	pending bool
}

// decide asks all three layers. With nil arguments, no condition holds yet.
func (j *judge) decide(operation *plugin.Operation, door Door, arguments schema.Arguments) (d decision) {
	add := func(verdict Verdict, otherwise refusal, condition string) {
		d.verdicts = append(d.verdicts, verdict)
		if !verdict.Allowed && d.refusal == allowed {
			d.refusal, d.condition = otherwise, condition
		}
	}
	hasScopes := operation.Scopes.MetBy(j.held)
	switch {
	case !slices.Contains(operation.Credentials, j.subject.Kind):
		add(Verdict{ScopeLayer, false, fmt.Sprintf("needs a credential of the kind %v", operation.Credentials)}, wrongKind, "")
	case hasScopes && !operation.OpenTo(string(j.subject.Role)):
		add(Verdict{ScopeLayer, false, fmt.Sprintf("needs one of the roles %v", operation.Roles)}, wrongRole, "")
	default:
		add(Verdict{ScopeLayer, hasScopes, "needs " + operation.Scopes.String()}, lacksScope, "")
	}

	q := j.question(door, string(operation.Access), operation.Name)
	q.trial = &trial{policy: j.Policy, operation: operation, arguments: arguments}
	ask := func(layer Layer, rules *enforcer) (Verdict, string) {
		q.trial.nextLayer()
		ok, rule := rules.ask(q)
		verdict, condition := Verdict{layer, ok, cmp.Or(rule.Source, "no rule allows it")}, rule.When
		if q.trial.failure != nil {
			condition += fmt.Sprintf(" (which cannot be evaluated: %.200s)", q.trial.failure)
		}
		if condition != "" {
			verdict.Reason += ", when " + condition
		} else if ok && q.trial.pending != nil {
			d.pending, verdict.Reason = true, "allowed unless "+strings.Join(q.trial.pending, ", or ")
		}
		return verdict, condition
	}
	verdict, condition := ask(PlatformLayer, j.platform)
	add(verdict, byPlatform, condition)
	team := j.unruled
	if slices.ContainsFunc(j.team.rules, func(rule Rule) bool { return rule.Deny && like(operation.Name, rule.Name) }) {
		team = j.team
	}
	verdict, condition = ask(TeamLayer, team)
	if hasScopes && !operation.Scopes.MetBy(j.scopes) {
		verdict, condition = Verdict{Layer: TeamLayer}, ""
		for _, needed := range slices.Concat(operation.Scopes...) {
			verdict.Reason = cmp.Or(verdict.Reason, j.scopeDenials[needed])
		}
	}
	add(verdict, byTeam, condition)
	return d
}
