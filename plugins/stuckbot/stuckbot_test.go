package stuckbot_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/plugins/steerd"
	"github.com/gatehouse-mcp/gatehouse/plugins/stuckbot"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	service "github.com/gatehouse-mcp/gatehouse/services/stuckbot"
)

type object = gatewaytest.Object

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

// world is a gateway in front of the real service, which a test can take down.
type world struct {
	*gatewaytest.Gateway
	down  atomic.Bool
	reads atomic.Int64
}

// start turns off only the address limit, since every client here has one address.
// Each of fronts stands between the gateway and the service.
func start(t testing.TB, fronts ...func(http.Handler) http.Handler) *world {
	w := &world{Gateway: gatewaytest.New(t)}
	backend := w.Service("local", service.Service())
	for _, front := range fronts {
		backend = front(backend)
	}
	w.Start([]sdk.Plugin{stuckbot.Plugin(), steerd.Plugin()}, `
environments:
  local:
    products:
      stuckbot: {url: "http://localhost/mcp", backend: {url: %[1]q}, limits: {address: off}}
      steerd: {url: "http://localhost/steerd", backend: {url: %[1]q}}`,
		w.Backend(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				defer w.reads.Add(1)
			}
			if w.down.Load() {
				panic(http.ErrAbortHandler)
			}
			backend.ServeHTTP(out, r)
		})))
	return w
}

func (w *world) agent(scopes ...string) gatewaytest.Client {
	return w.Key("local", "stuckbot", policy.Member, realm.KeySpec{Scopes: scopes})
}

func handoff(title, mode string) object {
	criteria := []object{
		{"key": "tests", "description": "The tests pass", "method": "command", "command": "go test ./...", "expected": "Exit code 0"},
	}
	return object{
		"title": title, "objective": "Ship it.", "stuck_reason": "The tests fail.", "mode": mode, "blocker_criteria": criteria,
		"completed": []string{}, "remaining": []string{}, "attempts": []string{}, "next_steps": []string{},
		"task_criteria": []object{{"key": "shipped", "description": "It ships", "method": "artifact", "expected": "A link"}},
	}
}

func create(creator gatewaytest.Client, title string) object {
	return object{
		"ticket_id": creator.Must("stuckbot_create_ticket", object{"package": handoff(title, "takeover_allowed")}).Text("ticket.ref"),
	}
}

func with(ticket object, pairs ...any) object {
	arguments := maps.Clone(ticket)
	for pair := range slices.Chunk(pairs, 2) {
		arguments[pair[0].(string)] = pair[1]
	}
	return arguments
}

var passingRun = []any{"type", "command_run", "criterion", "tests", "payload", object{"command": "go test ./...", "exit_code": 0}}

// solve takes an open ticket to blocker_resolved, under the default policy.
func solve(solver gatewaytest.Client, ticket object) {
	solver.Must("stuckbot_claim_ticket", ticket)
	solver.Must("stuckbot_post_update", with(ticket, "body", "On it."))
	solver.Must("stuckbot_add_evidence", with(ticket, passingRun...))
	solver.Must("stuckbot_submit_stage", with(ticket, "stage", "blocker"))
}

func TestTheLifeOfATicketUsesEveryTool(t *testing.T) { useEveryTool(t, start(t)) }

