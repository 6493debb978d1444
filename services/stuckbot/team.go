package stuckbot

import (
	"context"
	"hash/crc32"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// team holds a tenant's counters. Every write locks its row first, which makes
// claims exclusive, caps exact and event ids ordered, on any number of replicas.
type team struct {
	ID               string
	DefaultProjectID string
	LastTicket       int64
	LastEvent        int64
	OpenTickets      int64
	Hour             time.Time
	TicketsInHour    int64
	MailsInHour      int64
	StoredBytes      int64 // of attachments
	HistoryBytes     int64
	DueAt            *time.Time
}

func (t *team) overdue(now time.Time) bool { return t.DueAt != nil && !t.DueAt.After(now) }

// startHour clears the hourly counts once their hour is over.
func (t *team) startHour(now time.Time) {
	if hour := now.Truncate(time.Hour); hour.After(t.Hour) {
		t.Hour, t.TicketsInHour, t.MailsInHour = hour, 0, 0
	}
}

// expect notes a deadline, for [deadlines.expireOverdue] to act on.
func (t *team) expect(deadline time.Time) {
	if t.DueAt == nil || deadline.Before(*t.DueAt) {
		t.DueAt = &deadline
	}
}

type txKey struct{}

// locked runs fn holding the team's lock. Called with the context that fn gets,
// it nests.
func (s *server) locked(ctx context.Context, teamID string, fn func(context.Context, *gorm.DB, *team) error) error {
	db, nested := ctx.Value(txKey{}).(*gorm.DB)
	if !nested {
		done, err := s.writeQueue.await(ctx, teamID)
		if err != nil {
			return err
		}
		defer done()
		db = s.store.WithContext(ctx)
	}
	return db.Transaction(func(tx *gorm.DB) error {
		team, err := s.lockTeam(tx, teamID)
		if err != nil {
			return err
		}
		return fn(context.WithValue(ctx, txKey{}, tx), tx, team)
	})
}

// lockTeam makes the team and its default project when it is first seen.
func (s *server) lockTeam(tx *gorm.DB, id string) (*team, error) {
	row := tx.Where("id = ?", id)
	if s.store.Postgres() { // SQLite's transactions are exclusive already
		row = row.Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate})
	}
	if found, err := one[team](row); found != nil || err != nil {
		return found, err
	}
	first := newProject(id, "Default", s.clock())
	made := &team{ID: id, DefaultProjectID: first.ID, Hour: first.CreatedAt.Truncate(time.Hour)}
	result := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(made)
	switch {
	case result.Error != nil:
		return nil, result.Error
	case result.RowsAffected == 0: // another replica was first
		return s.lockTeam(tx, id)
	}
	return made, tx.Create(first).Error
}

// writeQueue queues writers in memory, so that a busy team waits for its lock
// without holding the connections that other teams need.
type writeQueue struct {
	queues  []chan struct{}
	timeout time.Duration
}

func newWriteQueue(db *store.DB) *writeQueue {
	q := &writeQueue{queues: make([]chan struct{}, 1), timeout: 20 * time.Second}
	if db.Postgres() {
		q.queues = make([]chan struct{}, 1024)
	}
	for i := range q.queues {
		q.queues[i] = make(chan struct{}, 1)
	}
	return q
}

func (q *writeQueue) await(ctx context.Context, teamID string) (done func(), _ error) {
	queue := q.queues[crc32.ChecksumIEEE([]byte(teamID))%uint32(len(q.queues))]
	select {
	case queue <- struct{}{}:
		return func() { <-queue }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(q.timeout):
		return nil, busy.Errorf("Too many writes are waiting, and this one changed nothing. Send it again.").WithHeader("Retry-After", "2")
	}
}

func newID() string { return uuid.Must(uuid.NewV7()).String() }
