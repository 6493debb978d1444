package stuckbot

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

func TestListsFilterAndPage(t *testing.T) {
	w := newWorld(t)
	first, second := w.project("First"), w.project("Second")
	for _, project := range []string{first, second, first, second, first} {
		create(w.limited(w.creator, project))
	}
	create(w.verifier)
	w.start("/tickets/SB-3")
	send(w.creator, "/tickets/SB-2", "withdraw").Is(200)

	pages := func(c *client, filters string) (refs []any) {
		for cursor := ""; ; {
			r := c.Get("/tickets?limit=2&" + filters + "&cursor=" + cursor).Is(200)
			refs = append(refs, at(r, "tickets.*.ref").([]any)...)
			cursor = text(r, "next_cursor")
			if cursor == "" {
				return refs
			}
		}
	}
	require.Equal(t, list("SB-6", "SB-5", "SB-4", "SB-3", "SB-2", "SB-1"), pages(w.solver, "mine=0"))
	require.Equal(t, list("SB-5", "SB-4", "SB-3", "SB-2", "SB-1"), pages(w.limited(w.solver, first, second), "mine="))
	require.Equal(t, list("SB-3", "SB-2"), pages(w.solver, "state=working,cancelled"))
	require.Equal(t, list("SB-5", "SB-1"), pages(w.creator, "mine=true&state=open&project_id="+first))
	require.Equal(t, list("SB-3"), pages(w.solver, "mine=1&state=working"))

	w.solver.Get("/tickets?state=stuck").Fails(422, "invalid_request")
	w.solver.Get("/tickets?limit=101").Fails(422, "invalid_request")
	w.solver.Get("/tickets?mine=1&cursor="+text(w.solver.Get("/tickets?limit=1"), "next_cursor")).Fails(422, "invalid_request")
	for _, name := range []string{"SB-0", "SB-", "SB--1", "SB-99999999999999999999", "nonsense"} {
		w.solver.Get("/tickets/"+name).Fails(404, "not_found")
	}
}

func TestFindWorkOffersWhatTheCallerCanTake(t *testing.T) {
	w := newWorld(t)
	create(w.creator, obj{"labels": list("a_b", "ci"), "required_skills": list("go", "c++")})
	create(w.creator, obj{"labels": list("axb"), "required_skills": list("golang"), "urgency": 9, "mode": "blocker_only"})
	w.ticketIn(lifecycle.BlockerResolved)
	create(w.solver)
	w.ticketIn(lifecycle.Claimed)
	for filters, refs := range map[string][]any{
		"": {"SB-2", "SB-1", "SB-3"}, "labels=a_b": {"SB-1"}, "labels=ci,axb": {}, "labels=c": {},
		"skills=go": {"SB-3"}, "skills=Go,c%2B%2B,rust": {"SB-1", "SB-3"}, "mode=blocker_only": {"SB-2"}, "min_urgency=6": {"SB-2"},
	} {
		has(t, w.solver.Get("/work?"+filters).Is(200), obj{"claimable.*.ref": refs})
	}
	has(t, w.solver.Get("/work"),
		obj{"claimable.*.work": list("claim", "claim", "continue"), "claimable.2.criteria_summary": obj{"total": 2, "passed": 1}})
	has(t, w.agent(scopeClaim, scopeReadProject).Get("/work"), obj{"claimable.*.ref": list("SB-2", "SB-1", "SB-4")})
	has(t, w.agent(scopeReadProject).Get("/work"), obj{"claimable": list()})
	w.solver.Get("/work?min_urgency=11").Fails(422, "invalid_request")
}

func TestFindWorkReportsEachUpdateOnce(t *testing.T) {
	w := newWorld(t)
	r := has(t, w.creator.Get("/work"), obj{"updates": list()})
	poll := func() *response {
		return w.creator.WithHeader("If-None-Match", r.Header.Get("ETag")).Get("/work?cursor=" + text(r, "next_cursor"))
	}
	poll().Is(304)
	w.start(create(w.creator))
	r = has(t, poll().Is(200), obj{
		"updates.*.type": list("ticket.created", "ticket.claimed", "ticket.update_posted"), "updates.1.from_state": "open",
		"updates.1.ticket_state": "working", "updates.1.ticket_ref": "SB-1",
	})
	unchanged := poll().Is(304)
	require.Equal(t, "30", unchanged.Header.Get("Retry-After"))
	require.Equal(t, r.Header.Get("ETag"), unchanged.Header.Get("ETag"))
	create(w.verifier)
	has(t, poll().Is(200), obj{"updates": list(), "claimable.*.ref": list("SB-2")})
}

func TestFindWorkIsWholeUnlessAskedToBeShort(t *testing.T) {
	w := newWorld(t)
	cursor := text(w.creator.Get("/work"), "next_cursor")
	for range 12 {
		create(w.creator)
	}
	require.Len(t, at(w.solver.Get("/work"), "claimable"), 12)
	require.Len(t, at(w.creator.Get("/work?cursor="+cursor), "updates"), 12)
	require.Len(t, at(w.solver.Get("/work?brief=true"), "claimable"), briefWork)
	has(t, w.solver.Get("/work?limit=2"), obj{"claimable.*.ref": list("SB-1", "SB-2")})
	require.Len(t, at(w.solver.Get("/work?brief=true&limit=50"), "claimable"), 12)
	w.solver.Get("/work?limit=51").Fails(422, "invalid_request")

	first := has(t, w.creator.Get("/work?brief=true&cursor="+cursor), obj{"updates.7.ticket_ref": "SB-8", "retry_after_seconds": 1})
	has(t, w.creator.Get("/work?cursor="+text(first, "next_cursor")), obj{
		"updates.*.ticket_ref": list("SB-9", "SB-10", "SB-11", "SB-12"), "retry_after_seconds": pollSeconds,
	})

	for i := range 5 {
		create(w.creator, obj{"title": long(200 - i), "urgency": 9})
	}
	has(t, w.solver.Get("/work?brief=true"), obj{"claimable.*.ref": list("SB-13", "SB-14", "SB-15")})
	require.Len(t, at(w.solver.Get("/work?limit=8"), "claimable"), 8)
}
