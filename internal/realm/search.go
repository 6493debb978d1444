package realm

import (
	"context"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// CredentialSearch selects some of one team's credentials for one product.
type CredentialSearch struct {
	TeamID, Product string
	// The rest match anything when empty.
	CreatorID string
	Kinds     []plugin.Kind
	IDs       []string
	// Text is an id, or part of a name or of a creator's email.
	Text string
	// Ended includes those that are revoked or expired.
	Ended bool
	// Before is the last id of the previous page.
	Before string
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// SearchCredentials returns up to limit credentials, newest first.
func (r Realm) SearchCredentials(ctx context.Context, search CredentialSearch, limit int) ([]Credential, error) {
	query := r.View(ctx).credentials().Where("credentials.team_id = ? AND product = ?", search.TeamID, search.Product)
	where := func(wanted bool, condition string, args ...any) {
		if wanted {
			query = query.Where(condition, args...)
		}
	}
	part := "%" + likeEscaper.Replace(strings.TrimSpace(search.Text)) + "%"
	where(search.CreatorID != "", "creator_id = ?", search.CreatorID)
	where(search.Kinds != nil, "kind IN ?", search.Kinds)
	where(search.IDs != nil, "credentials.id IN ?", search.IDs)
	where(part != "%%", `credentials.id = ? OR LOWER(name) LIKE LOWER(?) ESCAPE '\' OR members.email LIKE LOWER(?) ESCAPE '\'`,
		fold(search.Text), part, part)
	where(!search.Ended, "revoked_at IS NULL AND (expires_at IS NULL OR expires_at > ?)", store.Now())
	where(search.Before != "", "credentials.id < ?", search.Before)
	return store.List[Credential](query.Order("credentials.id DESC").Limit(limit))
}
