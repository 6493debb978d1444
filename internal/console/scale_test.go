package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// BenchmarkPages opens pages over HTTP for a team with 10,000 keys, a million
// audit rows and a usage row for each key.
func BenchmarkPages(b *testing.B) {
	g := gatewaytest.New(b)
	g.Start(gatewaytest.Notes(), `unlimited_addresses: [127.0.0.1]
environments: {live: {products: {notes: {url: "http://live.test/mcp", backend: {url: %q}}}}}`, g.Backend(gatewaytest.Echo))
	owner, member := g.SignIn("live", "notes", "acme", policy.Owner), g.SignIn("live", "notes", "acme", policy.Member)
	key := g.Key("live", "notes", policy.Member, realm.KeySpec{Creator: "member@acme.example.com"})
	fill := func(rows int, statement string, args ...any) {
		require.NoError(b, g.DB.Exec("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "+statement,
			append([]any{rows}, args...)...).Error)
	}
	fill(9999, `INSERT INTO credentials (id, team_id, product, kind, name, hint, creator_id, scopes, projects, created_at)
		SELECT id || (10000 + i), team_id, product, kind, 'job ' || i, hint, creator_id, `+
		`scopes, projects, created_at FROM n, credentials WHERE id = ?`, key.ID)
	// Each actor has operations of their own, so two common filters can share no row.
	fill(1_000_000, `INSERT INTO audit SELECT id || (1000000 + i), at, environment, team_id, team, product,
		CASE WHEN i % 2 = 0 THEN 'member@acme.example.com' ELSE 'job' END, target || (10000 + i % 10000), '192.0.2.1', 'req_' || i, 'mcp',
		CASE WHEN i % 2 = 0 THEN 'create_note' ELSE 'replace_note' END, 'n' || i, CASE WHEN i % 1000 = 0 THEN 'forbidden' ELSE 'ok' END, 1
		FROM n, audit WHERE operation = 'key.create'`)
	for hour := range 20 {
		fill(500, `INSERT INTO usage SELECT team_id, ?, id || (10000 + ? + i), 'tool_' || i % 30, 'ok', 'live', 'acme', product, i, i * 900
			FROM n, credentials WHERE id = ?`, store.Now().Truncate(time.Hour).Add(-time.Duration(hour)*time.Hour), hour*500, key.ID)
	}
	if g.DB.Postgres() { // as autovacuum would have
		require.NoError(b, g.DB.Exec("VACUUM ANALYZE").Error)
	}
	open := func(name string, who *gatewaytest.Browser, pages ...string) {
		for _, page := range pages {
			b.Run(name+"/"+page, func(b *testing.B) {
				for b.Loop() {
					require.Equal(b, http.StatusOK, who.Get(notes+page).Status)
				}
			})
		}
	}
	open("owner", owner, everyPage...)
	open("owner", owner, "keys?q=nothing", "audit?outcome=forbidden", "audit?operation=team.create",
		"audit?credential=nothing", "audit?actor=job&operation=create_note")
	open("member", member, "keys", "usage", "audit", "audit?operation=replace_note")
}
