package policy

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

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

// These are in bytes.
const (
	// cacheSize bounds an endpoint's grants, and its compiled conditions.
	cacheSize = 16 << 20
	// What each thing takes, roughly.
	grantSize, enforcerSize, ruleSize = 1 << 10, 16 << 10, 512
	conditionSize, conditionByteSize  = 8 << 10, 100
)

const (
	// quickDecision is the longest that rules on arguments may take without being [Grant.Slow].
	quickDecision = 2 * time.Millisecond
	slowFor       = 10 * time.Second
)

// Policy decides for one endpoint.
type Policy struct {
	environment string
	plugin      *plugin.Plugin
	platform    *enforcer
	// unruled stands for a team's rules where none of them names the operation.
	unruled    *enforcer
	grants     *otter.Cache[[sha256.Size]byte, *Grant]
	compilers  *otter.Cache[string, *compiler] // by operation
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
		grants: otter.Must(&otter.Options[[sha256.Size]byte, *Grant]{
			MaximumWeight: cacheSize, Logger: &otter.NoopLogger{},
			Weigher: func(_ [sha256.Size]byte, grant *Grant) uint32 { return uint32(grant.Size) },
		}),
		compilers: otter.Must(&otter.Options[string, *compiler]{MaximumSize: 64, Logger: &otter.NoopLogger{}}),
		conditions: otter.Must(&otter.Options[conditionKey, *condition]{
			MaximumWeight: cacheSize, Logger: &otter.NoopLogger{},
			Weigher: func(key conditionKey, _ *condition) uint32 {
				return uint32(conditionSize + conditionByteSize*len(key.expression))
			},
		}),
	}, err
}

// Grant is what a subject may do, worked out once.
type Grant struct {
	// Scopes are the credential's, less those that a team rule denies.
	Scopes []string
	// Size is about how many bytes it holds.
	Size int
	// mcp and rest hold what refuses each operation, by its index in [plugin.Plugin.Callable].
	mcp, rest []refusal
	// judge is kept only if some answer depends on the arguments.
	judge *judge
	// explains says that it keeps no answers, and gives the reasons for each.
	explains bool
	// Its conditions are slow until their first use has compiled them, and for a team until its time in slowUntil.
	compiled  atomic.Bool
	slowUntil sync.Map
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
func (p *Policy) Grant(subject Subject) (*Grant, error) {
	return load(p.grants, subject.digest(), func() (*Grant, error) {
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
		for _, operation := range p.plugin.Callable() {
			grant.mcp, grant.rest = append(grant.mcp, answer(operation, MCP)), append(grant.rest, answer(operation, REST))
		}
		grant.Size = grantSize + 2*len(grant.mcp)
		if grant.judge != nil {
			grant.Size += enforcerSize
			for _, rule := range subject.Rules {
				grant.Size += ruleSize + 2*(len(rule.Name)+len(rule.When))
			}
		}
		return grant, nil
	})
}

// Knows reports whether [Policy.Grant] has the subject's answers at hand.
func (p *Policy) Knows(subject Subject) bool {
	_, known := p.grants.GetIfPresent(subject.digest())
	return known
}

func (s Subject) digest() [sha256.Size]byte {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q", s.Role, s.Kind, s.Scopes)
	for _, rule := range s.Rules {
		fmt.Fprintf(hash, "%q", rule.columns())
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// Conditional reports whether the operation has rules on its arguments.
func (g *Grant) Conditional(index int, door Door) bool { return g.refusal(index, door) == conditional }

// Slow reports whether [Grant.Decide] may take long, so that it should
// wait its turn with other heavy work. It goes by what the team's calls have lately taken.
func (g *Grant) Slow(team string) bool {
	until, wasSlow := g.slowUntil.Load(team)
	return !g.compiled.Load() || wasSlow && time.Now().Before(until.(time.Time))
}

// Took notes how long the conditions took for one of a team's calls. Their first use, which compiles them, does not count.
func (g *Grant) Took(team string, took time.Duration) {
	if compiled := g.compiled.Swap(true); compiled && took > quickDecision {
		g.slowUntil.Store(team, time.Now().Add(slowFor))
	}
}

// Explaining returns a grant whose [Grant.Decide] gives its reasons. It is for nothing else.
func (p *Policy) Explaining(subject Subject) (*Grant, error) {
	judge, err := p.judge(subject)
	if err != nil {
		return nil, err
	}
	return &Grant{Scopes: judge.scopes, judge: judge, explains: true}, nil
}

// Allows reports whether the plugin's operation at this index may be called.
func (g *Grant) Allows(index int, door Door) bool { return g.refusal(index, door) <= conditional }

// Decide returns why a call of the operation at this index is refused, or nil. With
// nil arguments, no condition holds yet. A grant from [Policy.Explaining] also returns
// each layer's verdict; any other takes what answers it can from those that it has kept.
func (g *Grant) Decide(index int, operation *plugin.Operation, door Door, arguments schema.Arguments) ([]Verdict, error) {
	if g.explains || arguments != nil && g.Conditional(index, door) {
		d := g.judge.decide(operation, door, arguments)
		return d.verdicts, d.err(operation)
	}
	return nil, decision{refusal: g.refusal(index, door)}.err(operation)
}

// err says which layer refused.
func (d decision) err(operation *plugin.Operation) error {
	if d.condition != "" {
		layer := map[refusal]Layer{byPlatform: PlatformLayer, byTeam: TeamLayer}[d.refusal]
		return fault.New(fault.Forbidden, "A %s rule denies %s when %s.", layer, operation.Name, d.condition).With("layer", layer)
	}
	switch d.refusal {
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

func (g *Grant) refusal(index int, door Door) refusal {
	if door == REST {
		return g.rest[index]
	}
	return g.mcp[index]
}
