// Package realm owns an environment's teams, members, credentials and team
// rules. Every change is one transaction that also audits it and announces it
// on the change feed.
package realm

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// Store holds the realms of all environments.
type Store struct {
	db          *store.DB
	checksumKey []byte
	// turn keeps changes that queue for the feed's row from each holding a
	// connection. Tenants queue for tenantTurn first, so an operator waits for at
	// most one of their changes.
	turn, tenantTurn *limit.Lanes
	renewals         *limit.Lanes
	// feed is set in a process that follows it.
	feed atomic.Pointer[Feed]
}

// Open reads the realms in a database that has the [store.Gateway] schema.
func Open(ctx context.Context, db *store.DB) (*Store, error) {
	var key string
	if err := db.WithContext(ctx).Table("feed").Select("checksum_key").Scan(&key).Error; err != nil {
		return nil, fmt.Errorf("read the realms: %w", err)
	}
	return &Store{
		db: db, checksumKey: []byte(key),
		turn: limit.NewLanes(1, 1), tenantTurn: limit.NewLanes(1, 1), renewals: limit.NewLanes(2, 1),
	}, nil
}

// Actor is who makes a change, as the audit trail shows them.
type Actor struct {
	Name, Door                       string
	CredentialID, Address, RequestID string
	// Tenant is whose turn the actor's changes take: a team's id or, before that
	// is known, an email or an address. An operator has none.
	Tenant string
}

// Realm is one environment, as one actor changes it. Nothing in another
// environment can be reached through it.
type Realm struct {
	*Store
	Environment string
	actor       Actor
	pinned      struct {
		team   *Team
		member *Member
	}
}

// Realm returns an environment's realm.
func (s *Store) Realm(environment string, actor Actor) Realm {
	return Realm{Store: s, Environment: environment, actor: actor}
}

// Pin is for a caller who found a team, and perhaps a member, by an id and will
// name them by slug and email. If a name has meanwhile passed to another, the
// realm refuses rather than act on that one.
func (r Realm) Pin(team *Team, member *Member) Realm {
	r.pinned.team, r.pinned.member = team, member
	if r.actor.Tenant != "" && team != nil {
		r.actor.Tenant = team.ID
	}
	return r
}

var errMoved = fault.New(fault.Conflict, "the team or the member changed just now; try again")

// newID returns an id that sorts by time.
func newID() string { return uuid.Must(uuid.NewV7()).String() }

// invalid refuses one field of a request.
func invalid(field, format string, args ...any) error {
	return fault.New(fault.InvalidRequest, format, args...).With("field", field)
}
