package stuckbot_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

// Every size here is that of the whole HTTP body of an MCP response: the JSON-RPC
// envelope, structuredContent, the text block and _meta. It is taken with mcp-go's
// client in both eras. Only the spaces that keep a long wait alive are left out.
const (
	maxToolList = 25_000
	maxShort    = 1_500
	maxWork     = 8_000
)

// meter keeps the last response's body.
type meter struct {
	http.RoundTripper
	last string
}

func (m *meter) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := m.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	m.last = strings.TrimLeft(string(body), " ")
	response.Body = io.NopCloser(strings.NewReader(m.last))
	return response, err
}

func metered(client gatewaytest.Client, era string) (gatewaytest.Session, *meter) {
	m := &meter{RoundTripper: client.HTTP.Transport}
	client.HTTP = &http.Client{Transport: m}
	return client.Connect(era, map[string]bool{}), m
}

// requireUnder calls a tool in each era, and returns its structured content.
func requireUnder(t *testing.T, limit int, client gatewaytest.Client, tool string, arguments object) gatewaytest.Response {
	t.Helper()
	var got gatewaytest.Response
	for _, era := range gatewaytest.Eras {
		session, m := metered(client, era)
		got = session.Must(tool, arguments)
		t.Logf("%s, %s: %d bytes", tool, era, len(m.last))
		require.Less(t, len(m.last), limit, m.last)
	}
	return got
}

func TestTheToolListIsSmall(t *testing.T) {
	client := start(t).agent()
	for _, era := range gatewaytest.Eras {
		session, m := metered(client, era)
		list, err := session.Library.ListTools(t.Context(), mcp.ListToolsRequest{})
		require.NoError(t, err)
		require.Len(t, list.Tools, 26)
		t.Logf("%s: %d bytes", era, len(m.last))
		assert.LessOrEqual(t, len(m.last), maxToolList)
	}
}

// bulky is a package with a long log, and with the most criteria, labels and skills that one may have.
func bulky(title string) object {
	p := handoff(title, "takeover_requested")
	var names []string
	for i := range 49 {
		name := fmt.Sprintf("%032d", i)
		names = append(names, name)
		criterion := object{"key": name, "description": name, "method": "artifact", "expected": name}
		p["task_criteria"] = append(p["task_criteria"].([]object), criterion)
	}
	p["labels"], p["required_skills"] = names[:20], names[:20]
	p["context"] = object{"logs": []string{strings.Repeat("a line of the log\n", 2000)}}
	return p
}

func TestRoutineResultsAreShortWhateverTheTicketHolds(t *testing.T) {
	w := start(t)
	creator := w.agent()
	solver := w.Key("local", "stuckbot", policy.Member, realm.KeySpec{Name: strings.Repeat("n", 100)})
	created := creator.Must("stuckbot_create_ticket", object{"package": bulky(strings.Repeat(`"`, 200))})
	ticket, long := object{"ticket_id": created.Text("ticket.id")}, strings.Repeat("x", 20000)
	solver.Must("stuckbot_claim_ticket", ticket)
	for range 5 {
		solver.Must("stuckbot_add_comment", with(ticket, "body", long))
		solver.Must("stuckbot_request_access", with(ticket, "what", long[:2000]))
	}
	solver.Must("stuckbot_post_update", with(ticket, "body", long))
	// Work in hand has the most next actions, and a submission that fails has the longest state.
	for _, state := range []string{"working", "blocker_pending_verification"} {
		if state != "working" {
			failing := object{"command": "go test ./...", "exit_code": 1, "output_excerpt": long}
			solver.Must("stuckbot_add_evidence", with(ticket, "type", "command_run", "criterion", "tests", "payload", failing))
			solver.Must("stuckbot_submit_stage", with(ticket, "stage", "blocker"))
		}
		update := with(ticket, "body", long, "progress", object{"log": long[:8000]}, "idempotency_key", state)
		assert.Equal(t, state, requireUnder(t, maxShort, solver, "stuckbot_post_update", update).Text("ticket.state"))
		assert.NotEmpty(t, requireUnder(t, maxShort, solver, "stuckbot_renew_claim", ticket).Text("ticket.claim.expires_at"))
		waited := requireUnder(t, maxShort, solver, "stuckbot_wait_for_ticket", with(ticket, "timeout_seconds", 0))
		assert.Equal(t, "still_waiting", waited.Text("outcome"))
	}
	assert.Contains(t, solver.Must("stuckbot_get_ticket", ticket).Body, "a line of the log")
	renewed := solver.REST(http.MethodPost, "/api/v1/tickets/SB-1/claim/renew", "")
	assert.Contains(t, renewed.Body, "a line of the log", "REST stays whole")
}

func TestFindWorkIsShortByDefault(t *testing.T) {
	for name, title := range map[string]string{
		"usual": "The invoice export fails with a time zone error in CI, ticket ", "long": strings.Repeat("x", 198),
		"wide": strings.Repeat("😀", 198), "quotes": strings.Repeat(`"`, 44), "controls": strings.Repeat("\x01", 198),
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			creator, solver := w.agent(), w.agent()
			for i := range 50 {
				creator.Must("stuckbot_create_ticket", object{"package": bulky(fmt.Sprint(title, i))})
			}
			own := create(creator, "Its own")
			for range 4 {
				solver.Must("stuckbot_claim_ticket", own)
				solver.Must("stuckbot_release_ticket", with(own, "note", strings.Repeat("x", 5000)))
			}
			solve(solver, own)
			details := object{"reason": strings.Repeat("x", 2000)}
			solver.Must("stuckbot_report_signal", object{"type": "watchdog", "details": details})
			work := requireUnder(t, maxWork, solver, "stuckbot_find_work", nil)
			assert.Equal(t, title+"0", work.Text("claimable.0.content.title"))
			assert.Len(t, work.Get("updates"), 8)
			assert.NotEmpty(t, work.Text("handoff_requested.grace_until"))
			assert.Len(t, solver.Must("stuckbot_find_work", object{"limit": 50}).Get("claimable"), 50)
			assert.Len(t, solver.REST(http.MethodGet, "/api/v1/work", "").Get("claimable"), 50)
		})
	}
}
