package stuckbot_test

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

const inFlight = `gatehouse_calls_in_flight{environment="local",product="stuckbot"}`

// firstLook is the requests with which a wait with no cursor begins: the ticket and its events, twice.
const firstLook = 4

// wait starts a wait, and returns once it has looked at the ticket.
func (w *world) wait(client gatewaytest.Client, arguments object) <-chan gatewaytest.Response {
	answer, before := make(chan gatewaytest.Response, 1), w.reads.Load()
	go func() { answer <- client.Call("stuckbot_wait_for_ticket", arguments) }()
	gatewaytest.Until(client.T, 10*time.Second, "the first look", func() bool { return w.reads.Load() >= before+firstLook })
	return answer
}

func TestHowAWaitEnds(t *testing.T) {
	type scene struct {
		*world
		*testing.T
		creator, solver gatewaytest.Client
		ticket          object
	}
	for name, c := range map[string]struct {
		before, during func(scene)
		want           string // the outcome and the state, or the error's code
	}{
		"resolved": {nil, func(s scene) { solve(s.solver, s.ticket) }, "resolved blocker_resolved"},
		"resolved and continued between two looks": {nil, func(s scene) {
			s.solver.Must("stuckbot_claim_ticket", s.ticket)
			solve(s.solver, s.ticket)
			s.solver.Must("stuckbot_continue_task", s.ticket)
		}, "resolved (continuing|blocker_resolved)"},
		"withdrawn": {nil, func(s scene) { s.creator.Must("stuckbot_withdraw_ticket", s.ticket) }, "closed cancelled"},
		"escalated": {nil, func(s scene) {
			s.creator.Must("stuckbot_escalate", with(s.ticket, "reason", "Help."))
		}, "needs_human needs_human"},
		"escalated before it began": {func(s scene) {
			s.creator.Must("stuckbot_escalate", with(s.ticket, "reason", "Help."))
			s.ticket["timeout_seconds"] = 2
		}, func(scene) {}, "still_waiting needs_human"},
		"escalated by the solver before it began": {func(s scene) {
			s.solver.Must("stuckbot_claim_ticket", s.ticket)
			s.solver.Must("stuckbot_escalate", with(s.ticket, "reason", "Help."))
		}, func(s scene) {
			polled := s.reads.Load() + 1
			gatewaytest.Until(s.T, 10*time.Second, "the wait to go on", func() bool { return s.reads.Load() >= polled })
			person := s.Key("local", "stuckbot", policy.Admin, realm.KeySpec{Scopes: []string{"tickets:manage"}})
			person.REST(http.MethodPost, "/api/v1/tickets/SB-1/reopen", `{"note":"Go on."}`)
		}, "reopened open"},
		"asked a question": {nil, func(s scene) {
			s.solver.Must("stuckbot_add_comment", with(s.ticket, "body", "Why?"))
		}, "commented open"},
		"handed off, then resolved": {nil, func(s scene) {
			s.solver.Must("stuckbot_claim_ticket", s.ticket)
			arguments := with(s.ticket, "package", handoff("The child", "takeover_allowed"))
			child := s.solver.Must("stuckbot_handoff_ticket", arguments).Text("child.ref")
			solve(s.agent(), object{"ticket_id": child})
		}, "resolved blocker_resolved"},
		"resolved after an outage": {nil, func(s scene) {
			s.down.Store(true)
			failed := s.reads.Load() + 2
			gatewaytest.Until(s.T, 10*time.Second, "polls to fail", func() bool { return s.reads.Load() >= failed })
			s.down.Store(false)
			solve(s.solver, s.ticket)
		}, "resolved blocker_resolved"},
		"revoked":  {nil, func(s scene) { require.NoError(s.T, s.Realm("local").Revoke(s.Context(), s.creator.ID)) }, "token_revoked"},
		"shutdown": {nil, func(s scene) { s.Stop() }, "still_waiting open"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := scene{world: start(t), T: t}
			s.creator, s.solver = s.agent("tickets:create", "tickets:read_own"), s.agent()
			s.ticket = create(s.creator, "Waited for")
			if c.before != nil {
				c.before(s)
			}
			answer := s.wait(s.creator, s.ticket)
			c.during(s)
			got := <-answer
			assert.Regexp(t, "^"+c.want+"$", cmp.Or(got.Code(), got.Text("outcome")+" "+got.Text("ticket.state")))
		})
	}
}

func TestWaitsAreCappedAndFreedWhenClientsLeave(t *testing.T) {
	t.Parallel()
	w := start(t)
	client := w.agent()
	ticket := create(client, "Waited for")
	ctx, leave := context.WithCancel(t.Context())
	for range 100 {
		require.NoError(t, openWait(ctx, client, with(ticket, "timeout_seconds", 3600)))
	}
	gatewaytest.Until(t, 10*time.Second, "the waits to open", func() bool {
		return w.Metric(inFlight) == "100" && w.reads.Load() > 100*firstLook+50
	})
	assert.Contains(t, client.Call("stuckbot_wait_for_ticket", ticket).Text("error.message"), "limit of 100 calls waiting")
	assert.Equal(t, "497", client.REST("GET", "/api/v1/agents/me", "").Header.Get("X-RateLimit-Remaining"),
		"a wait counts once, however often it polls")
	leave()
	gatewaytest.Until(t, 20*time.Second, "the waits to end", func() bool { return w.Metric(inFlight) == "0" })
	assert.Equal(t, "still_waiting", client.Must("stuckbot_wait_for_ticket", with(ticket, "timeout_seconds", 0)).Text("outcome"))
}

func TestAWaitMayNotHoldTheMemoryOfLargeBodies(t *testing.T) {
	client := start(t).agent()
	for _, padding := range []any{strings.Repeat("x", 40_000), slices.Repeat([]object{{}}, 2000)} {
		assert.Equal(t, http.StatusRequestEntityTooLarge, client.Call("stuckbot_wait_for_ticket", object{"padding": padding}).Status)
	}
}

// openWait starts a wait whose connection stays open until ctx ends.
func openWait(ctx context.Context, client gatewaytest.Client, arguments object) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, client.URL,
		strings.NewReader(gatewaytest.CallBody("stuckbot_wait_for_ticket", arguments)))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+client.Secret)
	response, err := client.HTTP.Do(request)
	if err == nil {
		context.AfterFunc(ctx, func() { response.Body.Close() })
	}
	return err
}
