package realm

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
)

// maxRules keeps a team's Casbin enforcer small. It is per product.
const maxRules = 200

// Rule takes operations or a scope away from one team, or from all.
type Rule struct {
	ID          string  `json:"id"`
	Environment string  `json:"environment"`
	TeamID      *string `json:"team_id"`
	Product     string  `json:"product"`
	// Pattern names operations, or else Scope names scopes.
	Pattern string `json:"pattern,omitempty"`
	Scope   string `json:"scope,omitempty"`
	// Writes narrows Pattern to the operations that change something.
	Writes bool `json:"writes,omitempty"`
	// When is a CEL condition on the arguments, such as "args.minutes > 600".
	When string `gorm:"column:condition" json:"when,omitempty"`
	// Role, if set, is the only one that the rule binds.
	Role      policy.Role `json:"role,omitempty"`
	CreatedAt time.Time   `json:"created_at"`

	// Team is the slug, or empty for all teams.
	Team string `gorm:"->" json:"team,omitempty"`
}

// Policy returns the rule as Casbin enforces it.
func (r Rule) Policy() policy.Rule {
	rule := policy.Rule{Role: string(r.Role), Access: policy.AnyOperation, Name: r.Pattern, When: r.When, Deny: true, Source: "rule " + r.ID}
	if r.Scope != "" {
		rule.Access, rule.Name = policy.AnyScope, r.Scope
	} else if r.Writes {
		rule.Access = policy.AnyWrite
	}
	return rule
}

// Deny adds a rule for the team rule.Team or, if that is empty, for all teams.
// If the same rule is already there, it returns that one.
func (r Realm) Deny(ctx context.Context, p *plugin.Plugin, rule Rule) (*Rule, error) {
	rule.ID, rule.Environment, rule.Product = newID(), r.environment, p.Name
	rule.Pattern, rule.Scope, rule.Role = strings.ReplaceAll(rule.Pattern, " ", ""), fold(rule.Scope), policy.Role(fold(string(rule.Role)))
	if rule.When = strings.TrimSpace(rule.When); rule.Writes {
		rule.Pattern = cmp.Or(rule.Pattern, "*")
	}
	if err := rule.check(p); err != nil {
		return nil, err
	}
	err := r.change(ctx, func(c *change) (err error) {
		var team *Team
		if rule.Team != "" {
			if team, err = r.team(c.DB, rule.Team); err != nil {
				return err
			}
			rule.TeamID, rule.Team = &team.ID, team.Slug
		}
		peers, err := list[Rule](r.rules(c.DB).Where(map[string]any{"team_id": rule.TeamID, "product": p.Name}))
		if err != nil {
			return err
		}
		if same := slices.IndexFunc(peers, func(peer Rule) bool { return peer.String() == rule.String() }); same >= 0 {
			rule = peers[same]
			return nil
		}
		if len(peers) >= maxRules {
			return fault.New(fault.Conflict, "there are already %d such rules; join some with |", maxRules)
		}
		c.announce(team, p.Name, "rule.create", rule.ID+" "+rule.String())
		return c.Create(&rule).Error
	})
	return &rule, err
}

// String says what the rule denies.
func (r Rule) String() string {
	words := r.Pattern
	if r.Scope != "" {
		words = "scope " + r.Scope
	} else if r.Writes {
		words = "writes that match " + r.Pattern
	}
	if r.Role != "" {
		words += " for the role " + string(r.Role)
	}
	if r.When != "" {
		words += " when " + r.When
	}
	return words
}

func (r Rule) check(p *plugin.Plugin) error {
	switch {
	case (r.Pattern == "") == (r.Scope == ""):
		return invalid("pattern", "a rule denies either operations, by a pattern, or a scope")
	case r.Role != "" && !slices.Contains(policy.Roles, r.Role):
		return invalid("role", "%.80q is none of the roles %v", r.Role, policy.Roles)
	case r.Scope != "" && r.When != "":
		return invalid("when", "a condition goes with a pattern, not with a scope")
	case !utf8.ValidString(r.When) || strings.ContainsRune(r.When, 0):
		return invalid("when", "the condition is not text")
	}
	if err := cmp.Or(checkText("pattern", r.Pattern), checkText("scope", r.Scope)); err != nil {
		return err
	}
	err := r.Policy().Check(p)
	switch _, inCondition := errors.AsType[*policy.ConditionError](err); {
	case err == nil:
		return nil
	case inCondition:
		return invalid("when", "%v", err)
	case r.Scope != "":
		return invalid("scope", "%v of %s; it has %s", err, p.Name, strings.Join(p.ScopeNames(), ", "))
	}
	return invalid("pattern", "%v of %s", err, p.Name)
}

// CheckRules fails if a change to a plugin has left a stored rule unable to
// deny what it was meant to. Conditions are left out, since one that no longer
// fits its operation denies every call.
func (s *Store) CheckRules(ctx context.Context, c *config.Config) error {
	for _, endpoint := range c.Endpoints {
		rules, err := list[Rule](s.db.WithContext(ctx).Select("MIN(id) AS id, pattern, scope, writes").
			Where("environment = ? AND product = ?", endpoint.Environment, endpoint.Plugin.Name).Group("pattern, scope, writes"))
		if err != nil {
			return err
		}
		for _, rule := range rules {
			if err := rule.Policy().Check(endpoint.Plugin); err != nil {
				return endpoint.Place.Errorf("the stored rule %s, which denies %s, would no longer work: %w; "+
					"undo the change to the plugin, or replace the rule (`gatehouse policy list`)", rule.ID, rule, err)
			}
		}
	}
	return nil
}

// Rules lists the rules that bind a team, or every rule if slug is empty.
func (r Realm) Rules(ctx context.Context, slug, product string) ([]Rule, error) {
	query := r.rules(r.db.WithContext(ctx)).Where(&Rule{Product: product})
	if slug != "" {
		team, err := r.Team(ctx, slug)
		if err != nil {
			return nil, err
		}
		query = query.Where("team_id = ? OR team_id IS NULL", team.ID)
	}
	return list[Rule](query)
}

// RemoveRule deletes a rule. If slug is set, the rule must be that team's own.
func (r Realm) RemoveRule(ctx context.Context, id, slug string) error {
	return r.change(ctx, func(c *change) error {
		query := r.rules(c.DB).Where("rules.id = ?", fold(id))
		if slug != "" {
			query = query.Where("teams.slug = ?", fold(slug))
		}
		rule, err := take[Rule](query, "%s has no such rule", r.environment)
		if err != nil {
			return err
		}
		var team *Team
		if rule.TeamID != nil {
			team = &Team{ID: *rule.TeamID, Slug: rule.Team}
		}
		c.announce(team, rule.Product, "rule.remove", rule.ID+" "+rule.String())
		return c.Delete(rule).Error
	})
}

func (r Realm) rules(db *gorm.DB) *gorm.DB {
	return db.Model(&Rule{}).Select("rules.*, teams.slug AS team").Joins("LEFT JOIN teams ON teams.id = rules.team_id").
		Where("rules.environment = ?", r.environment).Order("rules.id")
}
