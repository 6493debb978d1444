package stored

import (
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/session"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
)

var update = flag.String("update", "", "write the samples of this `version`; it needs sqlite3 or pg_dump")

// write fills every table by using the products, and dumps the databases into dir.
func write(t *testing.T, dir string) {
	addresses := map[string]string{}
	for _, schema := range schemas {
		addresses[schema.Name] = storetest.Address(t)
	}
	w := start(t, addresses)
	_, err := w.Realm(environment).
		CreateTeam(t.Context(), "acme", realm.TeamSettings{Attributes: map[string]string{"contact": "owner@example.com"}})
	require.NoError(t, err)
	crm, agent := w.seed(0), w.seed(1)
	kept := held{Steerd: crm.Secret, StuckBot: agent.Secret, Contact: w.addContact(crm).Text("id")}
	w.voidTime(crm)
	w.work(agent)
	kept.Revoked = w.govern()
	kept.Client, kept.Access, kept.Refresh = w.signIn(crm.URL)
	w.Stop()

	// What is alive now must be alive whenever the test runs.
	for _, table := range []string{"credentials", "secrets", "refresh_tokens", "replays"} {
		require.NoError(t, w.DB.Table(table).Where("expires_at > ?", store.Now()).
			Update("expires_at", time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)).Error)
	}
	require.NoError(t, os.MkdirAll(dir, 0o755))
	for name, address := range addresses {
		require.NoError(t, os.WriteFile(fileFor(dir, name, address, "sql"), dump(t, address), 0o644))
	}
	file, err := json.MarshalIndent(kept, "", "  ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(fileFor(dir, "held", w.Database, "json"), append(file, '\n'), 0o644))
}

// seed adds a service's sample data, and returns the owner's key for it.
func (w *world) seed(index int) gatewaytest.Client {
	service, ctx := services[index], w.t.Context()
	key := w.Key(environment, service.Name, policy.Owner, realm.KeySpec{})
	owner, err := w.Realm(environment).Principal(ctx, service.Name, realm.Ref{Hash: realm.HashOf([]byte(key.Secret))})
	require.NoError(w.t, err)
	require.NoError(w.t, service.Seed(ctx, w.databases[service.Name], owner.Identity(owner.Credential.Scopes)))
	return key
}

// voidTime logs time and voids it.
func (w *world) voidTime(crm gatewaytest.Client) {
	project := crm.Must("list_time_entries", "{}").Text("items.0.projectId")
	entry := crm.Must("create_time_entry", object{"projectId": project, "date": "2020-01-01", "minutes": 5})
	crm.Must("update_time_entry", object{"id": entry.Text("id"), "voided": true})
}

// work takes a sample ticket as far as its verification, and escalates it.
func (w *world) work(agent gatewaytest.Client) {
	for _, step := range [][2]string{
		{"/tickets/SB-1/claim", `{}`},
		{"/tickets/SB-1/updates", `{"body":"It's the image; trying tzdata."}`},
		{"/tickets/SB-1/attachments?filename=core.bin", attached},
		{"/tickets/SB-1/access-requests", `{"what":"The CI logs"}`},
		{"/tickets/SB-1/evidence", `{"criterion":"b1","type":"command_run","payload":{"command":"go test ./billing/...","exit_code":0}}`},
		{"/tickets/SB-1/submit", `{"stage":"blocker"}`},
		{"/tickets/SB-1/continue", `{}`},
		{"/tickets/SB-1/escalate", `{"reason":"The schedule needs approval"}`},
		{"/agents/me/heartbeat", `{"status":"Waiting"}`},
		{"/signals", `{"type":"budget","usage":{"tokens":5}}`},
	} {
		w.ok(agent.REST(http.MethodPost, "/api/v1"+step[0], step[1], "Idempotency-Key", step[0]))
	}
}

// govern adds a rule, a backend secret and a provider's account, and returns a key that it has revoked.
func (w *world) govern() string {
	t, local := w.t, w.Realm(environment)
	endpoint, err := w.Config.Endpoint(environment, "steerd")
	require.NoError(t, err)
	_, err = local.Deny(t.Context(), endpoint.Plugin, realm.Rule{Team: "acme", Pattern: deniedTool})
	require.NoError(t, err)
	require.NoError(t,
		local.SetBackendSecret(t.Context(), w.keyring(), realm.SecretHolder{Team: "acme", Product: "stuckbot"}, backendSecret))
	account := session.Account{Email: "owner@example.com", Provider: "https://id.example.com gatehouse", Subject: "1"}
	_, err = session.In(local).SignIn(t.Context(), origin, account, "a sample proof")
	require.NoError(t, err)
	key := w.Key(environment, "steerd", policy.Service, realm.KeySpec{})
	require.NoError(t, local.Revoke(t.Context(), key.ID))
	return key.Secret
}

func (w *world) signIn(endpoint string) (client, access, refresh string) {
	const callback = "http://127.0.0.1/callback"
	verifier := oauth2.GenerateVerifier()
	client = w.ok(w.Browser(origin).REST(http.MethodPost, "/oauth/register", `{"client_name":"Editor","redirect_uris":["`+callback+`"]}`)).
		Text("client_id")
	code := w.SignIn(environment, "steerd", "acme", policy.Member).Approve("/oauth/authorize?" + gatewaytest.Values(
		"response_type", "code", "client_id", client, "redirect_uri", callback, "resource", endpoint,
		"code_challenge", oauth2.S256ChallengeFromVerifier(verifier), "code_challenge_method", "S256").Encode()).Sent().Get("code")
	tokens := w.token("grant_type", "authorization_code", "client_id", client,
		"code", code, "code_verifier", verifier, "redirect_uri", callback)
	return client, tokens.Text("access_token"), tokens.Text("refresh_token")
}
