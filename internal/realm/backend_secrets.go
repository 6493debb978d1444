package realm

import (
	"context"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/seal"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

const maxBackendSecret = 8 << 10

// BackendSecret is a secret of a backend's, kept encrypted for one team or one credential.
type BackendSecret struct {
	// ID is the credential's or, for a whole team, "TEAM_ID/PRODUCT".
	ID        string `json:"id"`
	TeamID    string `json:"team_id"`
	Product   string `json:"product"`
	seal.Box  `json:"-"`
	UpdatedAt time.Time `json:"updated_at"`

	Team string `gorm:"->" json:"team"`
}

// ForTeam reports whether it serves a whole team.
func (s BackendSecret) ForTeam() bool { return s.ID == teamSecretID(s.TeamID, s.Product) }

func teamSecretID(teamID, product string) string { return teamID + "/" + product }

// SecretHolder is whom a backend secret is for: one credential, or else a team in one product.
type SecretHolder struct{ CredentialID, Team, Product string }

func (c *Tx) secretRow(holder SecretHolder) (*BackendSecret, *Team, error) {
	if holder.CredentialID != "" {
		credential, err := c.FindCredential(holder.CredentialID)
		if err != nil {
			return nil, nil, err
		}
		if credential.Product != holder.Product {
			return nil, nil, invalid("product", "this credential is for %s", credential.Product)
		}
		return &BackendSecret{ID: credential.ID, TeamID: credential.TeamID, Product: credential.Product}, credential.team(), nil
	}
	team, err := c.FindTeam(holder.Team)
	if err != nil {
		return nil, nil, err
	}
	return &BackendSecret{ID: teamSecretID(team.ID, holder.Product), TeamID: team.ID, Product: holder.Product}, team, nil
}

// SetBackendSecret stores or replaces a secret.
func (r Realm) SetBackendSecret(ctx context.Context, keys *seal.Keyring, holder SecretHolder, secret string) error {
	switch secret = strings.TrimSpace(secret); {
	case secret == "" || len(secret) > maxBackendSecret || !httpguts.ValidHeaderFieldValue(secret):
		return invalid("secret", "the secret must be one line of at most %d bytes", maxBackendSecret)
	case r.Genuine(secret):
		return invalid("secret", "this is one of Gatehouse's own credentials, which never go to a backend")
	}
	return r.Change(ctx, func(c *Tx) error {
		row, team, err := c.secretRow(holder)
		if err != nil {
			return err
		}
		row.Box = keys.Seal(row.ID, []byte(secret))
		c.announce(team, row.Product, "backend_secret.set", row.ID)
		return c.Clauses(clause.OnConflict{UpdateAll: true}).Create(row).Error
	})
}

// RemoveBackendSecret forgets a secret.
func (r Realm) RemoveBackendSecret(ctx context.Context, holder SecretHolder) error {
	return r.Change(ctx, func(c *Tx) error {
		row, team, err := c.secretRow(holder)
		if err != nil {
			return err
		}
		c.announce(team, row.Product, "backend_secret.remove", row.ID)
		deleted := c.Delete(row)
		if deleted.Error == nil && deleted.RowsAffected == 0 {
			return fault.New(fault.NotFound, "no such backend secret is stored")
		}
		return deleted.Error
	})
}

// BackendSecrets lists who has a secret.
func (r Realm) BackendSecrets(ctx context.Context) ([]BackendSecret, error) {
	return store.List[BackendSecret](r.db.WithContext(ctx).Select("backend_secrets.*, teams.slug AS team").
		Joins("JOIN teams ON teams.id = team_id AND teams.environment = ?", r.Environment).Order("teams.slug, product, backend_secrets.id"))
}

// BackendSecret returns the credential's own secret, else its enrollment
// secret's, else its team's, else "". Own reports the first case.
func (r Realm) BackendSecret(ctx context.Context, keys *seal.Keyring, credential *Credential) (_ string, own bool, _ error) {
	ids := []string{credential.ID, text(credential.ParentID), teamSecretID(credential.TeamID, credential.Product)}
	row, err := store.Take[BackendSecret](r.db.WithContext(ctx).Where("id IN ?", ids).
		Order(clause.OrderBy{Expression: gorm.Expr("CASE id WHEN ? THEN 0 WHEN ? THEN 1 ELSE 2 END", ids[0], ids[1])}), "none")
	if fault.Is(err, fault.NotFound) {
		return "", false, nil
	} else if err != nil {
		return "", false, err
	}
	secret, err := keys.Open(row.ID, row.Box)
	return string(secret), row.ID == credential.ID, err
}
