package realm

import (
	"context"
	"errors"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

// deadFor is how long an agent or an OAuth connection stays listed after its end.
const deadFor = 30 * 24 * time.Hour

// Sweep deletes the agents and OAuth connections that ended long before now.
// Programs make those without limit; keys, which people make, stay.
func (s *Store) Sweep(ctx context.Context, now time.Time) error {
	before := now.Add(-deadFor)
	credentials := s.db.DeleteAll(ctx, `DELETE FROM credentials WHERE id IN (
		SELECT id FROM credentials WHERE kind IN ? AND created_at < ? AND (
		revoked_at < ? OR expires_at < ? OR kind = ? AND NOT EXISTS (
			SELECT 1 FROM secrets WHERE credential_id = credentials.id AND secrets.expires_at > ?)
	) LIMIT 500)`, []plugin.Kind{plugin.Agent, plugin.OAuth}, before, before, before, plugin.Agent, before)
	const oldChanges = "DELETE FROM changes WHERE position < ? AND subject IN (SELECT subject FROM changes WHERE position < ? LIMIT 500)"
	changes := s.db.DeleteAll(ctx, oldChanges, before.UnixMicro(), before.UnixMicro())
	// A version of a plugin is needed while it is the latest, or a rule is as old.
	catalogs := s.db.DeleteAll(ctx, `DELETE FROM catalogs WHERE id NOT IN (SELECT MAX(id) FROM catalogs GROUP BY environment, product)
		AND NOT EXISTS (
			SELECT 1 FROM rules WHERE environment = catalogs.environment AND product = catalogs.product AND saved_under <= catalogs.id)`)
	accounts := s.db.DeleteAll(ctx,
		"DELETE FROM provider_accounts WHERE NOT EXISTS (SELECT 1 FROM members WHERE email = provider_accounts.email)")
	return errors.Join(credentials, changes, catalogs, accounts)
}
