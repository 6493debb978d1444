// Package realm owns an environment's teams, members, credentials and team
// rules. Every change is one transaction that also audits it and announces it
// on the change feed.
package realm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// Store holds the realms of all environments.
type Store struct {
	db          *store.DB
	checksumKey []byte
	// turn keeps changes that queue for the feed's row from each holding a connection.
	turn chan struct{}
}

// Open reads the realms in a database that has the [store.Gateway] schema.
func Open(ctx context.Context, db *store.DB) (*Store, error) {
	var key string
	if err := db.WithContext(ctx).Table("feed").Select("checksum_key").Scan(&key).Error; err != nil {
		return nil, fmt.Errorf("read the realms: %w", err)
	}
	return &Store{db: db, checksumKey: []byte(key), turn: make(chan struct{}, 1)}, nil
}

// Actor is who makes a change, as the audit trail shows them.
type Actor struct {
	Name, Door                       string
	CredentialID, Address, RequestID string
}

// Realm is one environment, as one actor changes it. Nothing in another
// environment can be reached through it.
type Realm struct {
	*Store
	environment string
	actor       Actor
	pinned      struct {
		team   *Team
		member *Member
	}
}

// Realm returns an environment's realm.
func (s *Store) Realm(environment string, actor Actor) Realm {
	return Realm{Store: s, environment: environment, actor: actor}
}

// Pin is for a caller who found a team, and perhaps a member, by an id and will
// name them by slug and email. If a name has meanwhile passed to another, the
// realm refuses rather than act on that one.
func (r Realm) Pin(team *Team, member *Member) Realm {
	r.pinned.team, r.pinned.member = team, member
	return r
}

var errMoved = fault.New(fault.Conflict, "the team or the member changed just now; try again")

// change is one transaction in a realm.
type change struct {
	*gorm.DB
	Realm
	entries []audit.Entry
	touched map[string]bool // subjects whose cached credentials are now out of date
}

// changeRow is the last change to a subject: a team's id, or an environment's name.
type changeRow struct {
	Subject  string `gorm:"primaryKey"`
	Position int64
}

func (changeRow) TableName() string { return "changes" }

// change runs edit while no other change runs, on any replica. What edit reads
// therefore stays true until it commits.
func (r Realm) change(ctx context.Context, edit func(*change) error) error {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return r.db.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
		var position int64
		if err := tx.Raw("UPDATE feed SET position = position + 1 RETURNING position").Scan(&position).Error; err != nil {
			return err
		}
		c := &change{DB: tx, Realm: r, touched: map[string]bool{}}
		if err := c.checkPins(); err != nil {
			return err
		}
		if err := edit(c); err != nil {
			return err
		}
		var rows []changeRow
		for _, subject := range slices.Sorted(maps.Keys(c.touched)) {
			rows = append(rows, changeRow{subject, position})
		}
		return errors.Join(tx.Clauses(clause.OnConflict{UpdateAll: true}).CreateInBatches(rows, store.BatchRows).Error, audit.Store(tx, c.entries...))
	})
}

func (c *change) checkPins() error {
	var teams, members int64 = 1, 1
	var err error
	if team := c.pinned.team; team != nil {
		err = c.Model(&Team{}).Where("id = ? AND slug = ?", team.ID, team.Slug).Count(&teams).Error
	}
	if member := c.pinned.member; member != nil && err == nil {
		err = c.Model(&Member{}).Where("id = ? AND email = ?", member.ID, member.Email).Count(&members).Error
	}
	if err == nil && teams*members == 0 {
		return errMoved
	}
	return err
}

// record audits a step. A nil team means the whole environment.
func (c *change) record(team *Team, product, operation, target string) {
	entry := audit.Entry{
		Environment: c.environment, Product: product, Operation: operation, Target: target, Outcome: audit.OK,
		Actor: c.actor.Name, Door: c.actor.Door, CredentialID: c.actor.CredentialID, Address: c.actor.Address, RequestID: c.actor.RequestID,
	}
	if team != nil {
		entry.TeamID, entry.Team = team.ID, team.Slug
	}
	c.entries = append(c.entries, entry.Stamped())
}

// announce records a step that every process must learn of.
func (c *change) announce(team *Team, product, operation, target string) {
	c.record(team, product, operation, target)
	if team == nil {
		c.touched[c.environment] = true
	} else {
		c.touched[team.ID] = true
	}
}

// newID returns an id that sorts by time.
func newID() string { return uuid.Must(uuid.NewV7()).String() }

// take reads the one row that a query finds, or returns a not_found error with the message.
func take[T any](query *gorm.DB, format string, args ...any) (*T, error) {
	var row T
	err := query.Take(&row).Error
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return nil, fault.New(fault.NotFound, format, args...)
	}
	return &row, err
}

// list reads all the rows that a query finds.
func list[T any](query *gorm.DB) ([]T, error) {
	rows := []T{}
	err := query.Find(&rows).Error
	return rows, err
}

// invalid refuses one field of a request.
func invalid(field, format string, args ...any) error {
	return fault.New(fault.InvalidRequest, format, args...).With("field", field)
}