func useEveryTool(t *testing.T, w *world) {
	for _, era := range gatewaytest.Eras {
		_, err := w.Realm("local").CreateTeam(
			t.Context(),
			era,
			realm.TeamSettings{Attributes: map[string]string{"verification": "verifier_agent"}},
		)
		require.NoError(t, err)
		called := map[string]bool{}
		connect := func(scopes ...string) gatewaytest.Session {
			return w.Key("local", "stuckbot", policy.Member, realm.KeySpec{Team: era, Scopes: scopes}).Connect(era, called)
		}
		creator, verifier := connect("tickets:create", "tickets:read_own", "signals:report"), connect("verify", "tickets:read_project")
		solver, everything := connect("tickets:read_project", "tickets:claim", "tickets:update", "evidence:submit",
			"handoff:create"), connect()
		step := func(agent gatewaytest.Session, tool string, arguments object, state string) {
			t.Helper()
			assert.Equal(t, state, agent.Must("stuckbot_"+tool, arguments).Text("ticket.state"), tool)
		}

		prompt, err := creator.Library.GetPrompt(t.Context(), mcp.GetPromptRequest{Params: mcp.GetPromptParams{
			Name: "write_handoff_package", Arguments: map[string]string{"objective": "Ship the export"},
		}})
		require.NoError(t, err)
		assert.Contains(t, fmt.Sprint(prompt.Messages), "Ship the export")
		assert.Equal(t, creator.ID, creator.Must("stuckbot_get_me", nil).Text("agent.id"))
		ticket := object{
			"ticket_id": creator.Must("stuckbot_create_ticket", object{"package": handoff("Stuck", "takeover_allowed")}).Text("ticket.id"),
		}
		step(creator, "update_package", with(ticket, "package", handoff("Still stuck", "takeover_allowed")), "open")
		assert.NotEmpty(t, creator.Must("stuckbot_add_comment", with(ticket, "body", "See the log.")).Text("comment.id"))

		assert.Equal(t, "Still stuck", solver.Must("stuckbot_find_work", nil).Text("claimable.0.content.title"))
		step(solver, "claim_ticket", ticket, "claimed")
		step(solver, "release_ticket", with(ticket, "note", "Back soon."), "open")
		step(solver, "claim_ticket", ticket, "claimed")
		step(solver, "renew_claim", ticket, "claimed")
		solver.Must("stuckbot_request_access", with(ticket, "what", "The CI log"))
		assert.Equal(t, "pending", solver.Must("stuckbot_get_context", ticket).Text("access_requests.0.status"))
		step(solver, "post_update", with(ticket, "body", "Found it."), "working")
		step(solver, "add_evidence", with(ticket, passingRun...), "working")
		step(solver, "submit_stage", with(ticket, "stage", "blocker"), "blocker_pending_verification")

		job := object{"verification_id": verifier.Must("stuckbot_list_verifications", nil).Text("verifications.0.id")}
		assert.Equal(t, "claimed", verifier.Must("stuckbot_claim_verification", job).Text("status"))
		step(verifier, "decide_verification", with(job, "decision", "approve", "reason", "They pass here too."), "blocker_resolved")
		assert.Equal(t, "resolved", creator.Must("stuckbot_wait_for_ticket", ticket).Text("outcome"))

		step(solver, "continue_task", ticket, "continuing")
		step(solver, "handoff_ticket", with(ticket, "package", handoff("The rest", "blocker_only")), "handed_off")
		step(creator, "get_ticket", ticket, "handed_off")
		assert.Contains(t, creator.Must("stuckbot_list_ticket_events", ticket).Body, "ticket.claimed")

		other := create(creator.Client, "Needs a person")
		step(creator, "escalate", with(other, "reason", "Only an owner can approve."), "needs_human")
		step(creator, "withdraw_ticket", other, "cancelled")
		assert.Equal(t, other["ticket_id"],
			creator.Must("stuckbot_list_tickets", object{"state": []string{"cancelled", "open"}}).Text("tickets.0.ref"))
		creator.Must("stuckbot_report_signal", object{"type": "budget", "usage": object{"tokens": 10}})
		assert.Equal(t, "budget", creator.Must("stuckbot_list_my_signals", nil).Text("signals.0.type"))
		everything.RequireAllCalled(26)
	}
}

func TestOfFiftyClaimsExactlyOneWins(t *testing.T) {
	w := start(t)
	ticket := create(w.agent(), "Contested")
	var agents []gatewaytest.Client
	for range 50 {
		agents = append(agents, w.agent())
	}
	codes := make([]string, len(agents))
	var claims sync.WaitGroup
	for i, agent := range agents {
		claims.Go(func() { codes[i] = agent.Call("stuckbot_claim_ticket", ticket).Code() })
	}
	claims.Wait()
	assert.ElementsMatch(t, append(slices.Repeat([]string{"already_claimed"}, 49), ""), codes)
}

