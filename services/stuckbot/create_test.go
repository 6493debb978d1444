package stuckbot

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

func long(n int) string { return strings.Repeat("x", n) }

func TestAPackageComesBackAsItWasSent(t *testing.T) {
	w := newWorld(t)
	p := pkg(obj{
		"schema_version": "1", "urgency": 10, "labels": list("a_b"), "required_skills": list("c++"), "repro": list("Run <it> & wait"),
		"completed":        list("Plain", obj{"what": "Detailed", "pointers": list("a.go")}),
		"context":          obj{"environment": obj{"os": "linux", "ci": true, "build": int64(9007199254740993)}},
		"blocker_criteria": list(check("manual", obj{"key": "ok"})), "task_criteria": list(check("artifact", obj{"key": "done"})),
	})
	r := has(t, w.creator.Post("/tickets", obj{"package": p}).Is(201), obj{"ticket.content.package": p})
	require.Contains(t, string(r.Body), "9007199254740993")
	require.Contains(t, string(r.Body), "Run <it> & wait")
	has(t, w.creator.Get(create(w.creator, obj{"title": "ab\u202ec"})), obj{"ticket.content.title": "abc"})
}

func TestBadPackagesAreRefusedWithTheCause(t *testing.T) {
	w := newWorld(t)
	for cause, change := range map[string]obj{
		"package.title":               {"title": "a\x00b"},
		"package.objective":           {"objective": ""},
		"too costly to match":         {"blocker_criteria": list(check("log_match", obj{"pattern": ".{1000}.{1000}.{1000}"}))},
		"package.colour":              {"colour": "red"},
		"package.completed[0]":        {"completed": list(obj{"what": "x", "more": 1})},
		"package.labels[0]":           {"labels": list("Has Space")},
		"package.context.environment": {"context": obj{"environment": obj{"a": list()}}},
		"package.blocker_criteria":    {"blocker_criteria": list()},
		"package.remaining":           {"remaining": nil},
		"at least one entry in task":  {"task_criteria": list()},
		"two criteria have the key":   {"blocker_criteria": list(check("manual", obj{"key": "a"}), check("manual", obj{"key": "a"}))},
		"has no attachments":          {"context": obj{"attachment_ids": list(newID())}},
	} {
		require.Contains(t, w.creator.Post("/tickets", obj{"package": pkg(change)}).Fails(422, "invalid_request").Message, cause)
	}
	logs := list(long(50000), long(50000), long(50000), long(50000), long(50000), long(50000))
	w.creator.Post("/tickets", obj{"package": pkg(obj{"context": obj{"logs": logs}})}).Fails(413, "payload_too_large")
	has(t, w.creator.Get("/tickets"), obj{"tickets": list()})
}

func TestTheSamePackageIsOneTicket(t *testing.T) {
	w := newWorld(t)
	body := obj{"package": pkg()}
	id := text(w.creator.Post("/tickets", body).Is(201), "ticket.id")
	has(t, w.creator.Post("/tickets", body).Is(200), obj{"deduplicated": true, "ticket.id": id})
	w.solver.Post("/tickets", body).Is(201)
	w.creator.Post("/tickets", obj{"package": body["package"], "project_id": w.project("Other")}).Is(201)
	send(w.creator, "/tickets/"+id, "withdraw").Is(200)
	w.creator.Post("/tickets", body).Is(201)
	w.advance(24 * time.Hour)
	w.creator.Post("/tickets", body).Is(201)
}

func TestTheHourlyCap(t *testing.T) {
	w := newWorld(t).newTeam("hourly_ticket_cap=3")
	var paths []string
	for _, r := range together(w.across(10, w.agent), func(c *client) *response { return c.Post("/tickets", obj{"package": pkg()}) }) {
		if r.Status == 201 {
			paths = append(paths, "/tickets/"+text(r, "ticket.id"))
			continue
		}
		has(t, r.Is(429), obj{"error.code": "rate_limited", "error.details.limit": 3, "error.details.window_seconds": 3600})
		require.Equal(t, "3000", r.Header.Get("Retry-After"))
	}
	require.Len(t, paths, 3)
	send(w.solver, w.start(paths[0]), "handoff").Is(201)
	create(w.newTeam("hourly_ticket_cap=3").creator)

	retrying, body := w.creator.WithHeader("Idempotency-Key", "k"), obj{"package": pkg()}
	retrying.Post("/tickets", body).Is(429)
	w.advance(50 * time.Minute)
	retrying.Post("/tickets", body).Is(201)
}

func TestTheOpenCap(t *testing.T) {
	w := newWorld(t).newTeam("open_ticket_cap=2")
	w.ticketIn(lifecycle.TaskCompleted)
	w.ticketIn(lifecycle.HandedOff) // its child stays open
	path := create(w.creator)
	w.creator.Post("/tickets", obj{"package": pkg()}).Fails(429, "too_many_open_tickets")
	send(w.creator, path, "withdraw").Is(200)
	send(w.creator, path, "comments").Is(201)
	create(w.creator)
	w.creator.Post("/tickets", obj{"package": pkg()}).Fails(429, "too_many_open_tickets")
}

