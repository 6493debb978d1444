package realm

import (
	"context"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// RenewalOverlap lets an agent's calls in flight, and a repeat of a renewal whose
// answer was lost, still use the secret that it has just replaced. A renewal is
// not announced, so nobody may keep an agent cached for longer than this.
const RenewalOverlap = time.Minute

// Rotation says how a key gets a new secret.
type Rotation struct {
	// Overlap is how long its earlier secrets keep working, at most.
	Overlap time.Duration
}

// Rotate gives a key or an enrollment secret a new secret.
func (r Realm) Rotate(ctx context.Context, id string, rotation Rotation) (issued *Issued, _ error) {
	err := r.ChangeCredential(ctx, id, func(c *Tx, credential *Credential) (err error) {
		if credential.Kind != plugin.Key && credential.Kind != plugin.Enrollment {
			return fault.New(fault.Conflict, "this credential renews its own secret; it can only be revoked")
		}
		c.announceCredential(credential, string(credential.Kind)+".rotate")
		issued, err = c.replaceSecret(credential, rotation.Overlap, 0)
		return err
	})
	return issued, err
}

// Renew gives an agent a new secret, which works for the lifetime.
func (r Realm) Renew(ctx context.Context, id string, lifetime time.Duration) (issued *Issued, _ error) {
	err := r.Renewal(ctx, id, func(c *Tx, credential *Credential) (err error) {
		if credential.Kind != plugin.Agent {
			return fault.New(fault.Conflict, "Only an agent's token can be renewed.")
		}
		c.Record(credential.team(), credential.Product, "agent.rotate", credential.ID)
		issued, err = c.replaceSecret(credential, RenewalOverlap, lifetime)
		return err
	})
	return issued, err
}

func (c *Tx) replaceSecret(credential *Credential, overlap, lifetime time.Duration) (*Issued, error) {
	if status := credential.Status(); status != "active" {
		return nil, fault.New(fault.Conflict, "this credential is %s; create a new one", status)
	}
	now := store.Now()
	own := c.Model(&secretRow{}).Where("credential_id = ?", credential.ID).Session(&gorm.Session{})
	if err := own.Where("expires_at < ?", now).Delete(nil).Error; err != nil {
		return nil, err
	}
	end := now.Add(overlap)
	if err := own.Where("expires_at IS NULL OR expires_at > ?", end).Update("expires_at", end).Error; err != nil {
		return nil, err
	}
	prefix, _, _ := ParseSecret(credential.Hint)
	return c.Issue(credential, prefix, lifetime)
}

// Issue saves a credential with one more secret.
func (c *Tx) Issue(credential *Credential, prefix string, lifetime time.Duration) (*Issued, error) {
	secret := c.NewSecret(prefix)
	credential.Hint = hint(secret)
	if err := c.Save(credential).Error; err != nil {
		return nil, err
	}
	return &Issued{credential, secret}, c.Create(&secretRow{Digest(secret), credential.ID, after(lifetime)}).Error
}
