// Package idempotency makes a write with an idempotency key happen at most once, on
// any replica, and keeps its result, encrypted, for the repeats.
package idempotency

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"time"

	"github.com/maypok86/otter/v2"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/pause"
	"github.com/gatehouse-mcp/gatehouse/internal/seal"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

const (
	// Lifetime is how long a key and its result are kept.
	Lifetime = 24 * time.Hour
	// lease is how long a running call is believed in after its last sign of life.
	lease = 6 * time.Second
	// recovery is how long a call whose lease has run out gets to report after all,
	// as it will if it was only the database that was away.
	recovery     = 2 * time.Second
	storeTimeout = 10 * time.Second
)

// ErrReused refuses a key that came before with another request.
var ErrReused = &fault.Error{
	Code: fault.InvalidRequest, Origin: sdk.FromCaller, Details: map[string]any{"reason": "idempotency_key_reused"},
	Message: "This idempotency key was already used for another operation or other arguments. Use a new key for a new request.",
}

// ErrUnknown answers the repeat of a call that never reported back.
var ErrUnknown = &fault.Error{
	Code: fault.BackendUnavailable, Origin: sdk.FromGateway, Details: map[string]any{"outcome": "unknown"},
	Message: "The first call with this idempotency key has an unknown outcome, so it was not run again. " +
		"Check whether the change was made and, if it was not, use a new key.",
}

type row struct {
	ID, TeamID, Owner string
	Fingerprint       string
	AliveUntil        time.Time
	// Status is set once the call has succeeded. Upload is as in [Answer].
	Status int
	Upload string
	seal.Box
	ExpiresAt time.Time
	// Size is that of the sealed answer, when that is not read.
	Size int `gorm:"->"`
}

func (row) TableName() string { return "replays" }

// Store keeps the keys.
type Store struct {
	db  *store.DB
	log *slog.Logger
	// running ends the attempts to store what the database was not there for.
	running context.Context
	// turns keeps one team's keys from taking all the database's connections.
	turns *limit.Lanes
	// unsettled is the claims whose end is yet to be stored.
	unsettled  *limit.Pool
	allowances *otter.Cache[string, *allowance] // by team
}

// NewStore returns a store that uses at most half of a pool of connections, and works until ctx ends.
func NewStore(ctx context.Context, db *store.DB, pool int, log *slog.Logger) *Store {
	lanes := max(pool/2, 1)
	return &Store{
		db: db, log: log, running: ctx, turns: limit.NewLanes(lanes, lanes/2+1), unsettled: limit.NewPool(maxUnsettled),
		allowances: otter.Must(&otter.Options[string, *allowance]{MaximumSize: 20_000}),
	}
}

// Key is one credential's idempotency key, with the request that it came with.
type Key struct {
	ID, TeamID, Fingerprint string
	// Secrets encrypt its answer.
	Secrets *seal.Keyring
}

// use runs statements in the team's turn.
func (s *Store) use(ctx context.Context, team string, work func(*gorm.DB) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	return s.turns.Run(ctx, team, func() error { return work(s.db.WithContext(ctx)) })
}

// Begin claims a key or, if an earlier call did, waits for that call. It then
// returns no claim, but the size of the answer that [Store.Read] will fetch.
func (s *Store) Begin(ctx context.Context, key Key) (_ *Claim, size int, _ error) {
	var lapsed time.Time
	for delay := 5 * time.Millisecond; ; delay = min(2*delay, 250*time.Millisecond) {
		first, claim, err := s.claimOrRead(ctx, key)
		switch silence := store.Now().Sub(first.AliveUntil); {
		case errors.Is(err, gorm.ErrRecordNotFound): // another call claimed it just now
		case err != nil:
			return nil, 0, fault.Unavailable(err)
		case claim != nil:
			return claim, 0, nil
		case first.Fingerprint != key.Fingerprint:
			return nil, 0, ErrReused
		case first.Status != 0 || first.KeyID != "":
			return nil, first.Size, nil
		case silence <= 0:
			lapsed = time.Time{}
		case silence > retryFor || !lapsed.IsZero() && time.Since(lapsed) > recovery:
			return nil, 0, ErrUnknown
		case lapsed.IsZero():
			lapsed = time.Now()
		}
		if !pause.For(delay, ctx.Done()) {
			return nil, 0, fault.New(fault.Canceled, "The client left while the first call with this key was running.")
		}
	}
}

func (s *Store) claimOrRead(ctx context.Context, key Key) (first row, claim *Claim, _ error) {
	err := s.use(ctx, key.TeamID, func(db *gorm.DB) error {
		now := store.Now()
		found := db.Select("fingerprint, alive_until, status, key_id, COALESCE(length(sealed), 0) AS size").
			Where("id = ? AND expires_at > ?", key.ID, now).Take(&first)
		if !errors.Is(found.Error, gorm.ErrRecordNotFound) {
			return found.Error
		}
		claim = &Claim{store: s, key: key, owner: rand.Text()}
		created := db.Clauses(clause.OnConflict{
			Columns: []clause.Column{{Name: "id"}}, UpdateAll: true,
			Where: clause.Where{Exprs: []clause.Expression{gorm.Expr("replays.expires_at <= ?", now)}},
		}).Create(&row{
			ID: key.ID, TeamID: key.TeamID, Owner: claim.owner, Fingerprint: key.Fingerprint,
			AliveUntil: now.Add(lease), ExpiresAt: now.Add(Lifetime),
		})
		if created.Error == nil && created.RowsAffected == 0 {
			claim = nil
			return gorm.ErrRecordNotFound
		}
		return created.Error
	})
	switch {
	case claim != nil && err == nil:
		claim.hold()
		return first, claim, nil
	case claim != nil: // the row may be there all the same
		claim.retry(release)
	}
	return first, nil, err
}

// Expire deletes the keys that are past their lifetime at now.
func Expire(ctx context.Context, db *store.DB, now time.Time) error {
	return db.DeleteAll(ctx,
		"DELETE FROM replays WHERE expires_at <= ? AND id IN (SELECT id FROM replays WHERE expires_at <= ? LIMIT 500)", now, now)
}
