// Package stored proves that this version opens the databases that it and all
// earlier ones wrote. Each folder of testdata is one version's, as SQL text.
package stored

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

func TestStoredDataOpensWhole(t *testing.T) {
	if *update != "" {
		requireUnreleased(t, *update)
		write(t, filepath.Join("testdata", *update))
	}
	versions, err := filepath.Glob("testdata/*")
	require.NoError(t, err)
	require.NotEmpty(t, versions)
	for _, dir := range versions {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			addresses := map[string]string{}
			for _, schema := range schemas {
				addresses[schema.Name] = restore(t, dir, schema)
				migrate(t, addresses[schema.Name], schema)
			}
			file, err := os.ReadFile(fileFor(dir, "held", addresses[store.Gateway.Name], "json"))
			require.NoError(t, err)
			var old held
			require.NoError(t, json.Unmarshal(file, &old))
			w := start(t, addresses)
			w.useGateway(old)
			w.useSteerd(old)
			w.useStuckBot(old)
		})
	}
}

// migrate requires the migrations to keep every row, and to end where a new database does.
func migrate(t *testing.T, address string, schema store.Schema) {
	db, err := store.Connect(t.Context(), address, 0)
	require.NoError(t, err)
	defer db.Close()
	tables := columns(t, db)
	before := map[string][]row{}
	for table, names := range tables {
		before[table] = rows(t, db, table, names)
		require.NotEmpty(t, before[table], "the sample leaves %s's table %s empty; fill it in write_test.go", schema.Name, table)
	}
	_, err = db.Migrate(t.Context(), schema)
	require.NoError(t, err)
	for table, names := range tables {
		require.Subset(t, rows(t, db, table, names), before[table], "rows of %s's table %s", schema.Name, table)
	}
	fresh := storetest.Open(t, schema)
	const changed = "a migration of %s has changed. If it is not released yet, run `task stored`; else add a new one"
	require.Equal(t, columns(t, fresh), columns(t, db), changed, schema.Name)
	require.Equal(t, indexes(t, fresh), indexes(t, db), changed, schema.Name)
}

func (w *world) useGateway(old held) {
	t, local := w.t, w.Realm(environment)
	require.Equal(t, "token_revoked", w.client("steerd", old.Revoked).Call("list_contacts", "{}").Code())
	require.Equal(t, "forbidden", w.client("steerd", old.Steerd).Call(deniedTool, "{}").Code())

	credential, err := local.CredentialOf(t.Context(), old.StuckBot)
	require.NoError(t, err)
	secret, _, err := local.BackendSecret(t.Context(), w.keyring(), credential)
	require.NoError(t, err)
	require.Equal(t, backendSecret, secret)

	w.client("steerd", old.Access).Must("list_contacts", "{}")
	tokens := w.token("grant_type", "refresh_token", "client_id", old.Client, "refresh_token", old.Refresh)
	w.client("steerd", tokens.Text("access_token")).Must("list_contacts", "{}")

	entries, err := audit.Entries(t.Context(), w.DB, audit.Filter{Environment: environment}, "", 100)
	require.NoError(t, err)
	require.Equal(t, "team.create", entries[len(entries)-1].Operation)
}

func (w *world) useSteerd(old held) {
	t, crm := w.t, w.client("steerd", old.Steerd)
	replayed := w.addContact(crm)
	require.Equal(t, old.Contact, replayed.Text("id"))
	require.Equal(t, "true", replayed.Header.Get("Idempotent-Replayed"))

	crm.Must("create_organization", object{"name": "Second Café"})
	found := crm.Must("search", object{"query": "cafe"}).Body
	require.Contains(t, found, "Example Café")
	require.Contains(t, found, "Second Café")

	crm.Must("create_organization", object{"name": "Rival", "notes": "Competes with Example Freight."})
	for _, query := range []string{"example freight", "examplefreight"} {
		require.Equal(t, "Example Freight", crm.Must("search", object{"query": query}).Text("items.0.title"))
	}

	entry := crm.Must("list_time_entries", "{}").Text("items.0.id")
	crm.Must("update_time_entry", object{"id": entry, "voided": true})
	byClient := crm.Must("get_time_summary", object{"from": "2000-01-01", "to": "2200-01-01", "groupBy": "organization"})
	require.Equal(t, "Example Freight", byClient.Text("groups.0.label"))
	require.Equal(t, "450", byClient.Text("total.minutes"))

	document := crm.Must("list_documents", "{}").Text("items.0.id")
	require.Contains(t, crm.REST(http.MethodGet, "/api/public/v1/documents/"+document+"/content", "").Body, "900 a day")
}

func (w *world) useStuckBot(old held) {
	t, agent := w.t, w.client("stuckbot", old.StuckBot)
	ticket := agent.Must("stuckbot_get_ticket", object{"ticket_id": "SB-1"})
	require.Contains(t, ticket.Text("ticket.content.title"), "Invoice export")
	require.Equal(t, attached, agent.REST(http.MethodGet, "/api/v1/attachments/"+ticket.Text("ticket.attachments.0.id"), "").Body)

	draft := ticket.Get("ticket.content.package").(object)
	draft["title"] = "A ticket after the upgrade"
	require.Equal(t, "SB-4", agent.Must("stuckbot_create_ticket", object{"package": draft}).Text("ticket.ref"))
}
