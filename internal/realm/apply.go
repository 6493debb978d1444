package realm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// TeamSpec is a team as it should be. One with an external id is found by that,
// so its slug may change; one without is found by its slug.
type TeamSpec struct {
	Slug string
	TeamSettings
	// Members, if nil, are left as they are.
	Members []MemberSettings
	// Source, such as "teams.csv:12", starts the errors about this team.
	Source string
}

// ApplyOptions say how far [Realm.Apply] goes.
type ApplyOptions struct {
	// Prune deletes the teams, and the members of teams, that are not listed.
	Prune bool
	// Replace removes the attributes that a listed team does not name.
	Replace bool
	// Force lets a team lose its last owner.
	Force  bool
	DryRun bool
	// Progress, if set, is told how many rows are written.
	Progress func(done, total int)
}

// Step is one change that Apply makes.
type Step struct {
	Operation string `json:"operation"`
	Team      string `json:"team"`
	Target    string `json:"target"`
}

var errDryRun = errors.New("dry run")

// Apply makes the realm agree with the specs, all or nothing, and returns what it changed.
func (r Realm) Apply(ctx context.Context, specs []TeamSpec, options ApplyOptions) ([]Step, error) {
	steps := []Step{}
	err := r.Change(ctx, func(c *Tx) error {
		p := &plan{Tx: c, ApplyOptions: options}
		if err := p.reconcileTeams(specs); err != nil {
			return err
		}
		for _, entry := range c.entries {
			steps = append(steps, Step{entry.Operation, entry.Team, entry.Target})
		}
		if options.DryRun {
			return errDryRun
		}
		return p.commit()
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	return steps, err
}

// read returns the teams that the specs could be or collide with, and their members by team.
func (p *plan) read(specs []TeamSpec) ([]Team, map[string][]Member, error) {
	teams := p.Model(&Team{}).Where("environment = ?", p.Environment)
	if len(specs) == 1 && !p.Prune {
		if err := checkText("slug or external id", specs[0].Slug+text(specs[0].ExternalID)); err != nil {
			return nil, nil, from(specs[0].Source, err)
		}
		teams = teams.Where("slug = ? OR external_id = ?", fold(specs[0].Slug), optional(text(specs[0].ExternalID)))
	}
	teams = teams.Session(&gorm.Session{})
	found, err := store.List[Team](teams.Order("slug"))
	byTeam := map[string][]Member{}
	if err != nil || !slices.ContainsFunc(specs, func(spec TeamSpec) bool { return spec.Members != nil }) {
		return found, byTeam, err
	}
	members, err := store.List[Member](p.Where("team_id IN (?)", teams.Select("id")).Order("email"))
	for _, member := range members {
		byTeam[member.TeamID] = append(byTeam[member.TeamID], member)
	}
	return found, byTeam, err
}

func (p *plan) reconcileTeams(specs []TeamSpec) error {
	known, members, err := p.read(specs)
	if err != nil {
		return err
	}
	register := newRegister(known, "team", func(t Team) (string, *string) { return t.Slug, t.ExternalID })
	for _, spec := range idsFirst(specs, func(t TeamSpec) *string { return t.ExternalID }) {
		if err := p.keepAlive(); err != nil {
			return err
		}
		// A team is never adopted by its slug: a customer called "ops" must not
		// become the operator's own team of that name.
		before, err := register.claim(fold(spec.Slug), spec.ExternalID, false, spec.Source)
		if err != nil {
			return err
		}
		team, err := p.reconcileTeam(before, spec)
		if err != nil {
			return from(spec.Source, err)
		}
		if spec.Members == nil {
			continue
		}
		if _, err := p.reconcileMembers(team, members[team.ID], spec.Members,
			func(Member) bool { return p.Prune }); errors.Is(err, ErrLastOwner) {
			return fmt.Errorf("%s: %s: %w", spec.Source, team.Slug, err)
		} else if err != nil {
			return err
		}
	}
	gone, _, err := register.unclaimed(func(Team) bool { return p.Prune })
	for _, team := range gone {
		p.deleteTeams = append(p.deleteTeams, team.ID)
		p.announce(&team, "", "team.delete", team.Slug)
	}
	return err
}

func (p *plan) reconcileTeam(before *Team, spec TeamSpec) (*Team, error) {
	team := &Team{ID: uuid.NewString(), Environment: p.Environment, CreatedAt: store.Now()}
	if before != nil {
		*team = *before
	}
	team.Slug, team.Attributes, team.Limits = fold(spec.Slug), map[string]string{}, maps.Clone(team.Limits)
	if before != nil && !p.Replace {
		maps.Copy(team.Attributes, before.Attributes)
	}
	spec.ExternalID = optional(text(spec.ExternalID))
	if before == nil {
		p.Record(team, "", "team.create", team.Slug)
	}
	if err := team.apply(spec.TeamSettings); err != nil {
		return nil, err
	}
	if before != nil {
		if before.Slug == team.Slug && maps.Equal(before.Attributes, team.Attributes) && maps.Equal(before.Limits, team.Limits) {
			return team, nil
		}
		p.announce(team, "", "team.set", team.Slug)
	}
	p.saveTeams = append(p.saveTeams, *team)
	return team, nil
}

// from starts an error's message with its source, if there is one.
func from(source string, err error) error {
	if known, ok := errors.AsType[*fault.Error](err); ok && source != "" {
		located := *known
		located.Message = source + ": " + known.Message
		return &located
	}
	return err
}
