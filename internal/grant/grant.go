// Package grant owns OAuth connections: a person's approval of one client, its
// authorization code, and the tokens that follow from it.
package grant

import (
	"context"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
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
	Membership       realm.Membership
	Name             string
	Scopes, Projects []string
}

// Tokens are a connection's new secrets.
type Tokens struct {
	Access, Refresh string
	Scopes          []string
}

// Grants are the connections of one realm.
type Grants struct{ realm realm.Realm }

// In returns a realm's connections. Its actor makes the changes.
func In(r realm.Realm) Grants { return Grants{r} }

// Approve makes a connection, and returns its authorization code.
func (g Grants) Approve(ctx context.Context, endpoint *config.Endpoint, approval Approval) (code string, _ error) {
	code, connection := g.realm.NewSecret("code"), approval.Connection
	return code, g.realm.ChangeTeam(ctx, approval.Membership.Team.Slug, func(c *realm.Tx, team *realm.Team) error {
		member := c.Where("id = ? AND team_id = ?", approval.Membership.ID, team.ID)
		creator, err := store.Take[realm.Member](member, "you are no longer a member of %s", team.Slug)
		if err != nil {
			return err
		}
		// Nobody is told this first secret, and it has ended already.
		issued, err := c.CreateCredential(endpoint, team, &realm.Credential{
			Kind: plugin.OAuth, Name: approval.Name, CreatorID: &creator.ID,
			Scopes: approval.Scopes, Projects: approval.Projects, ExpiresAt: new(store.Now().Add(CodeLifetime)),
		}, -time.Second)
		if err != nil {
			return err
		}
		connection.CredentialID, connection.CodeHash = issued.ID, realm.Digest(code)
		return c.Create(&connection).Error
	})
}

// Presented is a code or a token, with the connection that it belongs to. What a
// connection was issued for never changes, so its holder checks that before using it.
type Presented struct {
	Connection
	Credential *realm.Credential

	realm  realm.Realm
	secret string
}

// ErrUnknown refuses a secret that belongs to no connection.
var ErrUnknown = badGrant("This code or refresh token is not one of this server's.")

func badGrant(message string) error { return fault.New(fault.InvalidToken, "%s", message) }

// ByCode finds the connection of an authorization code, used or not.
func (g Grants) ByCode(ctx context.Context, code string) (*Presented, error) {
	return g.find(ctx, code, "code_hash = ?", realm.Digest(code))
}

// ByRefreshToken finds the connection of a refresh token, used or not.
func (g Grants) ByRefreshToken(ctx context.Context, token string) (*Presented, error) {
	return g.find(ctx, token, "family_hash = ?", realm.Digest(familyOf(token)))
}

// ByToken is ByRefreshToken for an access token too.
func (g Grants) ByToken(ctx context.Context, token string) (*Presented, error) {
	const either = "family_hash = ? OR credential_id = (SELECT credential_id FROM secrets WHERE hash = ?)"
	return g.find(ctx, token, either, realm.Digest(familyOf(token)), realm.Digest(token))
}

func (g Grants) find(ctx context.Context, secret, where string, args ...any) (*Presented, error) {
	if !g.realm.Genuine(secret) {
		return nil, ErrUnknown
	}
	connection, err := store.Take[Connection](g.realm.View(ctx).Where(where, args...), "there is no such connection")
	if err != nil {
		return nil, orUnknown(err)
	}
	credential, err := g.realm.Credential(ctx, connection.CredentialID)
	return &Presented{*connection, credential, g.realm, secret}, orUnknown(err)
}

func orUnknown(err error) error {
	if fault.Is(err, fault.NotFound) {
		return ErrUnknown
	}
	return err
}

func familyOf(token string) string {
	family, _, _ := realm.ParseSecret(token)
	return family
}
