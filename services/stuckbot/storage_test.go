package stuckbot

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// untilFull repeats a request until the storage refuses it, and returns how many were stored.
func untilFull(t *testing.T, most int, request func(i int) *response) int {
	t.Helper()
	for i := range most {
		if r := request(i); r.Status >= 300 {
			r.Fails(413, "storage_full")
			return i
		}
	}
	require.Failf(t, "no bound", "%d requests were all stored", most)
	return most
}

func TestWhateverATeamCanRepeatFillsItsHistory(t *testing.T) {
	for name, request := range map[string]func(w *world, path string, i int) *response{
		"comments":  func(w *world, path string, _ int) *response { return send(w.verifier, path, "comments") },
		"updates":   func(w *world, path string, _ int) *response { return send(w.solver, path, "updates") },
		"evidence":  func(w *world, path string, _ int) *response { return send(w.solver, path, "evidence blocker") },
		"revisions": func(w *world, path string, _ int) *response { return revise(w.solver, path) },
		"requests":  func(w *world, path string, _ int) *response { return send(w.agent(), path, "access-requests") },
		"files":     func(w *world, path string, _ int) *response { return upload(w.creator, path, "a.txt") },
		"tickets":   func(w *world, _ string, _ int) *response { return w.creator.Post("/tickets", obj{"package": pkg()}) },
		"claims": func(w *world, path string, i int) *response {
			return send(w.solver, path, []string{"release", "claim"}[i%2])
		},
		"pauses": func(w *world, path string, i int) *response {
			return w.admin.Post(path+"/pause", obj{"paused": i%2 == 0})
		},
		"signals": func(w *world, _ string, _ int) *response {
			return w.solver.Post("/signals", obj{"type": "budget", "usage": obj{"tokens": 1}})
		},
		"heartbeats": func(w *world, _ string, i int) *response {
			return w.solver.Post("/agents/me/heartbeat", obj{"usage": obj{"tokens": i % 2 * 90}})
		},
		"new agents": func(w *world, _ string, _ int) *response { return w.agent().Post("/agents/me/heartbeat", nil) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t).newTeam("history_mb=0.02", "budget_tokens=100")
			path := w.ticketIn(lifecycle.Working)
			require.Positive(t, untilFull(t, 200, func(i int) *response { return request(w, path, i) }))
		})
	}
}

func TestAFullHistoryStrandsNoTicket(t *testing.T) {
	w := newWorld(t).newTeam("history_mb=0.2", "verification=verifier_agent")
	released, escalated, stalled := w.ticketIn(lifecycle.Working), w.ticketIn(lifecycle.Working), create(w.creator)
	proved := w.ticketIn(lifecycle.Working)
	send(w.solver, proved, "evidence blocker").Is(201)
	reviewed := w.ticketIn(lifecycle.Working)
	w.submit(reviewed, "blocker", ran(0))
	job := w.job()
	w.verifier.Post(job+"/claim", nil).Is(200)
	staller := w.agent()
	send(staller, stalled, "claim").Is(200)
	staller.Post("/signals", obj{"type": "watchdog"}).Is(201)
	w.solver.Post("/agents/me/heartbeat", nil).Is(200)

	replicas := w.across(2, w.agent)
	comment := func(i int) *response { return replicas[i%2].Post(released+"/comments", obj{"body": long(20000)}) }
	require.LessOrEqual(t, untilFull(t, 100, comment), 10)
	untilFull(t, 100, func(int) *response { return send(w.creator, released, "comments") })

	w.solver.Post("/agents/me/heartbeat", nil).Is(200)
	send(w.solver, released, "claim/renew").Is(200)
	w.solver.Post(released+"/release", obj{"note": "No room"}).Is(200)
	send(w.creator, released, "withdraw").Is(200)
	send(w.solver, escalated, "escalate").Is(200)
	send(w.admin, escalated, "resolve").Is(200)
	send(w.solver, proved, "submit blocker").Is(200)
	w.verifier.Post(job+"/decision", approve).Is(200)
	w.advance(grace)
	require.Equal(t, "handed_off", w.state(stalled))

	create(w.newTeam().creator)
	w.team.Attributes["history_mb"] = "1"
	send(w.agent(), released, "comments").Is(201)
}

func TestOneTicketCannotTakeATeamsHistory(t *testing.T) {
	w := newWorld(t)
	path := w.ticketIn(lifecycle.Working)
	logs := obj{"context": obj{"logs": list(long(50000), long(50000), long(50000), long(50000), long(50000))}}
	revisions := untilFull(t, 100, func(int) *response { return revise(w.solver, path, logs) })
	require.InDelta(t, 16<<20/250_000, revisions, 2)
	untilFull(t, 100, func(int) *response { return w.creator.Post(path+"/comments", obj{"body": long(20000)}) })
	has(t, w.submit(w.handOn(path), "blocker", ran(0)), passesAtOnce)
}

func TestTheOldestRepliesMakeRoomForNewOnes(t *testing.T) {
	service := newWorld(t)
	w, other := service.newTeam("replies_mb=0.05"), service.newTeam()
	keyed := func(w *world, key int) *response {
		return send(w.solver.WithHeader("Idempotency-Key", fmt.Sprint(key)), "/tickets/SB-1", "claim/renew").Is(200)
	}
	replayed := func(r *response) bool { return r.Header.Get("Idempotent-Replayed") != "" }
	w.ticketIn(lifecycle.Working)
	other.ticketIn(lifecycle.Working)
	keyed(other, 0)
	for key := range 50 {
		keyed(w, key)
		w.advance(time.Second)
	}
	var stored int
	answers := w.server.DB.Table("answers").Where("team_id = ?", w.team.ID)
	require.NoError(t, answers.Select("SUM(LENGTH(body))").Scan(&stored).Error)
	require.Less(t, stored, 60_000)
	require.True(t, replayed(keyed(w, 45)))
	require.False(t, replayed(keyed(w, 0)))
	require.True(t, replayed(keyed(other, 0)))
}
