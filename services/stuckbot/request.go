package stuckbot

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"
	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// actor is who did something. Its name is the agent's own text.
type actor struct {
	Type string `json:"type" enum:"agent,user,system"`
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
}

// request is the context of one API call: who makes it, when, and on which database handle.
type request struct {
	db      *gorm.DB // a transaction, if writing
	writing bool
	ending  bool // the operation is one of [endingOperations]
	now     time.Time
	team    *team
	caller  *sdk.Caller
	agent   string // the caller's credential id
	actor   actor  // to whom events are credited
	log     *slog.Logger
	details *otter.Cache[revision, *ticketDetails]
}

// component is the underlying type of each part of the service, such as [claims] or [eventLog].
// A part has one job and no state but the request, so one part reaches another by
// conversion: eventLog(s).record(...) records an event in the request that s serves.
type component = struct{ *request }

// commitThenFail is an error that is returned after its transaction commits.
type commitThenFail struct{ error }

func (s *server) newRequest(db *gorm.DB, caller *sdk.Caller, team *team) component {
	return component{&request{
		log: s.log, details: s.details, db: db, now: s.clock(), team: team, caller: caller,
		agent: caller.Credential.ID, actor: actor{"agent", caller.Credential.ID, caller.Credential.Name},
	}}
}

// read returns a request in which no deadline has passed unnoticed.
func (s *server) read(ctx context.Context, caller *sdk.Caller) (component, error) {
	db := s.store.WithContext(ctx)
	team, err := one[team](db.Where("id = ?", caller.Team.ID))
	if err != nil {
		return component{}, err
	}
	now := s.clock()
	if team == nil || team.overdue(now) {
		err = s.write(ctx, caller, func(w component) error {
			team = w.team
			return nil
		})
	}
	return s.newRequest(db, caller, team), err
}

// write runs change in a transaction that holds the team's lock. An error undoes
// it, unless the error is [commitThenFail].
func (s *server) write(ctx context.Context, caller *sdk.Caller, change func(component) error) error {
	var refusal commitThenFail
	err := s.locked(ctx, caller.Team.ID, func(_ context.Context, tx *gorm.DB, team *team) error {
		before := *team
		w := s.newRequest(tx, caller, team)
		w.writing = true
		if err := deadlines(w).expireOverdue(); err != nil {
			return err
		}
		if err := change(w); err != nil && !errors.As(err, &refusal) {
			return err
		}
		if reflect.DeepEqual(*team, before) {
			return nil
		}
		return tx.Save(team).Error
	})
	if err != nil {
		return err
	}
	return refusal.error
}

// asSystem returns the request as the service itself acts in it, at a given time.
func (r *request) asSystem(at time.Time) component {
	system := *r
	system.actor, system.now = actor{Type: "system"}, at
	return component{&system}
}

// teamRows selects the team's rows.
func (r *request) teamRows() *gorm.DB { return r.db.Where("team_id = ?", r.team.ID) }

// callerRows selects the caller's rows.
func (r *request) callerRows() *gorm.DB { return r.teamRows().Where("agent_id = ?", r.agent) }

// asPerson credits what follows to the member behind the key.
func (r *request) asPerson() component {
	person := *r
	person.actor = actor{"user", r.caller.Creator.ID, r.caller.Credential.Name}
	return component{&person}
}

func (r *request) inProject(id string) bool {
	return len(r.caller.Projects) == 0 || slices.Contains(lowered(r.caller.Projects), id)
}

// inProjects narrows a query to the caller's projects and, if any are named, to
// those. The concatenation keeps the planner on the index that the query is written for.
func (r *request) inProjects(query *gorm.DB, column string, named ...string) *gorm.DB {
	for _, ids := range [][]string{r.caller.Projects, named} {
		if len(ids) > 0 {
			query = query.Where(column+" || '' IN ?", lowered(ids))
		}
	}
	return query
}

// ticketRows selects a ticket's rows.
func (r *request) ticketRows(t *ticket) *gorm.DB { return r.db.Where("ticket_id = ?", t.ID) }
