package realm

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// Rotation says how a credential gets a new secret.
type Rotation struct {
	// Overlap is how long its earlier secrets keep working, at most.
	Overlap time.Duration
	// Lifetime, if set, is how long the new secret works.
	Lifetime time.Duration
}

// Rotate gives a credential a new secret.
func (r Realm) Rotate(ctx context.Context, id string, rotation Rotation) (issued *Issued, _ error) {
	err := r.changeCredential(ctx, id, func(c *change, credential *Credential) (err error) {
		if status := credential.Status(); status != "active" {
			return fault.New(fault.Conflict, "this credential is %s; create a new one", status)
		}
		if credential.Kind != plugin.Key && credential.Kind != plugin.Enrollment && rotation.Lifetime == 0 {
			return fault.New(fault.Conflict, "this credential renews its own secret; it can only be revoked")
		}
		now := store.Now()
		own := c.Model(&secretRow{}).Where("credential_id = ?", credential.ID).Session(&gorm.Session{})
		if err := errors.Join(
			own.Where("expires_at < ?", now).Delete(nil).Error,
			own.Where("expires_at IS NULL OR expires_at > ?", now.Add(rotation.Overlap)).Update("expires_at", now.Add(rotation.Overlap)).Error,
		); err != nil {
			return err
		}
		prefix, _, _ := ParseSecret(credential.Hint)
		issued, err = c.issue(credential, prefix, rotation.Lifetime)
		c.announce(credential.team(), credential.Product, string(credential.Kind)+".rotate", credential.ID)
		return err
	})
	return issued, err
}

// issue saves a credential with one more secret.
func (c *change) issue(credential *Credential, prefix string, lifetime time.Duration) (*Issued, error) {
	secret := c.newSecret(prefix, c.environment)
	hash := HashOf([]byte(secret))
	credential.Hint = hint(secret)
	if err := c.Save(credential).Error; err != nil {
		return nil, err
	}
	return &Issued{credential, secret}, c.Create(&secretRow{hash[:], credential.ID, after(lifetime)}).Error
}
