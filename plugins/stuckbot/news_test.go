package stuckbot_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// cast is a team with one open ticket, whose work a verifier decides.
type cast struct {
	creator, solver, verifier, person gatewaytest.Client
	ticket                            object
}

func (w *world) newCast(t *testing.T, team string) cast {
	settings := realm.TeamSettings{Attributes: map[string]string{"verification": "verifier_agent"}}
	_, err := w.Realm("local").CreateTeam(t.Context(), team, settings)
	require.NoError(t, err)
	key := func(role policy.Role, scopes ...string) gatewaytest.Client {
		client := w.Key("local", "stuckbot", role, realm.KeySpec{Team: team, Scopes: scopes})
		client.T = t
		return client
	}
	c := cast{
		creator: key(policy.Member, "tickets:create", "tickets:read_own"), solver: key(policy.Member),
		verifier: key(policy.Member), person: key(policy.Admin, "tickets:manage", "tickets:read_project"),
	}
	c.ticket = create(c.creator, "Waited for")
	return c
}

func (c cast) verify(decision, reason string) {
	job := object{"verification_id": c.verifier.Must("stuckbot_list_verifications", nil).Text("verifications.0.id")}
	c.verifier.Must("stuckbot_claim_verification", job)
	c.verifier.Must("stuckbot_decide_verification", with(job, "decision", decision, "reason", reason))
}

func (c cast) manage(path string, body object) {
	response := c.person.REST(http.MethodPost, "/api/v1"+path, schema.Text(body))
	require.Equal(c.person.T, http.StatusOK, response.Status, response.Body)
}

func (c cast) claim()  { c.solver.Must("stuckbot_claim_ticket", c.ticket) }
func (c cast) submit() { solve(c.solver, c.ticket) }

func (c cast) resolveAndContinue() {
	c.submit()
	c.verify("approve", "It passes here.")
	c.solver.Must("stuckbot_continue_task", c.ticket)
}

func (c cast) escalate(by gatewaytest.Client) {
	by.Must("stuckbot_escalate", with(c.ticket, "reason", "Which account?"))
}

func (c cast) comment(by gatewaytest.Client, body string) {
	by.Must("stuckbot_add_comment", with(c.ticket, "body", body))
}

// handOff has the solver claim the ticket and hand it off, and returns the cast of the child.
func (c cast) handOff() cast {
	c.claim()
	reply := c.solver.Must("stuckbot_handoff_ticket", with(c.ticket, "package", handoff("The child", "takeover_allowed")))
	c.ticket = object{"ticket_id": reply.Text("child.ref")}
	return c
}

func (c cast) reopen() { c.manage("/tickets/SB-1/reopen", object{"note": "Use staging."}) }

func (c cast) decideAccess(decision string) {
	id := c.solver.Must("stuckbot_request_access", with(c.ticket, "what", "The log")).Text("access_request.id")
	c.manage("/access-requests/"+id+"/decision", object{"decision": decision, "note": "Ask Monday."})
}

// glance is a wait that does not block.
func glance(client gatewaytest.Client, ticket object, cursor string) gatewaytest.Response {
	return client.Must("stuckbot_wait_for_ticket", with(ticket, "timeout_seconds", 0, "cursor", cursor))
}

// summary is a wait's outcome, then the type and the text of each thing that happened.
func summary(r gatewaytest.Response) string {
	parts := []string{r.Text("outcome")}
	happened, _ := r.Get("happened").([]any)
	for _, one := range happened {
		item := gatewaytest.Response{Body: schema.Text(one)}
		parts = append(parts, strings.TrimSpace(item.Text("type")+" "+item.Text("content.text")))
	}
	return strings.Join(parts, " | ")
}

