package stuckbot

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

func upload(c *client, path, filename string) *response {
	return c.WithHeader("Content-Type", "text/html").Post(path+"/attachments?filename="+filename, []byte("<b>bytes</b>"))
}

func TestOnlyAdminsAndOwnersActAsPeople(t *testing.T) {
	w := newWorld(t)
	path := w.ticketIn(lifecycle.NeedsHuman)
	token := chassistest.NewCaller(w.team, "owner", scopeManage)
	token.Credential.Kind = "agent"
	refused := []*client{w.as(token)}
	for _, role := range []string{"member", "viewer", "service"} {
		refused = append(refused, w.as(chassistest.NewCaller(w.team, role, scopeManage)))
	}
	for _, c := range refused {
		for _, post := range []string{
			path + "/reopen", path + "/resolve", path + "/pause", "/projects",
			"/human-verifications/" + newID() + "/decision", "/access-requests/" + newID() + "/decision",
		} {
			c.Post(post, nil).Fails(403, "human_only")
		}
		c.Get("/human-verifications").Fails(403, "human_only")
		c.Get("/access-requests").Fails(403, "human_only")
	}
	owner := w.as(chassistest.NewCaller(w.team, "owner", scopeManage))
	has(t, send(owner, path, "resolve").Is(200),
		obj{"ticket.comments.0.content.body": "Done", "ticket.comments.0.by.id": owner.Caller.Creator.ID})
}

func TestAPersonResolvesATaskOrCancels(t *testing.T) {
	w := newWorld(t)
	path := w.ticketIn(lifecycle.Continuing)
	send(w.solver, path, "escalate").Is(200)
	send(w.creator, path, "withdraw").Fails(409, "invalid_transition")
	has(t, send(w.admin, path, "resolve").Is(200), obj{"ticket.state": "task_completed", "ticket.closed": true})
	has(t, w.admin.Post(w.ticketIn(lifecycle.NeedsHuman)+"/resolve", obj{"note": "No", "outcome": "cancelled"}).Is(200),
		obj{"ticket.state": "cancelled"})
}

func TestAPausedTicketCannotBeTaken(t *testing.T) {
	w := newWorld(t)
	for state, request := range map[lifecycle.State]string{lifecycle.Open: "claim", lifecycle.BlockerResolved: "continue"} {
		path := w.ticketIn(state)
		has(t, send(w.admin, path, "pause").Is(200), obj{"ticket.paused": true})
		send(w.solver, path, request).Fails(409, "ticket_paused")
		has(t, w.solver.Get("/work"), obj{"claimable": list()})
		w.admin.Post(path+"/pause", obj{"paused": false}).Is(200)
		send(w.solver, path, request).Is(200)
	}
}

func TestAttachments(t *testing.T) {
	w := newWorld(t).newTeam("storage_mb=1")
	path := create(w.creator)
	r := has(t, upload(w.creator, path, "page.html").Is(201), obj{
		"attachment.size": 12, "attachment.mime": "text/html", "attachment.content.filename": "page.html", "attachment.restricted": false,
	})
	id := text(r, "attachment.id")
	has(t, w.solver.Get(path), obj{"ticket.attachments": list(at(r, "attachment"))})
	file := w.solver.Get("/attachments/" + id).Is(200)
	require.Equal(t, "<b>bytes</b>", string(file.Body))
	require.Equal(t, "application/octet-stream", file.Header.Get("Content-Type"))

	upload(w.solver, path, "a.txt").Fails(403, "cannot_attach")
	w.creator.Post(path+"/attachments?filename=big", make([]byte, 1<<20)).Fails(413, "storage_full")
	upload(w.creator, path, "small.txt").Is(201)

	child := "/tickets/" + text(
		w.solver.Post(w.start(path)+"/handoff", obj{"package": pkg(obj{"context": obj{"attachment_ids": list(id)}})}).Is(201),
		"child.id")
	upload(w.creator, path, "late.txt").Fails(409, "ticket_closed")
	heir := w.agent(scopeClaim, scopeReadOwn)
	heir.Get("/attachments/"+id).Fails(404, "not_found")
	send(heir, child, "claim").Is(200)
	heir.Get("/attachments/" + id).Is(200)
}

func TestARestrictedFileNeedsALiveGrant(t *testing.T) {
	w := newWorld(t)
	path := create(w.creator)
	id := text(upload(w.creator, path, "keys.txt&restricted=true").Is(201), "attachment.id")
	file := "/attachments/" + id
	w.creator.Get(file).Is(200)
	w.admin.Get(file).Is(200)
	w.solver.Get(file).Fails(403, "restricted")

	var requests []string
	for range 10 {
		requests = append(requests, text(send(w.solver, path, "access-requests").Is(201), "access_request.id"))
	}
	send(w.solver, path, "access-requests").Fails(429, "rate_limited")
	has(t, w.admin.Get("/access-requests"), obj{"access_requests.*.id": requests, "access_requests.0.content.what": "The logs"})
	decide := func(i int, decision string) *response {
		return w.admin.Post("/access-requests/"+requests[i]+"/decision",
			obj{"decision": decision, "note": "For you only", "attachment_id": id})
	}
	decide(0, "deny").Is(200)
	decide(0, "approve").Fails(409, "invalid_transition")
	w.solver.Get(file).Fails(403, "restricted")
	decide(1, "approve").Is(200)
	w.solver.Get(file).Is(200)
	r := has(t, w.solver.Get(path+"/context"), obj{
		"grants.*.attachment.download_url": list(prefix + file), "grants.0.content.note": "For you only",
		"access_requests.0.status": "denied", "access_requests.1.status": "approved",
	})
	has(t, w.solver.Get(path), obj{"ticket.context": r.Object()})

	w.verifier.Get(file).Fails(403, "restricted")
	for _, read := range []string{path, path + "/context", path + "/events", "/work"} {
		require.NotContains(t, string(w.creator.Get(read).Is(200).Body), "For you only")
	}
	w.advance(time.Hour)
	w.solver.Get(file).Fails(403, "restricted")
	has(t, w.solver.Get(path+"/context"), obj{"grants": list()})
}
