package policy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/maypok86/otter/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// Subject is everything about a caller that a rule can see.
type Subject struct {
	Role   Role
	Kind   plugin.Kind
	Scopes []string
	// Rules are the team's own. They can only deny.
	Rules []Rule
}

// Layer is one of the three that must all allow.
type Layer string

// The layers, in the order in which they are asked.
const (
	ScopeLayer    Layer = "scope"
	PlatformLayer Layer = "platform"
	TeamLayer     Layer = "team"
)

// Verdict is one layer's answer.
type Verdict struct {
	Layer   Layer  `json:"layer"`
	Allowed bool   `json:"allowed"`
	Reason  string `json:"reason"`
}

// Policy decides for one endpoint.
type Policy struct {
	environment string
	plugin      *plugin.Plugin
	platform    *enforcer
	// unruled stands for a team's rules where none of them names the operation.
	unruled    *enforcer
	grants     *otter.Cache[string, *Grant]
	conditions *otter.Cache[conditionKey, *condition]
}

// New prepares the platform rules that concern one endpoint. Casbin's cost
// grows with its rules, so the others are left out.
func New(platform Platform, environment string, p *plugin.Plugin) (*Policy, error) {
	unruled, err := newSharedEnforcer([]Rule{allowRest})
	if err != nil {
		return nil, err
	}
	enforcer, err := newSharedEnforcer(slices.DeleteFunc(slices.Clone(platform), func(rule Rule) bool {
		return !like(environment, rule.Environment) || !like(p.Name, rule.Product)
	}))
	return &Policy{
		environment: environment, plugin: p, platform: enforcer, unruled: unruled,
		grants:     otter.Must(&otter.Options[string, *Grant]{MaximumSize: 4096}),
		conditions: otter.Must(&otter.Options[conditionKey, *condition]{MaximumSize: 1024, Logger: &otter.NoopLogger{}}),
	}, err
}

// Grant is what a subject may do, worked out once.
type Grant struct {
	// Scopes are the credential's, less those that a team rule denies.
	Scopes []string
	// mcp and rest hold what refuses each operation, by its index in the plugin.
	mcp, rest []refusal
	// judge is kept only if some answer depends on the arguments.
	judge *judge
}

type refusal uint8

const (
	allowed     refusal = iota
	conditional         // allowed unless a rule on its arguments says otherwise
	wrongKind
	wrongRole
	lacksScope
	byPlatform
	byTeam
)

// Grant returns what the subject may do. Subjects alike in all that a rule can
// see share one Grant.
func (p *Policy) Grant(ctx context.Context, subject Subject) (*Grant, error) {
	key := fmt.Appendf(nil, "%q %q %q", subject.Role, subject.Kind, subject.Scopes)
	for _, rule := range subject.Rules {
		key = fmt.Appendf(key, "%q", rule.columns())
	}
	return p.grants.Get(ctx, string(key), otter.LoaderFunc[string, *Grant](func(context.Context, string) (*Grant, error) {
		judge, err := p.judge(subject)
		if err != nil {
			return nil, err
		}
		grant := &Grant{Scopes: judge.scopes}
		answer := func(operation *plugin.Operation, door Door) refusal {
			d := judge.decide(operation, door, nil)
			if d.refusal == allowed && d.pending {
				grant.judge = judge
				return conditional
			}
			return d.refusal
		}
		for _, operation := range p.plugin.Operations {
			grant.mcp, grant.rest = append(grant.mcp, answer(operation, MCP)), append(grant.rest, answer(operation, REST))
		}
		return grant, nil
	}))
}

// Explain returns each layer's verdict, from the code that makes a [Grant].
// With nil arguments, conditions are named but not evaluated.
func (p *Policy) Explain(subject Subject, operation *plugin.Operation, door Door, arguments schema.Arguments) ([]Verdict, error) {
	judge, err := p.judge(subject)
	if err != nil {
		return nil, err
	}
	return judge.decide(operation, door, arguments).verdicts, nil
}

// Allows reports whether the plugin's operation at this index may be called.
func (g *Grant) Allows(index int, door Door) bool { return g.refusal(index, door) <= conditional }

// Authorize is [Grant.Allows] with an error that says which layer refused.
func (g *Grant) Authorize(index int, operation *plugin.Operation, door Door) error {
	switch g.refusal(index, door) {
	case allowed, conditional:
		return nil
	case wrongKind:
		return fault.New(fault.WrongTokenType, "%s needs a credential of the kind %v.", operation.Name, operation.Credentials)
	case wrongRole:
		roles := strings.Join(operation.Roles, ", ")
		return fault.New(fault.Forbidden, "%s is only for these roles: %s. A key acts as its creator, or as service if it has none.",
			operation.Name, roles).With("layer", ScopeLayer)
	case lacksScope:
		return fault.New(fault.InsufficientScope, "%s needs the scope %s, which this credential lacks.", operation.Name, operation.Scopes).
			With("layer", ScopeLayer).With("required_scope", operation.Scopes.String())
	case byPlatform:
		return fault.New(fault.Forbidden, "The platform's rules do not allow %s for this credential's role.", operation.Name).
			With("layer", PlatformLayer)
	default:
		return fault.New(fault.Forbidden, "A rule for this team denies %s.", operation.Name).With("layer", TeamLayer)
	}
}

// AuthorizeArguments applies the rules with conditions to an authorized call.
// An operation without such rules pays nothing.
func (g *Grant) AuthorizeArguments(index int, operation *plugin.Operation, door Door, arguments schema.Arguments) error {
	if g.refusal(index, door) != conditional {
		return nil
	}
	d := g.judge.decide(operation, door, arguments)
	if d.refusal == allowed {
		return nil
	}
	layer := TeamLayer
	if d.refusal == byPlatform {
		layer = PlatformLayer
	}
	return fault.New(fault.Forbidden, "A %s rule denies %s when %s.", layer, operation.Name, d.condition).With("layer", layer)
}

func (g *Grant) refusal(index int, door Door) refusal {
	if door == REST {
		return g.rest[index]
	}
	return g.mcp[index]
}
