package realm

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// How long each part of an OAuth connection works.
const (
	CodeLifetime    = time.Minute
	AccessLifetime  = time.Hour
	RefreshLifetime = 30 * 24 * time.Hour
)

// maxTokens is how many access tokens, and how many refresh tokens, a connection keeps.
const maxTokens = 256

// Connection is what OAuth adds to a credential. The credential expires with its
// code, and from the exchange on with its newest refresh token.
type Connection struct {
	CredentialID                     string `gorm:"primaryKey"`
	ClientID, RedirectURI, Challenge string
	CodeHash                         []byte
	// FamilyHash is set by the exchange. All the connection's refresh tokens start
	// with one random family name, so a spent one is known without being kept.
	FamilyHash []byte
}

// TableName implements GORM's naming hook.
func (Connection) TableName() string { return "oauth_connections" }

// refreshToken is a refresh token that still works. Once used, it expires with the grace.
type refreshToken struct {
	Hash         []byte `gorm:"primaryKey"`
	CredentialID string
	ExpiresAt    time.Time
	Used         bool
}

// Approval is a person's consent to one client.
type Approval struct {
	Connection
	Membership       Membership
	Name             string
	Scopes, Projects []string
}

// Tokens are a connection's new secrets.
type Tokens struct {
	Access, Refresh string
	Scopes          []string
}

// Binding checks that whoever presents a code or a token is whom it was issued to.
type Binding func(*Connection, *Credential) error

// ErrReused says that a connection has just been ended, as its secrets may have been stolen.
var ErrReused = badGrant("This code or refresh token was used before, so the connection has been ended. Sign in again.")

func badGrant(message string) error { return fault.New(fault.InvalidToken, "%s", message) }

// Approve makes a connection, and returns its authorization code.
func (r Realm) Approve(ctx context.Context, endpoint *config.Endpoint, approval Approval) (code string, _ error) {
	code, connection := r.newSecret("code", r.environment), approval.Connection
	return code, r.changeTeam(ctx, approval.Membership.Team.Slug, func(c *change, team *Team) error {
		creator, err := take[Member](c.Where("id = ? AND team_id = ?", approval.Membership.ID, team.ID), "you are no longer a member of %s", team.Slug)
		if err != nil {
			return err
		}
		// Nobody is told this first secret, and it has ended already.
		issued, err := c.create(endpoint, team, &Credential{
			Kind: plugin.OAuth, Name: approval.Name, CreatorID: &creator.ID, Scopes: approval.Scopes, Projects: approval.Projects, ExpiresAt: after(CodeLifetime),
		}, -time.Second)
		if err != nil {
			return err
		}
		connection.CredentialID, connection.CodeHash = issued.ID, digest(code)
		return c.Create(&connection).Error
	})
}

// Exchange trades a code for the connection's first tokens. A second use ends the connection.
func (r Realm) Exchange(ctx context.Context, code string, binding Binding) (*Tokens, error) {
	return r.grant(ctx, code, "code_hash", code, binding, func(c *change, connection *Connection) (family string, _ error) {
		if connection.FamilyHash != nil {
			return "", nil
		}
		family = "refresh" + strings.ToLower(rand.Text())
		return family, c.Model(connection).Update("family_hash", digest(family)).Error
	})
}

// Refresh trades a refresh token for new tokens. Using it again, later than
// grace after its first use, ends the connection.
func (r Realm) Refresh(ctx context.Context, token string, grace time.Duration, binding Binding) (*Tokens, error) {
	family, _, _ := ParseSecret(token)
	return r.grant(ctx, token, "family_hash", family, binding, func(c *change, _ *Connection) (string, error) {
		live, err := list[refreshToken](c.Where("hash = ? AND expires_at > ?", digest(token), store.Now()))
		switch {
		case err != nil || len(live) == 0:
			return "", err
		case grace == 0: // so that single use does not rest on the replicas' clocks
			err = c.Where("hash = ?", digest(token)).Delete(&refreshToken{}).Error
		case !live[0].Used:
			err = c.Model(&refreshToken{}).Where("hash = ?", digest(token)).Updates(&refreshToken{Used: true, ExpiresAt: *after(grace)}).Error
		}
		return family, err
	})
}

// spender uses a secret up and returns the family, or "" if it was spent before.
type spender func(*change, *Connection) (family string, _ error)

