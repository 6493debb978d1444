package stuckbot_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/identity"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/plugins/stuckbot"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
	service "github.com/gatehouse-mcp/gatehouse/services/stuckbot"
)

// hosted is the real service behind keys of its own, as a hosted StuckBot has.
func hosted(t *testing.T, g *gatewaytest.Gateway, org string, seen *sync.Map) http.Handler {
	backend := g.Service("local", service.Service())
	signer, err := identity.NewSigner("local", []string{gatewaytest.Secret})
	require.NoError(t, err)
	keys := map[string]*sdk.Caller{}
	for secret, team := range map[string]string{"sbk_Creator1": org, "sba_Solver2": org, "sbk_Stranger": uuid.NewString()} {
		keys[secret] = chassistest.NewCaller(sdk.Team{ID: team}, "member",
			"tickets:create", "tickets:read_project", "tickets:claim", "tickets:update")
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		secret := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		count, _ := seen.LoadOrStore(secret+" "+r.URL.Path, new(atomic.Int64))
		count.(*atomic.Int64).Add(1)
		switch {
		case secret == "sbe_Enroll3" && r.URL.Path == "/api/v1/agents/register",
			secret == "sba_Solver2" && r.URL.Path == "/api/v1/agents/me/token":
			fmt.Fprint(w, `{"token":"sba_Solver2"}`)
		case keys[secret] == nil:
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error":{"code":%q,"message":"No."}}`,
				cmp.Or(map[string]string{"sbe_Enroll3": "wrong_token_type"}[secret], "invalid_token"))
		default:
			token, err := signer.Sign("stuckbot", keys[secret], time.Now())
			assert.NoError(t, err)
			r.Header.Set("Authorization", "Bearer "+token)
			backend.ServeHTTP(w, r)
		}
	})
}

func TestUsersKeepTheKeysThatTheyHave(t *testing.T) {
	g, org, seen := gatewaytest.New(t), uuid.NewString(), &sync.Map{}
	g.Start([]sdk.Plugin{stuckbot.Plugin()}, `
environments: {local: {products: {stuckbot: {url: "http://localhost/mcp", existing_keys: true, backend: {url: %q, auth: stored}}}}}`,
		g.Backend(hosted(t, g, org, seen)))
	r := g.Realm("local")
	_, err := r.CreateTeam(t.Context(), "acme", realm.TeamSettings{ExternalID: &org})
	require.NoError(t, err)
	own := g.Key("local", "stuckbot", policy.Member, realm.KeySpec{})
	creator, enrollment := own.With("sbk_Creator1"), own.With("sbe_Enroll3")

	ticket := create(creator, "With a key of its own")
	assert.NotContains(t, creator.Tools(), "stuckbot_list_verifications", "it has the scopes that the backend says")
	assert.Equal(t, "still_waiting", creator.Must("stuckbot_wait_for_ticket", with(ticket, "timeout_seconds", 0)).Text("outcome"))
	asked, _ := seen.Load("sbk_Creator1 /api/v1/agents/me")
	assert.EqualValues(t, 1, asked.(*atomic.Int64).Load(), "the answer is cached")

	solver := own.With(enrollment.REST("POST", "/api/v1/agents/register", `{"name":"fixer"}`).Text("token"))
	solver.Must("stuckbot_claim_ticket", ticket)
	solver.Must("stuckbot_escalate", with(ticket, "reason", "Help."))
	assert.Equal(t, "still_waiting", summary(glance(solver, ticket, "")), "a wait knows the backend's id for its caller")
	assert.Equal(t, "needs_human | needs_human Help.", summary(glance(creator, ticket, "")))
	assert.Equal(t, "sba_Solver2", solver.REST("POST", "/api/v1/agents/me/token", "").Text("token"),
		"credential operations go to the backend")
	assert.Equal(t, http.StatusUnauthorized, enrollment.REST("GET", "/api/v1/tickets", "").Status)

	for secret, status := range map[string]int{
		"sbk_Unknown": 401, "sbe_Unknown": 401, "sbk_Stranger": 403, "ghp_NotOurs": 401,
		own.Secret[:len(own.Secret)-1]: 401, strings.Replace(own.Secret, "local", "production", 1): 401,
	} {
		assert.Equal(t, status, own.With(secret).REST("POST", "/api/v1/agents/register", "").Status, secret)
	}
	require.NoError(t,
		r.SetBackendSecret(t.Context(), g.Config.Keyring, realm.SecretHolder{Team: "acme", Product: "stuckbot"}, "sbk_Creator1"))
	own.Must("stuckbot_get_ticket", ticket)
	for code, spec := range map[string]realm.KeySpec{
		"insufficient_scope": {Scopes: []string{"tickets:read_own"}},
		"forbidden":          {Projects: []string{uuid.NewString()}},
	} {
		assert.Equal(t, code, g.Key("local", "stuckbot", policy.Member, spec).Call("stuckbot_get_ticket", ticket).Code(),
			"the team's secret would see more")
	}
	for request := range seen.Range {
		assert.Regexp(t, `^sb[kae]_[A-Z]`, request, "only the product's own keys reach it")
	}

	_, err = r.Suspend(t.Context(), "acme", true)
	require.NoError(t, err)
	gatewaytest.Within(t, "the suspension", func() bool { return creator.Call("stuckbot_get_me", "{}").Code() == "forbidden" })
	assert.NotContains(t, g.Log(), "Creator1")
}

func TestIdempotencyKeysAreForwardedPerCredential(t *testing.T) {
	w := start(t)
	first, second := w.agent(), w.agent()
	comment := with(create(first, "Commented on"), "body", "Once.", "idempotency_key", "k")
	id := first.Must("stuckbot_add_comment", comment).Text("comment.id")
	repeat := first.Post(gatewaytest.CallBody("stuckbot_add_comment", comment))
	assert.Equal(t, []any{id, true},
		[]any{repeat.Get("result.structuredContent.comment.id"), repeat.Get("result._meta.gatehouse/replayed")})
	assert.NotEqual(t, id, second.Must("stuckbot_add_comment", comment).Text("comment.id"))
	var stored int64
	require.NoError(t, w.DB.Table("replays").Count(&stored).Error)
	assert.Zero(t, stored)
}

func TestAKeyThatCannotBeCheckedIsToldWhy(t *testing.T) {
	g := gatewaytest.New(t)
	g.Start([]sdk.Plugin{stuckbot.Plugin()}, `
environments: {local: {products: {stuckbot: {
  url: "http://localhost/mcp", existing_keys: true, backend: {url: %q, auth: stored, timeout: 300ms}}}}}`,
		g.Backend(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") == "Bearer sbk_Hangs" {
				<-r.Context().Done()
			}
			w.WriteHeader(http.StatusInternalServerError)
		})))
	own := g.Key("local", "stuckbot", policy.Member, realm.KeySpec{})
	assert.Equal(t, http.StatusGatewayTimeout, own.With("sbk_Hangs").REST("GET", "/api/v1/tickets", "").Status)
	assert.Contains(t, own.With("sbk_Fails").REST("GET", "/api/v1/tickets", "").Text("error.message"), "whose key this is")
}