func TestKeysSeeOnlyTheirProjectsAndTheirOwn(t *testing.T) {
	w := start(t)
	ticket := create(w.agent(), "In the default project")
	manager := w.Key("local", "stuckbot", policy.Admin, realm.KeySpec{Scopes: []string{"tickets:manage"}})
	assert.Equal(t, http.StatusForbidden,
		w.Key("local", "stuckbot", policy.Admin, realm.KeySpec{}).REST("POST", "/api/v1/projects", `{"name":"Side"}`).Status,
		"all scopes leaves out the restricted one")
	project := manager.REST("POST", "/api/v1/projects", `{"name":"Side"}`).Text("project.id")
	require.NotEmpty(t, project)
	for _, client := range []gatewaytest.Client{
		w.Key("local", "stuckbot", policy.Member, realm.KeySpec{Projects: []string{project}}),
		w.agent("tickets:read_own", "tickets:create"),
	} {
		assert.Equal(t, "not_found", client.Call("stuckbot_get_ticket", ticket).Code())
		assert.Equal(t, "not_found", client.Call("stuckbot_wait_for_ticket", ticket).Code())
		own := create(client, "Its own")
		list := client.Must("stuckbot_list_tickets", "{}")
		assert.Equal(t, []any{own["ticket_id"], nil}, []any{list.Get("tickets.0.ref"), list.Get("tickets.1")})
	}
}

func TestOneAllowanceCoversBothDoors(t *testing.T) {
	w := start(t)
	client, teammate := w.agent(), w.agent()
	for range 300 { // refused arguments count too, and are quicker
		require.Equal(t, "invalid_request", client.Call("stuckbot_get_ticket", "{}").Code())
		require.Equal(t, http.StatusUnprocessableEntity, client.REST("GET", "/api/v1/tickets?limit=0", "").Status)
	}
	assert.Equal(t, "rate_limited", client.Call("stuckbot_get_me", "{}").Code())
	refused := client.REST("GET", "/api/v1/agents/me", "")
	assert.Equal(t, []any{429, "600", "60"},
		[]any{refused.Status, refused.Text("error.details.limit"), refused.Text("error.details.window_seconds")})
	assert.Equal(t, "599", teammate.REST("GET", "/api/v1/agents/me", "").Header.Get("X-RateLimit-Remaining"))

	for range 120 {
		require.Equal(t, "not_found", teammate.Call("stuckbot_claim_ticket", object{"ticket_id": "SB-1"}).Code())
	}
	assert.Equal(t, http.StatusTooManyRequests, teammate.REST("POST", "/api/v1/tickets/SB-1/claim", "").Status)
	teammate.Must("stuckbot_get_me", "{}")
}

func TestRESTTakesTheContractsOtherSpellings(t *testing.T) {
	w := start(t)
	creator, solver := w.agent(), w.agent()
	flat := schema.Text(handoff("Fields at the top level", "blocker_only"))
	created := creator.REST("POST", "/api/v1/tickets", flat, "Idempotency-Key", "once")
	require.Equal(t, http.StatusCreated, created.Status, created.Body)
	replay := creator.REST("POST", "/api/v1/tickets", flat, "Idempotency-Key", "once")
	assert.Equal(t, []string{created.Body, "true"}, []string{replay.Body, replay.Header.Get("Idempotent-Replayed")})

	assert.Equal(t, 200, solver.REST("POST", "/api/v1/tickets/sb-1/claim", "").Status)
	assert.Equal(t, 201, solver.REST("POST", "/api/v1/tickets/SB-1/updates", `{"message":"On it."}`).Status)
	evidence := solver.REST("POST", "/api/v1/tickets/SB-1/evidence",
		`{"type":"command_run","criterion_key":"tests","command":"go test ./...","exit_code":0}`)
	assert.Equal(t, true, evidence.Get("evidence.passed"), evidence.Body)
	assert.Equal(t, "invalid_request",
		solver.Call("stuckbot_post_update", object{"ticket_id": "SB-1", "message": "Tools have one name."}).Code())

	file := solver.REST("POST", "/api/v1/tickets/SB-1/attachments?filename=log.txt", "a log", "Content-Type", "text/plain")
	assert.Equal(t, "a log", creator.REST("GET", "/api/v1/attachments/"+file.Text("attachment.id"), "").Body, file.Body)
	work := solver.REST("GET", "/api/v1/work", "")
	assert.Equal(t, http.StatusNotModified,
		solver.REST("GET", "/api/v1/work?cursor="+work.Text("next_cursor"), "", "If-None-Match", work.Header.Get("ETag")).Status)
	assert.Equal(t, "verify", w.agent("tickets:create").REST("GET", "/api/v1/verifications", "").Text("error.details.required_scope"))
}

