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
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// maxRules keeps a team's Casbin enforcer small. It is per product and author,
// so a team cannot use up the room for an operator's rules.
const maxRules = 200

// Author is who made a rule.
type Author string

// The authors. A team can neither remove nor review an operator's rule.
const (
	ByOperator Author = "operator"
	ByTeam     Author = "team"
)

func (r Realm) author() Author {
	if r.actor.Tenant != "" {
		return ByTeam
	}
	return ByOperator
}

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
	Author    Author      `json:"author"`
	CreatedAt time.Time   `json:"created_at"`
	// SavedUnder and ReviewedUnder are versions in the plugin's [History], or zero.
	SavedUnder    int64 `json:"-"`
	ReviewedUnder int64 `json:"-"`
	// Standing is set by [History.Trace].
	policy.Standing `gorm:"-"`

	// Team is the slug, or empty for all teams.
	Team string `gorm:"->" json:"team,omitempty"`
}

// Policy returns the rule as Casbin enforces it.
func (r Rule) Policy() policy.Rule {
	rule := policy.Rule{
		Role: string(r.Role), Access: policy.AnyOperation, Name: r.Pattern, When: r.When, Deny: true, Source: "rule " + r.ID,
	}
	if r.Scope != "" {
		rule.Access, rule.Name = policy.AnyScope, r.Scope
	} else if r.Writes {
		rule.Access = policy.AnyWrite
	}
	return rule
}

