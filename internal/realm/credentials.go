package realm

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// Credential is a key, an enrollment secret or an agent. Its id never changes:
// rotation and renewal give it new secrets.
type Credential struct {
	ID      string      `json:"id"`
	TeamID  string      `json:"team_id"`
	Product string      `json:"product"`
	Kind    plugin.Kind `json:"kind"`
	Name    string      `json:"name"`
	// Hint is the start of its newest secret.
	Hint      string  `json:"hint"`
	CreatorID *string `json:"creator_id"`
	// ParentID is the enrollment secret that registered an agent.
	ParentID   *string    `json:"parent_id,omitempty"`
	Scopes     []string   `gorm:"serializer:json" json:"scopes"`
	Projects   []string   `gorm:"serializer:json" json:"projects"`
	CreatedAt  time.Time  `json:"created_at"`
	ExpiresAt  *time.Time `json:"expires_at"`
	RevokedAt  *time.Time `json:"revoked_at"`
	LastUsedAt *time.Time `json:"last_used_at"`

	// Team and Creator are the slug and the email, for people.
	Team    string `gorm:"->" json:"team"`
	Creator string `gorm:"->" json:"creator,omitempty"`
}

// Issued is a credential with a new secret, which is shown once and not kept.
type Issued struct {
	*Credential
	Secret string `json:"secret"`
}

// Status is "active", "expired" or "revoked".
func (c *Credential) Status() string {
	switch {
	case c.RevokedAt != nil:
		return "revoked"
	case passed(c.ExpiresAt, time.Now()):
		return "expired"
	}
	return "active"
}

func passed(deadline *time.Time, now time.Time) bool {
	return deadline != nil && !now.Before(*deadline)
}

// CredentialFilter selects credentials. Empty fields match anything.
type CredentialFilter struct {
	Team, Product, Creator string
	Kinds                  []plugin.Kind
	// Before and Limit page through the list: pass the last id seen.
	Before string
	Limit  int
}

// Credentials lists credentials, newest first.
func (r Realm) Credentials(ctx context.Context, filter CredentialFilter) ([]Credential, error) {
	query, err := r.View(ctx).filtered(filter)
	if err != nil {
		return nil, err
	}
	return store.List[Credential](query)
}

func (v View) filtered(filter CredentialFilter) (*gorm.DB, error) {
	query := v.credentials().Where(&Credential{Product: filter.Product})
	if filter.Team != "" {
		team, err := v.FindTeam(filter.Team)
		if err != nil {
			return nil, err
		}
		query = query.Where("credentials.team_id = ?", team.ID)
	}
	if filter.Creator != "" {
		query = query.Where("members.email = ?", fold(filter.Creator))
	}
	if len(filter.Kinds) > 0 {
		query = query.Where("credentials.kind IN ?", filter.Kinds)
	}
	if filter.Before != "" {
		query = query.Where("credentials.id < ?", filter.Before)
	}
	return query.Order("credentials.id DESC").Limit(cmp.Or(filter.Limit, -1)), nil
}

// Credential finds a credential by its id.
func (r Realm) Credential(ctx context.Context, id string) (*Credential, error) {
	return r.View(ctx).FindCredential(id)
}

// FindCredential finds one by its id. It never repeats the id: a secret is easily pasted in its place.
func (v View) FindCredential(id string) (*Credential, error) {
	return store.Take[Credential](v.credentials().Where("credentials.id = ?", fold(id)), "%s has no credential with this id", v.Environment)
}

func (v View) credentials() *gorm.DB {
	return v.Model(&Credential{}).Select("credentials.*, teams.slug AS team, members.email AS creator").
		Joins("JOIN teams ON teams.id = credentials.team_id AND teams.environment = ?", v.Environment).
		Joins("LEFT JOIN members ON members.id = credentials.creator_id")
}

// ChangeCredential runs a change to the credential with this id.
func (r Realm) ChangeCredential(ctx context.Context, id string, edit func(*Tx, *Credential) error) error {
	return r.Change(ctx, func(c *Tx) error {
		credential, err := c.FindCredential(id)
		if err != nil {
			return err
		}
		return edit(c, credential)
	})
}

func (c *Credential) team() *Team { return &Team{ID: c.TeamID, Slug: c.Team} }

// Revoke ends a credential for good, and the agents that it registered.
func (r Realm) Revoke(ctx context.Context, id string) error {
	return r.ChangeCredential(ctx, id, func(c *Tx, credential *Credential) error {
		return c.End(credential, string(credential.Kind)+".revoke")
	})
}

// End revokes a credential and its agents, and audits that as the operation.
func (c *Tx) End(credential *Credential, operation string) error {
	c.announceCredential(credential, operation)
	return c.revoke("id = ? OR parent_id = ?", credential.ID, credential.ID)
}

// RevokeAll ends every live credential that the filter selects, and returns their ids.
func (r Realm) RevokeAll(ctx context.Context, filter CredentialFilter) (ids []string, _ error) {
	ids = []string{}
	err := r.Change(ctx, func(c *Tx) error {
		query, err := c.filtered(filter)
		if err != nil {
			return err
		}
		credentials, err := store.List[Credential](query.Where("credentials.revoked_at IS NULL"))
		for _, credential := range credentials {
			c.announce(credential.team(), credential.Product, string(credential.Kind)+".revoke", credential.ID)
			ids = append(ids, credential.ID)
		}
		for some := range slices.Chunk(ids, store.BatchRows) {
			err = cmp.Or(err, c.revoke("id IN ?", some))
		}
		return err
	})
	return ids, err
}

// CredentialOf finds the credential that has, or lately had, a secret.
func (r Realm) CredentialOf(ctx context.Context, secret string) (*Credential, error) {
	return store.Take[Credential](r.View(ctx).credentials().
		Where("credentials.id = (SELECT credential_id FROM secrets WHERE hash = ?)", Digest(secret)),
		"no credential in %s has this secret, so it does not work there", r.Environment)
}

func (c *Tx) revoke(where string, args ...any) error {
	return c.Model(&Credential{}).Where("revoked_at IS NULL").Where(where, args...).Update("revoked_at", store.Now()).Error
}

// after returns the time that far ahead, or nil for zero.
func after(lifetime time.Duration) *time.Time {
	if lifetime == 0 {
		return nil
	}
	return new(store.Now().Add(lifetime))
}

// set returns the values trimmed, sorted and without repeats.
func set(values []string, clean func(string) string) []string {
	cleaned := make([]string, len(values))
	for i, value := range values {
		cleaned[i] = clean(value)
	}
	slices.SortFunc(cleaned, strings.Compare)
	return slices.Compact(cleaned)
}