func TestOnlyLiveStuckBotCredentialsReachMCP(t *testing.T) {
	w := start(t)
	for code, client := range map[string]gatewaytest.Client{
		"wrong_token_type": w.Key("local", "stuckbot", policy.Member, realm.KeySpec{Enrollment: true}),
		"token_expired":    w.Key("local", "stuckbot", policy.Member, realm.KeySpec{Lifetime: time.Nanosecond}),
		"invalid_token":    w.agent().With(w.Key("local", "steerd", policy.Member, realm.KeySpec{}).Secret),
	} {
		for _, response := range []gatewaytest.Response{
			client.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`),
			client.REST("GET", "/api/v1/agents/me", ""),
		} {
			assert.Equal(t, []any{http.StatusUnauthorized, code}, []any{response.Status, response.Code()})
		}
	}
	assert.Equal(t, 30*time.Second, time.Duration(w.Config.Endpoints[1].Backend.Timeout), "the published deadline is the default")
}

func TestAnAgentRegistersRenewsAndRetires(t *testing.T) {
	w := start(t)
	creator := w.agent()
	enrollment := w.Key("local", "stuckbot", policy.Member,
		realm.KeySpec{Enrollment: true, Scopes: []string{"tickets:claim", "tickets:read_own", "verify"}})
	register := func(body string) gatewaytest.Response {
		return enrollment.REST("POST", "/api/v1/agents/register", body)
	}
	assert.Equal(t, http.StatusForbidden, register(`{"scopes":["tickets:create"]}`).Status)
	assert.Equal(t, "wrong_token_type", creator.REST("POST", "/api/v1/agents/register", "").Code())
	assert.Equal(t, "not_renewable", creator.REST("POST", "/api/v1/agents/me/token", "").Code())

	registered := register(`{"name":"fixer","scopes":["tickets:claim","tickets:read_own"],"runtime":"ci"}`)
	require.Equal(t, http.StatusCreated, registered.Status, registered.Body)
	assert.Regexp(t, `^sba_local_`, registered.Text("token"))
	agent, ticket := creator.With(registered.Text("token")), create(creator, "For an agent")
	assert.Equal(t, registered.Text("agent.id"), agent.Must("stuckbot_get_me", "{}").Text("agent.id"))
	assert.Equal(t, "insufficient_scope", agent.Call("stuckbot_list_verifications", "{}").Code())
	agent.Must("stuckbot_claim_ticket", ticket)

	expiresSoon := func(c gatewaytest.Client) any {
		return c.REST("POST", "/api/v1/agents/me/heartbeat", "").Get("token_expires_soon")
	}
	replaced := agent
	agent = agent.With(agent.REST("POST", "/api/v1/agents/me/token", "").Text("token"))
	assert.Equal(t, []any{true, false, false}, []any{expiresSoon(replaced), expiresSoon(agent), expiresSoon(creator)})
	assert.Equal(t, true, agent.Must("stuckbot_renew_claim", ticket).Get("ticket.you.holds_claim"), "a renewed token keeps its claims")
	w.down.Store(true)
	assert.Equal(t, http.StatusBadGateway, agent.REST("POST", "/api/v1/agents/me/retire", "").Status)
	w.down.Store(false)
	assert.Equal(t, ticket["ticket_id"], agent.REST("POST", "/api/v1/agents/me/retire", "").Get("released.0"))
	assert.Equal(t, "token_revoked", agent.Call("stuckbot_get_me", "{}").Code())

	holder := w.agent()
	holder.Must("stuckbot_claim_ticket", ticket)
	rotated, err := w.Realm("local").Rotate(t.Context(), holder.ID, realm.Rotation{})
	require.NoError(t, err)
	holder.With(rotated.Secret).Must("stuckbot_renew_claim", ticket)

	agent = creator.With(register("").Text("token"))
	agent.Must("stuckbot_list_verifications", "{}")
	require.NoError(t, w.Realm("local").Revoke(t.Context(), enrollment.ID))
	gatewaytest.Within(t, "its agents to end", func() bool { return agent.Call("stuckbot_get_me", "{}").Code() == "token_revoked" })
	assert.NotContains(t, w.Log(), agent.Secret)
}