// Deny adds a rule for the team rule.Team or, if that is empty, for all teams.
// If the same rule is already there, it returns that one, which an operator takes over.
func (r Realm) Deny(ctx context.Context, p *plugin.Plugin, rule Rule) (*Rule, error) {
	rule.ID, rule.Environment, rule.Product, rule.Author = newID(), r.Environment, p.Name, r.author()
	rule.Pattern, rule.Scope, rule.Role = strings.ReplaceAll(rule.Pattern, " ", ""), fold(rule.Scope), policy.Role(fold(string(rule.Role)))
	rule.When = strings.TrimSpace(rule.When)
	if rule.Writes {
		rule.Pattern = cmp.Or(rule.Pattern, "*")
	}
	if err := rule.check(p); err != nil {
		return nil, err
	}
	history := r.History(p)
	err := r.Change(ctx, func(c *Tx) (err error) {
		var team *Team
		if rule.Team != "" {
			if team, err = c.FindTeam(rule.Team); err != nil {
				return err
			}
			rule.TeamID, rule.Team = &team.ID, team.Slug
		}
		peers, err := store.List[Rule](c.rules().Where(map[string]any{"team_id": rule.TeamID, "product": p.Name}))
		if err != nil {
			return err
		}
		if same := slices.IndexFunc(peers, func(peer Rule) bool { return peer.String() == rule.String() }); same >= 0 {
			rule = peers[same]
			if rule.Author == ByOperator || r.author() == ByTeam {
				return nil
			}
			rule.Author = ByOperator
			c.Record(team, p.Name, "rule.take_over", rule.ID+" "+rule.String())
			return c.Model(&rule).Update("author", rule.Author).Error
		}
		if own := slices.DeleteFunc(peers, func(peer Rule) bool { return peer.Author != rule.Author }); len(own) >= maxRules {
			return fault.New(fault.Conflict, "there are already %d such rules; join some with |", maxRules)
		}
		if rule.SavedUnder, err = history.record(c.DB); err != nil {
			return err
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

// RulesToReview counts the rules of a configuration that deny something only in
// doubt, and those that lie dormant.
func (s *Store) RulesToReview(ctx context.Context, c *config.Config) (unreviewed, dormant int, _ error) {
	const traced = "pattern, scope, writes, saved_under, reviewed_under"
	for _, endpoint := range c.Endpoints {
		var kinds []struct {
			Rule  `gorm:"embedded"`
			Alike int
		}
		err := s.db.WithContext(ctx).Table("rules").Select(traced+", COUNT(*) AS alike").
			Where("environment = ? AND product = ?", endpoint.Environment, endpoint.Plugin.Name).Group(traced).Scan(&kinds).Error
		if err != nil {
			return 0, 0, err
		}
		history := s.Realm(endpoint.Environment, Actor{}).History(endpoint.Plugin)
		for _, kind := range kinds {
			switch standing, err := history.standing(ctx, kind.Rule); {
			case err != nil:
				return 0, 0, err
			case standing.NeedsReview():
				unreviewed += kind.Alike
			case standing.Dormant:
				dormant += kind.Alike
			}
		}
	}
	return unreviewed, dormant, nil
}

// Rules lists the rules that bind a team, or every rule if slug is empty.
func (r Realm) Rules(ctx context.Context, slug, product string) ([]Rule, error) {
	query := r.View(ctx).rules().Where(&Rule{Product: product})
	if slug != "" {
		team, err := r.Team(ctx, slug)
		if err != nil {
			return nil, err
		}
		query = query.Where("team_id = ? OR team_id IS NULL", team.ID)
	}
	return store.List[Rule](query)
}

// TracedRules is [Realm.Rules], each with its standing under the loaded plugins.
// A rule for a product that has none is dormant.
func (r Realm) TracedRules(ctx context.Context, slug, product string, plugins map[string]*plugin.Plugin) ([]Rule, error) {
	rules, err := r.Rules(ctx, slug, product)
	for i := range rules {
		rules[i].Dormant = true
	}
	for name, p := range plugins {
		if err == nil && (product == "" || product == name) {
			err = r.History(p).Trace(ctx, rules)
		}
	}
	return rules, err
}

// RemoveRule deletes a rule. If slug is set, the rule must bind that team alone.
func (r Realm) RemoveRule(ctx context.Context, id, slug string) error {
	return r.changeRule(ctx, id, slug, "rule.remove", func(c *Tx, rule *Rule) error { return c.Delete(rule).Error })
}

// ReviewRule says that nothing in the loaded plugin is a new name for what the rule
// denied, and so lifts the denials that it made in doubt. Slug is as for [Realm.RemoveRule].
func (r Realm) ReviewRule(ctx context.Context, id, slug string, plugins map[string]*plugin.Plugin) error {
	return r.changeRule(ctx, id, slug, "rule.review", func(c *Tx, rule *Rule) error {
		if plugins[rule.Product] == nil {
			return fault.New(fault.NotFound, "the rule is for %s, which is not loaded here", rule.Product)
		}
		version, err := r.History(plugins[rule.Product]).record(c.DB)
		if err != nil {
			return err
		}
		return c.Model(rule).Update("reviewed_under", version).Error
	})
}

func (r Realm) changeRule(ctx context.Context, id, slug, operation string, edit func(*Tx, *Rule) error) error {
	return r.Change(ctx, func(c *Tx) error {
		query := c.rules().Where("rules.id = ?", fold(id))
		if slug != "" {
			query = query.Where("teams.slug = ?", fold(slug))
		}
		rule, err := store.Take[Rule](query, "%s has no such rule", r.Environment)
		if err != nil {
			return err
		}
		if r.author() == ByTeam && rule.Author != ByTeam {
			return fault.New(fault.Forbidden, "An operator set this rule, so only an operator can change it.")
		}
		var team *Team
		if rule.TeamID != nil {
			team = &Team{ID: *rule.TeamID, Slug: rule.Team}
		}
		c.announce(team, rule.Product, operation, rule.ID+" "+rule.String())
		return edit(c, rule)
	})
}

func (v View) rules() *gorm.DB {
	return v.Model(&Rule{}).Select("rules.*, teams.slug AS team").Joins("LEFT JOIN teams ON teams.id = rules.team_id").
		Where("rules.environment = ?", v.Environment).Order("rules.id")
}
