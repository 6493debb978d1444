package grant

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// ErrReused says that a connection has just been ended, as its secrets may have been stolen.
var ErrReused = badGrant("This code or refresh token was used before, so the connection has been ended. Sign in again.")

// Exchange trades a code for the connection's first tokens. A second use ends the connection.
func (p *Presented) Exchange(ctx context.Context) (*Tokens, error) {
	family := "refresh" + strings.ToLower(rand.Text())
	return p.redeem(ctx, family, func(c *realm.Tx) *gorm.DB {
		unused := c.Model(&Connection{}).Where("credential_id = ? AND family_hash IS NULL", p.CredentialID)
		return unused.Update("family_hash", realm.Digest(family))
	})
}

// Refresh trades a refresh token for new tokens. Using it again, later than
// grace after its first use, ends the connection.
func (p *Presented) Refresh(ctx context.Context, grace time.Duration) (*Tokens, error) {
	return p.redeem(ctx, familyOf(p.secret), func(c *realm.Tx) *gorm.DB {
		now := store.Now()
		live := c.Model(&refreshToken{}).Where("hash = ? AND expires_at > ?", realm.Digest(p.secret), now)
		if grace == 0 { // so that single use does not rest on the replicas' clocks
			return live.Delete(nil)
		}
		end := gorm.Expr("CASE WHEN used THEN expires_at ELSE ? END", now.Add(grace))
		return live.Updates(map[string]any{"used": true, "expires_at": end})
	})
}

// redeem gives the connection new tokens. Spend uses the secret up, and changes no row if it was spent before.
func (p *Presented) redeem(ctx context.Context, family string, spend func(*realm.Tx) *gorm.DB) (tokens *Tokens, _ error) {
	err := p.realm.Renewal(ctx, p.CredentialID, func(c *realm.Tx, credential *realm.Credential) (err error) {
		if status := credential.Status(); status != "active" {
			return badGrant("This connection is " + status + ". Sign in again.")
		}
		if spent := spend(c); spent.Error != nil || spent.RowsAffected == 0 {
			return cmp.Or(spent.Error, ErrReused)
		}
		// A refusal rolls the spending back. It comes after it so that reuse is still caught.
		if err := checkSuspension(c, credential.Team); err != nil {
			return err
		}
		tokens, err = issue(c, credential, family)
		return err
	})
	if errors.Is(err, ErrReused) {
		// A thief must not escape by hanging up.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		return nil, cmp.Or(p.end(ctx, "oauth.reuse"), err)
	}
	return tokens, orUnknown(err)
}

// checkSuspension refuses for now only, so that a client keeps its refresh token.
func checkSuspension(c *realm.Tx, slug string) error {
	team, err := c.FindTeam(slug)
	if err != nil || team.SuspendedAt == nil {
		return err
	}
	refusal := fault.New(fault.Forbidden, "The team %s is suspended. The connection is kept for when it is resumed.", slug)
	refusal.RetryAfter = time.Minute
	return refusal
}

// issue makes a pair of tokens. Earlier access tokens last out their hour.
func issue(c *realm.Tx, credential *realm.Credential, family string) (*Tokens, error) {
	prefix, _, _ := realm.ParseSecret(credential.Hint)
	credential.ExpiresAt = new(store.Now().Add(RefreshLifetime))
	issued, err := c.Issue(credential, prefix, AccessLifetime)
	if err != nil {
		return nil, err
	}
	refresh, own := c.NewSecret(family), map[string]any{"credential_id": credential.ID}
	return &Tokens{issued.Secret, refresh, credential.Scopes}, errors.Join(
		c.Create(&refreshToken{Hash: realm.Digest(refresh), CredentialID: credential.ID, ExpiresAt: *credential.ExpiresAt}).Error,
		c.KeepLatest("secrets", maxTokens, own),
		c.KeepLatest("refresh_tokens", maxTokens, own),
	)
}

// Revoke ends the connection.
func (p *Presented) Revoke(ctx context.Context) error { return p.end(ctx, "oauth.revoke") }

func (p *Presented) end(ctx context.Context, operation string) error {
	return orUnknown(p.realm.ChangeCredential(ctx, p.CredentialID, func(c *realm.Tx, credential *realm.Credential) error {
		if credential.RevokedAt != nil {
			return nil
		}
		c.ActAs(cmp.Or(credential.Creator, credential.Name), credential.ID)
		return errors.Join(c.End(credential, operation), c.Where("credential_id = ?", credential.ID).Delete(&refreshToken{}).Error)
	}))
}