// gaps are what may happen while nobody waits, and what the next wait must then say, if it matters.
var gaps = map[string]struct {
	gap             func(cast)
	creator, solver string
}{
	"resolved": {
		func(c cast) { c.submit(); c.verify("approve", "Yes.") },
		"resolved | resolved On it.", "resolved | resolved On it.",
	},
	"resolved and continued": {cast.resolveAndContinue, "resolved | resolved On it.", "still_waiting"},
	"resolved, continued and escalated": {
		func(c cast) { c.resolveAndContinue(); c.escalate(c.solver) },
		"resolved | resolved On it. | needs_human Which account?", "still_waiting",
	},
	"resolved, and the task reopened": {
		func(c cast) { c.resolveAndContinue(); c.escalate(c.solver); c.reopen() },
		"resolved | resolved On it. | needs_human Which account? | reopened Use staging.", "reopened | reopened Use staging.",
	},
	"escalated by the solver": {
		func(c cast) { c.claim(); c.escalate(c.solver) }, "needs_human | needs_human Which account?", "still_waiting",
	},
	"escalated and reopened": {
		func(c cast) { c.claim(); c.escalate(c.solver); c.reopen() },
		"reopened | needs_human Which account? | reopened Use staging.", "reopened | reopened Use staging.",
	},
	"escalated by the creator and reopened": {
		func(c cast) { c.escalate(c.creator); c.reopen(); c.claim() }, "reopened | reopened Use staging.", "",
	},
	"a question": {
		func(c cast) { c.claim(); c.comment(c.solver, "Which branch?") }, "commented | commented Which branch?", "still_waiting",
	},
	"a question on a child": {
		func(c cast) {
			c.handOff().comment(c.verifier, "Why?")
		},
		"commented | commented Why?", "commented | commented Why?",
	},
	"access granted": {
		func(c cast) { c.claim(); c.decideAccess("approve") }, "still_waiting", "access_decided | access_decided Ask Monday.",
	},
	"access denied": {
		func(c cast) { c.claim(); c.decideAccess("deny") }, "still_waiting", "access_decided | access_decided Ask Monday.",
	},
	"rejected": {
		func(c cast) { c.submit(); c.verify("reject", "It fails here.") }, "still_waiting", "rejected | rejected It fails here.",
	},
	"rejected and submitted again": {
		func(c cast) { c.submit(); c.verify("reject", "No."); c.submit() }, "still_waiting", "still_waiting",
	},
	"a history of several pages": {
		func(c cast) {
			c.claim()
			for range 201 {
				c.solver.Must("stuckbot_post_update", with(c.ticket, "body", "More."))
			}
			c.escalate(c.solver)
		},
		"needs_human | needs_human Which account?", "still_waiting",
	},
}

func TestAWaitReportsWhatHappenedBeforeIt(t *testing.T) {
	t.Parallel()
	checkGaps(t, start(t))
}

// checkGaps has the creator and the solver wait after each gap, with a cursor from before it and with none.
func checkGaps(t *testing.T, w *world) {
	for name, c := range gaps {
		t.Run(name, func(t *testing.T) {
			team := w.newCast(t, strings.NewReplacer(" ", "-", ",", "").Replace(name))
			waiters := []gatewaytest.Client{team.creator, team.solver}
			var cursors []string
			for _, waiter := range waiters {
				cursors = append(cursors, glance(waiter, team.ticket, "").Text("cursor"))
			}
			c.gap(team)
			for i, want := range []string{c.creator, c.solver} {
				if want == "" {
					continue
				}
				for _, cursor := range []string{cursors[i], ""} {
					got := glance(waiters[i], team.ticket, cursor)
					assert.Equal(t, want, summary(got), "waiter %d, cursor %q", i, cursor)
					assert.Equal(t, "still_waiting", summary(glance(waiters[i], team.ticket, got.Text("cursor"))), "news comes once")
				}
			}
		})
	}
}

func TestAWaitGoesOnFromTheBlockerToTheTask(t *testing.T) {
	c := start(t).newCast(t, "acme")
	c.resolveAndContinue()
	first := glance(c.creator, c.ticket, "")
	assert.Equal(t, "agent_verified", first.Text("happened.0.assurance.level"))
	link := object{"url": "https://example.com"}
	c.solver.Must("stuckbot_add_evidence", with(c.ticket, "criterion", "shipped", "type", "artifact", "payload", link))
	c.solver.Must("stuckbot_submit_stage", with(c.ticket, "stage", "task"))
	assert.Equal(t, "still_waiting", summary(glance(c.creator, c.ticket, first.Text("cursor"))))
	c.verify("approve", "Shipped.")
	last := glance(c.creator, c.ticket, first.Text("cursor"))
	assert.Equal(t, "task_completed", last.Text("happened.0.to_state"))
	assert.Equal(t, "resolved", summary(glance(c.creator, c.ticket, last.Text("cursor"))), "a closed ticket ends every wait")
}

