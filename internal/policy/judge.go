package policy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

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
		given = append(given, Rule{Access: scopeAccess, Name: scope})
	}
	credential, err := newEnforcer(given)
	if err != nil {
		return nil, err
	}
	team, err := newEnforcer(append([]Rule{{Source: "no rule denies it"}}, subject.Rules...))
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
		if left, source := team.ask(q); left {
			j.scopes = append(j.scopes, scope)
		} else {
			j.scopeDenials[scope] = source
		}
	}
	return j, nil
}

func (j *judge) question(door Door, access, name string) question {
	return question{string(j.subject.Role), j.environment, j.plugin.Name, string(door), access, name}
}

// decide returns the first layer's refusal, and every layer's verdict.
func (j *judge) decide(operation *plugin.Operation, door Door) (refusal, []Verdict) {
	q := j.question(door, string(operation.Access), operation.Name)
	scope, platform, team := Verdict{Layer: ScopeLayer}, Verdict{Layer: PlatformLayer}, Verdict{Layer: TeamLayer}

	scopeRefusal := lacksScope
	scope.Allowed, scope.Reason = operation.Scopes.MetBy(j.held), "needs "+operation.Scopes.String()
	if !slices.Contains(operation.Credentials, j.subject.Kind) {
		scopeRefusal = wrongKind
		scope.Allowed, scope.Reason = false, fmt.Sprintf("needs a credential of the kind %v", operation.Credentials)
	}
	platform.Allowed, platform.Reason = j.platform.ask(q)
	team.Allowed, team.Reason = j.team.ask(q)
	if team.Allowed && scope.Allowed && !operation.Scopes.MetBy(j.scopes) {
		team = Verdict{Layer: TeamLayer}
		for _, needed := range slices.Concat(operation.Scopes...) {
			team.Reason = cmp.Or(team.Reason, j.scopeDenials[needed])
		}
	}

	verdicts := []Verdict{scope, platform, team}
	for i, refusal := range []refusal{scopeRefusal, byPlatform, byTeam} {
		if !verdicts[i].Allowed {
			return refusal, verdicts
		}
	}
	return allowed, verdicts
}
