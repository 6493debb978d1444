// Package replay makes a write with an idempotency key happen at most once, on
// any replica, and keeps its result, encrypted, for the repeats.
package replay

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/seal"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

const (
	// Lifetime is how long a key and its result are kept.
	Lifetime = 24 * time.Hour
	// lease is how long a running call is believed in after its last sign of life.
	lease        = 6 * time.Second
	storeTimeout = 10 * time.Second
)

// ErrReused refuses a key that came before with another request.
var ErrReused = &fault.Error{
	Code: fault.InvalidRequest, Details: map[string]any{"reason": "idempotency_key_reused"},
	Message: "This idempotency key was already used for another operation or other arguments. Use a new key for a new request.",
}

// ErrUnknown answers the repeat of a call that never reported back.
var ErrUnknown = &fault.Error{
	Code: fault.BackendUnavailable, Details: map[string]any{"outcome": "unknown"},
	Message: "The first call with this idempotency key has an unknown outcome, so it was not run again. " +
		"Check whether the change was made and, if it was not, use a new key.",
}

type row struct {
	ID          string
	Fingerprint string
	AliveUntil  time.Time
	seal.Box
	ExpiresAt time.Time
}

func (row) TableName() string { return "replays" }

// Digest returns a hash of the parts that no other list of parts has.
func Digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Store keeps the keys.
type Store struct {
	DB   *store.DB
	Keys *seal.Keyring
}

// Claim is the right to make a key's one call. Exactly one of its methods must be called.
type Claim struct {
	store Store
	id    string
	stop  func()
}

// Begin claims the key with this id or, if an earlier call did, waits for that
// call and returns its result. Fingerprint stands for the request.
func (s Store) Begin(ctx context.Context, id, fingerprint string) (_ *Claim, result []byte, _ error) {
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		first, claimed, err := s.claimOrRead(ctx, id, fingerprint)
		switch {
		case errors.Is(err, gorm.ErrRecordNotFound): // it was released just now
		case err != nil:
			return nil, nil, fault.Unavailable(err)
		case claimed:
			return s.hold(id), nil, nil
		case first.Fingerprint != fingerprint:
			return nil, nil, ErrReused
		case first.KeyID != "":
			result, err = s.Keys.Open(id, first.Box)
			return nil, result, err
		case first.AliveUntil.Before(store.Now()):
			return nil, nil, ErrUnknown
		}
		select {
		case <-ctx.Done():
			return nil, nil, fault.New(fault.Canceled, "The client left while the first call with this key was running.")
		case <-time.After(pause):
		}
	}
}

func (s Store) claimOrRead(ctx context.Context, id, fingerprint string) (first row, claimed bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	db, now := s.DB.WithContext(ctx), store.Now()
	if err := db.Where("id = ? AND expires_at > ?", id, now).Take(&first).Error; !errors.Is(err, gorm.ErrRecordNotFound) {
		return first, false, err
	}
	created := db.Clauses(clause.OnConflict{
		Columns: []clause.Column{{Name: "id"}}, UpdateAll: true,
		Where: clause.Where{Exprs: []clause.Expression{gorm.Expr("replays.expires_at <= ?", now)}},
	}).Create(&row{ID: id, Fingerprint: fingerprint, AliveUntil: now.Add(lease), ExpiresAt: now.Add(Lifetime)})
	if created.Error == nil && created.RowsAffected == 0 {
		return first, false, gorm.ErrRecordNotFound
	}
	return first, true, created.Error
}

// hold renews the lease while the call runs. If this process dies, repeats
// learn within the lease that the outcome is unknown.
func (s Store) hold(id string) *Claim {
	done, stopped := make(chan struct{}), make(chan struct{})
	c := &Claim{s, id, func() { close(done); <-stopped }}
	go func() {
		defer close(stopped)
		for {
			select {
			case <-done:
				return
			case <-time.After(lease / 3):
				_ = c.change(func(own *gorm.DB) *gorm.DB { return own.Update("alive_until", store.Now().Add(lease)) })
			}
		}
	}()
	return c
}

func (c *Claim) change(edit func(own *gorm.DB) *gorm.DB) error {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	return edit(c.store.DB.WithContext(ctx).Model(&row{}).Where("id = ?", c.id)).Error
}

// Finish keeps the call's result for repeats.
func (c *Claim) Finish(result []byte) error {
	c.stop()
	box := c.store.Keys.Seal(c.id, result)
	return c.change(func(own *gorm.DB) *gorm.DB { return own.Updates(row{Box: box}) })
}

// Release frees the key of a call that did nothing.
func (c *Claim) Release() error {
	c.stop()
	return c.change(func(own *gorm.DB) *gorm.DB { return own.Delete(nil) })
}

// Abandon records that the call's outcome is unknown.
func (c *Claim) Abandon() error {
	c.stop()
	return c.change(func(own *gorm.DB) *gorm.DB { return own.Update("alive_until", store.Now().Add(-Lifetime)) })
}

// Expire deletes the keys that are past their lifetime at now.
func Expire(ctx context.Context, db *store.DB, now time.Time) error {
	return db.DeleteAll(ctx, "DELETE FROM replays WHERE expires_at <= ? AND id IN (SELECT id FROM replays WHERE expires_at <= ? LIMIT 500)", now, now)
}