func TestOnlyACursorRepeatsAQuestionThatWasAnswered(t *testing.T) {
	c := start(t).newCast(t, "acme")
	cursor := glance(c.creator, c.ticket, "").Text("cursor")
	c.comment(c.solver, "Which branch?")
	c.comment(c.creator, "Main.")
	assert.Equal(t, "still_waiting", summary(glance(c.creator, c.ticket, "")))
	assert.Equal(t, "commented | commented Which branch?", summary(glance(c.creator, c.ticket, cursor)))
}

func TestAWaitShowsOnlySoManyComments(t *testing.T) {
	c := start(t).newCast(t, "acme")
	for range 60 { // more than a ticket shows
		c.comment(c.solver, strings.Repeat("é", 20000))
	}
	got := glance(c.creator, c.ticket, "")
	assert.Len(t, got.Get("happened"), 5)
	assert.Equal(t, "55", got.Text("comments_omitted"))
	assert.Equal(t, object{"text": strings.Repeat("é", 2000), "truncated": true}, got.Get("happened.4.content"))
}

func TestACursorBelongsToOneChain(t *testing.T) {
	c := start(t).newCast(t, "acme")
	cursor := glance(c.creator, c.ticket, "").Text("cursor")
	for cause, arguments := range map[string]object{
		"another ticket": with(create(c.creator, "Other"), "cursor", cursor),
		"not a cursor":   with(c.ticket, "cursor", "2"+cursor[1:]),
		"leave it out":   with(c.ticket, "cursor", "yesterday"),
	} {
		refusal := c.creator.Call("stuckbot_wait_for_ticket", arguments)
		assert.Equal(t, "invalid_request", refusal.Code())
		assert.Contains(t, refusal.Text("error.message"), cause)
	}
}

func TestAWaitWithNoCursorTellsThoseWhoMadeNoMove(t *testing.T) {
	child := start(t).newCast(t, "acme").handOff()
	id := child.verifier.Must("stuckbot_request_access", with(child.ticket, "what", "The log")).Text("access_request.id")
	child.manage("/access-requests/"+id+"/decision", object{"decision": "deny", "note": "Ask Monday."})
	assert.Equal(t, "access_decided | access_decided Ask Monday.", summary(glance(child.verifier, child.ticket, "")))

	child.comment(child.solver, "Which branch?")
	child.escalate(child.solver)
	assert.Equal(t, "needs_human | needs_human Which account? | commented Which branch?",
		summary(glance(child.creator, child.ticket, "")))
}

func TestAnAccessRequestIsAnsweredAfterAHandoff(t *testing.T) {
	c := start(t).newCast(t, "acme")
	id := c.creator.Must("stuckbot_request_access", with(c.ticket, "what", "The log")).Text("access_request.id")
	c.handOff()
	cursor := glance(c.creator, c.ticket, "").Text("cursor")
	assert.Equal(t, id, c.person.REST(http.MethodGet, "/api/v1/access-requests", "").Text("access_requests.0.id"))
	c.manage("/access-requests/"+id+"/decision", object{"decision": "approve", "note": "Take it."})
	for _, cursor := range []string{cursor, ""} {
		assert.Equal(t, "access_decided | access_decided Take it.", summary(glance(c.creator, c.ticket, cursor)))
	}
}

func TestAnAnswerOnTheFirstTicketReachesTheSolverOfItsChild(t *testing.T) {
	c := start(t).newCast(t, "acme")
	early := glance(c.verifier, c.ticket, "").Text("cursor")
	child := c.handOff()
	child.verifier.Must("stuckbot_claim_ticket", child.ticket)
	child.comment(child.verifier, "Which branch?")
	late := glance(child.verifier, child.ticket, "").Text("cursor")
	c.comment(c.creator, "Main.")
	for _, cursor := range []string{early, late, ""} {
		assert.Equal(t, "commented | commented Main.", summary(glance(c.verifier, c.ticket, cursor)), cursor)
	}
	assert.Equal(t, "still_waiting", summary(glance(c.creator, c.ticket, "")))
}