// grant finds a connection by the hash of key, and gives it new tokens.
func (r Realm) grant(ctx context.Context, secret, column, key string, binding Binding, spend spender) (tokens *Tokens, _ error) {
	unknown := badGrant("This code or refresh token is not one of this server's.")
	if !r.Genuine(secret) {
		return nil, unknown
	}
	find := func(db *gorm.DB) (*Connection, error) {
		return take[Connection](db.Where(column+" = ?", digest(key)), "there is no such connection")
	}
	connection, err := find(r.db.WithContext(ctx))
	if err == nil {
		err = r.renewal(ctx, connection.CredentialID, func(c *change, credential *Credential) error {
			locked, err := find(c.DB)
			if err != nil {
				return err
			}
			if err := binding(locked, credential); err != nil {
				return err
			}
			tokens, err = c.grant(locked, credential, spend)
			return err
		})
	}
	switch {
	case fault.Is(err, fault.NotFound):
		return nil, unknown
	case errors.Is(err, ErrReused):
		end := func(c *change, credential *Credential) error { return c.disconnect(credential, "oauth.reuse") }
		// A thief must not escape by hanging up.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		return nil, cmp.Or(r.changeCredential(ctx, connection.CredentialID, end), err)
	}
	return tokens, err
}

func (c *change) grant(connection *Connection, credential *Credential, spend spender) (*Tokens, error) {
	if status := credential.Status(); status != "active" {
		return nil, badGrant("This connection is " + status + ". Sign in again.")
	}
	family, err := spend(c, connection)
	if err != nil {
		return nil, err
	} else if family == "" {
		return nil, ErrReused
	}
	// A refusal rolls the spending back. It comes after it so that reuse is still caught.
	if err := c.checkSuspension(credential.Team); err != nil {
		return nil, err
	}
	return c.renew(credential, family)
}

// checkSuspension refuses for now only, so that a client keeps its refresh token.
func (c *change) checkSuspension(slug string) error {
	team, err := c.team(c.DB, slug)
	if err != nil || team.SuspendedAt == nil {
		return err
	}
	refusal := fault.New(fault.Forbidden, "The team %s is suspended. The connection is kept for when it is resumed.", slug)
	refusal.RetryAfter = time.Minute
	return refusal
}

func (c *change) connection(where string, args ...any) (*Connection, *Credential, error) {
	connection, err := take[Connection](c.Where(where, args...), "there is no such connection")
	if err != nil {
		return nil, nil, err
	}
	credential, err := c.credential(c.DB, connection.CredentialID)
	return connection, credential, err
}

// renew issues a pair of tokens. Earlier access tokens last out their hour.
func (c *change) renew(credential *Credential, family string) (*Tokens, error) {
	prefix, _, _ := ParseSecret(credential.Hint)
	credential.ExpiresAt = after(RefreshLifetime)
	issued, err := c.issue(credential, prefix, AccessLifetime)
	if err != nil {
		return nil, err
	}
	refresh, own := c.newSecret(family, c.environment), map[string]any{"credential_id": credential.ID}
	return &Tokens{issued.Secret, refresh, credential.Scopes}, errors.Join(
		c.Create(&refreshToken{Hash: digest(refresh), CredentialID: credential.ID, ExpiresAt: *credential.ExpiresAt}).Error,
		c.keepLatest("secrets", maxTokens, own), c.keepLatest("refresh_tokens", maxTokens, own),
	)
}

func (c *change) disconnect(credential *Credential, operation string) error {
	if credential.RevokedAt != nil {
		return nil
	}
	c.actor.Name, c.actor.CredentialID = cmp.Or(credential.Creator, credential.Name), credential.ID
	c.announceCredential(credential, operation)
	return errors.Join(c.revoke("id = ?", credential.ID), c.Where("credential_id = ?", credential.ID).Delete(&refreshToken{}).Error)
}

// Disconnect ends the connection that an access or refresh token belongs to.
// Any other secret, a key included, changes nothing.
func (r Realm) Disconnect(ctx context.Context, token string, binding Binding) error {
	if !r.Genuine(token) {
		return nil
	}
	family, _, _ := ParseSecret(token)
	err := r.change(ctx, func(c *change) error {
		connection, credential, err := c.connection("family_hash = ? OR credential_id = (SELECT credential_id FROM secrets WHERE hash = ?)", digest(family), digest(token))
		if err != nil || credential.RevokedAt != nil {
			return err
		}
		if err := binding(connection, credential); err != nil {
			return err
		}
		return c.disconnect(credential, "oauth.revoke")
	})
	if fault.Is(err, fault.NotFound) {
		return nil
	}
	return err
}
