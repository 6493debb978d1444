package realm

import (
	"context"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

// deadFor is how long an agent or an OAuth connection stays listed after its end.
const deadFor = 30 * 24 * time.Hour

// Sweep deletes the agents and OAuth connections that ended long before now.
// Programs make those without limit; keys, which people make, stay.
func (s *Store) Sweep(ctx context.Context, now time.Time) error {
	before := now.Add(-deadFor)
	return s.db.DeleteAll(ctx, `DELETE FROM credentials WHERE id IN (SELECT id FROM credentials WHERE kind IN ? AND created_at < ? AND (
		revoked_at < ? OR expires_at < ? OR kind = ? AND NOT EXISTS (SELECT 1 FROM secrets WHERE credential_id = credentials.id AND secrets.expires_at > ?)
	) LIMIT 500)`, []plugin.Kind{plugin.Agent, plugin.OAuth}, before, before, before, plugin.Agent, before)
}
