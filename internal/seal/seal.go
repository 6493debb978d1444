// Package seal encrypts what the database holds but must not reveal, under keys
// derived from the configuration's secrets, and moves it from one to the next.
package seal

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// tables are those with the columns id, key_id, sealed and expires_at.
var tables = []string{"backend_secrets", "replays"}

// Box is an encrypted value, as two columns of a row.
type Box struct {
	KeyID  string
	Sealed []byte
}

// Keyring seals with the first of its secrets, and opens with any.
type Keyring struct {
	current string
	ciphers map[string]cipher.AEAD
}

// NewKeyring derives an AES-256-GCM key from each secret.
func NewKeyring(secrets []string) (*Keyring, error) {
	k := &Keyring{ciphers: map[string]cipher.AEAD{}}
	for _, secret := range slices.Backward(secrets) {
		derived, err := hkdf.Key(sha256.New, []byte(secret), nil, "gatehouse seal", 32+8)
		if err != nil {
			return nil, err
		}
		block, err := aes.NewCipher(derived[:32])
		if err != nil {
			return nil, err
		}
		k.current = hex.EncodeToString(derived[32:])
		if k.ciphers[k.current], err = cipher.NewGCMWithRandomNonce(block); err != nil {
			return nil, err
		}
	}
	return k, nil
}

// Seal encrypts a value so that it opens only in the row with this id.
func (k *Keyring) Seal(rowID string, value []byte) Box {
	return Box{k.current, k.ciphers[k.current].Seal(nil, nil, value, []byte(rowID))}
}

// Open is the inverse of Seal.
func (k *Keyring) Open(rowID string, box Box) ([]byte, error) {
	aead := k.ciphers[box.KeyID]
	if aead == nil {
		return nil, errors.New("a stored value was encrypted under a secret that is not in secrets")
	}
	return aead.Open(nil, nil, box.Sealed, []byte(rowID))
}

func live(ctx context.Context, db *store.DB, table string) *gorm.DB {
	return db.WithContext(ctx).Table(table).Where("key_id <> '' AND (expires_at IS NULL OR expires_at > ?)", store.Now())
}

// Check fails if the database holds a value that the keyring cannot open.
func (k *Keyring) Check(ctx context.Context, db *store.DB) error {
	for _, table := range tables {
		var stranded int64
		if err := live(ctx, db, table).Where("key_id NOT IN ?", slices.Collect(maps.Keys(k.ciphers))).Count(&stranded).Error; err != nil {
			return err
		}
		if stranded > 0 {
			return fmt.Errorf("%d rows of %s are encrypted under a secret that is not in secrets; "+
				"put it back after the current one, run `gatehouse secrets reencrypt`, and only then remove it", stranded, table)
		}
	}
	return nil
}

// Reencrypt moves every value to the current secret, and returns how many it
// moved. It is safe while gateways run.
func (k *Keyring) Reencrypt(ctx context.Context, db *store.DB) (moved int, _ error) {
	if err := k.Check(ctx, db); err != nil {
		return 0, err
	}
	for _, table := range tables {
		for after := ""; ; {
			var rows []struct {
				ID string
				Box
			}
			if err := live(ctx, db, table).Where("key_id <> ? AND id > ?", k.current, after).
				Order("id").Limit(100).Find(&rows).Error; err != nil {
				return moved, err
			}
			if len(rows) == 0 {
				break
			}
			if err := db.Atomically(ctx, func(tx *gorm.DB) error {
				for _, row := range rows {
					value, err := k.Open(row.ID, row.Box)
					if err != nil {
						return fmt.Errorf("open row %s of %s: %w", row.ID, table, err)
					}
					// A row that was replaced meanwhile is left alone.
					if err := tx.Table(table).Where("id = ? AND sealed = ?", row.ID, row.Sealed).
						Updates(k.Seal(row.ID, value)).Error; err != nil {
						return err
					}
				}
				return nil
			}); err != nil {
				return moved, err
			}
			moved, after = moved+len(rows), rows[len(rows)-1].ID
		}
	}
	return moved, nil
}
