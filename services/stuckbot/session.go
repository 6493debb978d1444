package stuckbot

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// actor is who did something. Its name is the agent's own text.
type actor struct {
	Type string `json:"type" enum:"agent,user,system"`
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
}

// session is one request's view of its team.
type session struct {
	*server

	db      *gorm.DB // a transaction, if writing
	writing bool
	ending  bool // the operation is one of [endingOperations]
	now     time.Time
	team    *team
	caller  *sdk.Caller
	agent   string // the caller's credential id
	actor   actor  // to whom events are credited
}

// lasting is a refusal whose changes are kept.
type lasting struct{ error }

func (s *server) session(db *gorm.DB, caller *sdk.Caller, team *team) *session {
	return &session{
		server: s, db: db, now: s.clock(), team: team, caller: caller,
		agent: caller.Credential.ID, actor: actor{"agent", caller.Credential.ID, caller.Credential.Name},
	}
}

// read returns a session in which no deadline has passed unnoticed.
func (s *server) read(ctx context.Context, caller *sdk.Caller) (*session, error) {
	db := s.store.WithContext(ctx)
	team, err := one[team](db.Where("id = ?", caller.Team.ID))
	if err != nil {
		return nil, err
	}
	now := s.clock()
	if team == nil || team.overdue(now) {
		err = s.write(ctx, caller, func(w *session) error {
			team = w.team
			return nil
		})
	}
	return s.session(db, caller, team), err
}

// write runs change in a transaction that holds the team's lock. An error undoes
// it, unless the error is [lasting].
func (s *server) write(ctx context.Context, caller *sdk.Caller, change func(*session) error) error {
	var refusal lasting
	err := s.locked(ctx, caller.Team.ID, func(_ context.Context, tx *gorm.DB, team *team) error {
		before := *team
		w := s.session(tx, caller, team)
		w.writing = true
		if err := w.settle(); err != nil {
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

// asSystem returns the session as the service itself acts in it, at a given time.
func (s *session) asSystem(at time.Time) *session {
	system := *s
	system.actor, system.now = actor{Type: "system"}, at
	return &system
}

// ours selects the team's rows.
func (s *session) ours() *gorm.DB { return s.db.Where("team_id = ?", s.team.ID) }

// mine selects the caller's rows.
func (s *session) mine() *gorm.DB { return s.ours().Where("agent_id = ?", s.agent) }

// byID selects a row by an id that a caller wrote, in either case.
func byID(db *gorm.DB, id string) *gorm.DB { return db.Where("id = ?", strings.ToLower(id)) }

// one returns the query's first row, or nil.
func one[T any](query *gorm.DB) (*T, error) {
	row := new(T)
	if result := query.Limit(1).Find(row); result.Error != nil || result.RowsAffected == 0 {
		return nil, result.Error
	}
	return row, nil
}

// must is [one] for a row that the caller named.
func must[T any](what string, query *gorm.DB) (*T, error) {
	row, err := one[T](query)
	if row == nil && err == nil {
		return nil, notFound(what)
	}
	return row, err
}

// all returns the query's rows, and never nil.
func all[T any](query *gorm.DB) ([]T, error) {
	rows := []T{}
	err := query.Find(&rows).Error
	return rows, err
}
