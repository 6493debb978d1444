package stuckbot

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
)

// secrets is one of everything that an id can name.
type secrets struct{ ticket, attachment, job, humanJob, request string }

func (w *world) secrets() (s secrets) {
	for _, id := range []*string{&s.humanJob, &s.job} {
		s.ticket = w.start(create(w.creator))
		w.submit(s.ticket, "blocker", ran(0))
		*id = w.job()
		if id == &s.humanJob {
			w.verify(approve)
			*id = "/human-verifications/" + w.humanJob()
		}
	}
	s.attachment = text(upload(w.creator, s.ticket, "a.txt"), "attachment.download_url")[len(prefix):]
	s.request = "/access-requests/" + text(send(w.solver, s.ticket, "access-requests").Is(201), "access_request.id")
	create(w.creator)
	return s
}

// seesNothing tries every way in, as a caller with every scope.
func seesNothing(t *testing.T, c *client, s secrets) {
	for _, ticket := range []string{s.ticket, "/tickets/SB-2"} {
		for _, path := range []string{ticket, ticket + "/events", ticket + "/context", s.attachment} {
			c.Get(path).Fails(404, "not_found")
		}
		for request := range bodies {
			send(c, ticket, request).Fails(404, "not_found")
		}
		upload(c, ticket, "b.txt").Fails(404, "not_found")
	}
	c.Post(s.job+"/claim", nil).Fails(404, "not_found")
	for _, path := range []string{s.job, s.humanJob} {
		c.Post(path+"/decision", approve).Fails(404, "not_found")
	}
	c.Post(s.request+"/decision", obj{"decision": "approve"}).Fails(404, "not_found")
	for path, key := range map[string]string{
		"/tickets": "tickets", "/tickets?mine=1": "tickets", "/work": "claimable", "/work?min_urgency=1": "updates",
		"/verifications": "verifications", "/human-verifications": "verifications", "/access-requests": "access_requests",
	} {
		has(t, c.Get(path).Is(200), obj{key: list()})
	}
	has(t, c.Get("/work"), obj{"verifications_waiting": 0})
}

func TestNothingCrossesTeams(t *testing.T) {
	w := newWorld(t).newTeam("verification=verifier_then_human")
	s := w.secrets()
	project := text(w.creator.Get(s.ticket), "ticket.project_id")
	other := w.newTeam()
	seesNothing(t, other.admin, s)
	seesNothing(t, other.limited(other.admin, project), s)

	twin := *other.admin.Caller // the same credential id in another team
	twin.Credential = w.creator.Caller.Credential
	seesNothing(t, w.as(&twin), s)

	other.creator.Post("/tickets", obj{"package": pkg(), "project_id": project}).Fails(404, "not_found")
	has(t, other.creator.Get(create(other.creator)), obj{"ticket.ref": "SB-1"})
	has(t, other.creator.Get("/tickets?project_id="+project), obj{"tickets": list()})
	has(t, other.creator.Get("/tickets/SB-1/events"), obj{"events.*.id": list(1)})
}

func TestAProjectLimitHidesOtherProjects(t *testing.T) {
	w := newWorld(t).newTeam("verification=verifier_then_human")
	s := w.secrets()
	hidden, own := text(w.creator.Get(s.ticket), "ticket.project_id"), w.project("Own")
	seesNothing(t, w.limited(w.admin, own), s)

	former := *w.admin.Caller // it created the tickets before it was limited
	former.Credential, former.Projects = w.creator.Caller.Credential, []string{strings.ToUpper(own)}
	limited := w.as(&former)
	seesNothing(t, limited, s)
	limited.Post("/tickets", obj{"package": pkg(), "project_id": hidden}).Fails(404, "not_found")
	limited.Post("/projects", obj{"name": "More"}).Fails(403, "forbidden")
	has(t, limited.Get(create(limited)), obj{"ticket.project_id": own})
	has(t, limited.Get("/projects"), obj{"projects.*.name": list("Own")})
	has(t, limited.Get("/tickets?project_id="+hidden), obj{"tickets": list()})
	has(t, w.limited(w.solver, own).Get("/work?project_id="+hidden), obj{"claimable": list()})

	undecided := w.limited(w.creator, own, w.project("Third"))
	require.Contains(t, undecided.Post("/tickets", obj{"package": pkg()}).Fails(422, "invalid_request").Message, "project_id")
	w.admin.Post("/projects", obj{"name": " OWN "}).Fails(409, "name_taken")
}

func TestReadOwnSeesOnlyItsOwn(t *testing.T) {
	w := newWorld(t)
	own := w.agent(slices.DeleteFunc(slices.Clone(agentScopes), func(scope string) bool { return scope == scopeReadProject })...)
	created, claimed, foreign := create(own), create(w.creator), create(w.creator)
	attachment := text(upload(w.creator, foreign, "a.txt"), "attachment.id")
	own.Get(claimed).Fails(404, "not_found")
	send(own, claimed, "claim").Is(200)
	send(own, claimed, "release").Is(200)
	own.Get(claimed).Is(200)
	own.Get(created).Is(200)

	for _, path := range []string{foreign, foreign + "/events", foreign + "/context", "/attachments/" + attachment} {
		own.Get(path).Fails(404, "not_found")
	}
	for _, request := range []string{"comments", "access-requests", "escalate", "withdraw", "release"} {
		send(own, foreign, request).Fails(404, "not_found")
	}
	has(t, own.Get("/tickets"), obj{"tickets.*.id": list(idOf(claimed), idOf(created))})
	r := has(t, own.Get("/work"), obj{"claimable": list()})
	require.NotContains(t, string(r.Body), idOf(foreign))
}

func TestEveryOperationChecksItsScopes(t *testing.T) {
	w := newWorld(t)
	none := w.as(chassistest.NewCaller(w.team, "owner"))
	open := []string{"get_me", "heartbeat", "list_my_signals", "list_projects", "renew_claim", "release_ticket", "request_access"}
	parameter := regexp.MustCompile(`\{\w+\}`)
	for path, item := range new(server).api().OpenAPI().Paths {
		path = parameter.ReplaceAllString(path[len(prefix):], newID())
		if item.Get != nil {
			require.Equal(t, slices.Contains(open, item.Get.OperationID), text(none.Get(path), "error.code") != "insufficient_scope", path)
		}
		if item.Post != nil {
			require.Equal(t, slices.Contains(open, item.Post.OperationID),
				text(none.Post(path, nil), "error.code") != "insufficient_scope", path)
		}
	}

	author, claimer := w.agent(scopeCreate), w.agent(scopeCreate, scopeClaim)
	path := create(author)
	send(author, path, "package").Is(200)
	send(claimer, path, "continue").Fails(403, "insufficient_scope")
	send(claimer, path, "claim").Is(200)
	require.Equal(t, scopeUpdate, send(claimer, path, "escalate").Fails(403, "insufficient_scope").Details["required_scope"])
	send(claimer, path, "release").Is(200)
	send(author, path, "escalate").Is(200)
}