func TestAWriteThatCannotGetItsTurnIsBusy(t *testing.T) {
	var s *server
	impatient := Service()
	impatient.Start = func(ctx context.Context, deps service.Deps) (http.Handler, error) {
		s = newServer(deps.DB, time.Now, deps.Log)
		s.writeQueue.timeout = 20 * time.Millisecond
		return s.start(ctx, deps)
	}
	w := (&world{t: t, server: chassistest.Start(t, impatient)}).newTeam()
	done, err := s.writeQueue.await(t.Context(), w.team.ID)
	require.NoError(t, err)
	defer done()
	r := w.creator.Post("/tickets", obj{"package": pkg()})
	r.Fails(503, "busy")
	require.NotEmpty(t, r.Header.Get("Retry-After"))
}

func TestIdempotencyKeys(t *testing.T) {
	w := newWorld(t)
	path := create(w.creator)
	replies := together(w.across(10, func(...string) *client { return w.creator }), func(c *client) *response {
		return send(c.WithHeader("Idempotency-Key", "one"), path, "comments")
	})
	replays := 0
	for _, r := range replies {
		require.Equal(t, replies[0].Body, r.Is(201).Body)
		replays += len(r.Header.Values("Idempotent-Replayed"))
	}
	require.Equal(t, 9, replays)
	has(t, w.creator.Get(path), obj{"ticket.comments_total": 1})

	keyed := w.creator.WithHeader("Idempotency-Key", "one")
	keyed.Post(path+"/comments", obj{"body": "Another"}).Fails(422, "idempotency_key_reused")
	send(keyed, path, "updates").Fails(422, "idempotency_key_reused")
	send(w.solver.WithHeader("Idempotency-Key", "one"), path, "comments").Is(201)
	w.advance(24 * time.Hour)
	send(keyed, path, "comments").Is(201)
	has(t, w.creator.Get(path), obj{"ticket.comments_total": 3})

	early := w.solver.WithHeader("Idempotency-Key", "refused")
	send(early, path, "updates").Fails(409, "not_claim_holder")
	send(w.solver, path, "claim").Is(200)
	send(early, path, "updates").Fails(409, "not_claim_holder")
	send(w.solver.WithHeader("Idempotency-Key", "a b"), path, "updates").Fails(422, "invalid_request")

	for range 2 {
		upload(w.solver.WithHeader("Idempotency-Key", "file"), path, "a.txt").Is(201)
	}
	require.Len(t, at(w.creator.Get(path), "ticket.attachments"), 1)
}

func TestRevisions(t *testing.T) {
	w := newWorld(t)
	path := create(w.creator, obj{"urgency": 8})
	command, signOff := check("command", obj{"command": "make test"}), check("manual", nil)
	has(t, revise(w.creator, path, obj{"mode": "takeover_requested"}).Is(200), obj{"ticket.package_version": 2, "ticket.urgency": 8})
	revise(w.creator, path, blocker(command, signOff)).Is(200)

	w.start(path)
	revise(w.solver, path, obj{"mode": "blocker_only"}).Fails(409, "mode_locked")
	revise(w.solver, path, blocker(command)).Fails(409, "criteria_locked")
	send(w.solver, path, "evidence blocker").Is(201)
	revise(w.solver, path, blocker(check("artifact", nil), signOff)).Fails(409, "criterion_has_evidence")
	revise(w.solver, path, blocker(check("command", obj{"key": "other"}), signOff)).Fails(409, "criterion_has_evidence")
	has(t, revise(w.solver, path, blocker(command, signOff)).Is(200), obj{"ticket.criteria.0.status": "passed"})
	other := check("command", obj{"command": "make all"})
	has(t, revise(w.solver, path, blocker(other, signOff)).Is(200), obj{"ticket.criteria.0.status": "pending"})
	revise(w.solver, path, blocker(command, signOff)).Is(200)

	w.submit(path, "blocker", ran(0))
	revise(w.solver, path, blocker(command, signOff, command)).Fails(409, "criteria_locked")
	has(t, w.review(approve), obj{"ticket.verifications.1.assurance.notes": list("package_changed_by_solver")})
}

func TestATicketStaysSmallEnoughToRead(t *testing.T) {
	w := newWorld(t)
	path := create(w.creator)
	for range 51 {
		send(w.creator, path, "comments").Is(201)
	}
	require.Len(t, at(w.creator.Get(path), "ticket.comments"), 50)
	for range 12 {
		w.creator.Post(path+"/comments", obj{"body": strings.Repeat("\x01", 20000)}).Is(201)
	}
	w.creator.Post(path+"/comments", obj{"body": "Last"}).Is(201)
	r := has(t, w.creator.Get(path), obj{"ticket.comments_total": 64, "ticket.comments.8.content.body": "Last"})
	require.Less(t, len(r.Body), 1<<20)
}

func TestSeedAddsItsTicketsOnce(t *testing.T) {
	w := (&world{t: t, server: chassistest.Start(t, Service())}).newTeam()
	for range 2 {
		require.NoError(t, Service().Seed(t.Context(), w.server.DB, w.admin.Caller))
	}
	has(t, w.admin.Get("/tickets"), obj{"tickets.*.state": list("needs_human", "working", "open")})
	has(t, w.admin.Get("/work"), obj{"claimable.*.ref": list("SB-1")})
	for _, ref := range []string{"SB-1", "SB-2", "SB-3"} {
		w.creator.Post("/tickets", obj{"package": at(w.admin.Get("/tickets/"+ref), "ticket.content.package")}).Is(201)
	}
}
