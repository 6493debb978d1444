package stuckbot

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

func TestFailedEvidenceSaysWhy(t *testing.T) {
	w := newWorld(t)
	path := w.ticketIn(lifecycle.Working)
	const why = "exit_code is 2, and the criterion expects 0."
	has(t, w.solver.Post(path+"/evidence", ran(2)).Is(201), obj{"evidence.failure_reason": why})
	forced := ran(0)
	forced["result"] = "fail"
	w.solver.Post(path+"/evidence", forced).Is(201)
	w.solver.Post(path+"/evidence", ran(0)).Is(201)
	has(t, w.creator.Get(path), obj{"ticket.evidence.*.failure_reason": list(why, "It was sent with result: fail.", absent)})
}

func TestAVerifierCannotApproveAFailedCriterion(t *testing.T) {
	w := newWorld(t).newTeam("verification=verifier_agent")
	approveWith := func(evidence ...any) *response {
		job := w.job()
		w.verifier.Post(job+"/claim", nil).Is(200)
		return w.verifier.Post(job+"/decision", obj{"decision": "approve", "reason": "Fine", "evidence": list(evidence...)})
	}
	path := w.start(create(w.creator))
	w.submit(path, "blocker", ran(0))
	refusal := approveWith(ran(1)).Fails(409, "criteria_failed")
	require.Equal(t, list("b1"), refusal.Details["failed"])
	require.Contains(t, refusal.Message, "exit_code is 1")

	w.solver.Post(path+"/evidence", ran(1)).Is(201)
	approveWith().Fails(409, "criteria_failed")
	require.Equal(t, "blocker_pending_verification", w.state(path))
	has(t, approveWith(ran(0)).Is(200), obj{"ticket.state": "blocker_resolved"})

	w = w.newTeam("verification=human")
	w.submit(w.start(create(w.creator)), "blocker", ran(1))
	has(t, w.review(approve), obj{"ticket.state": "blocker_resolved", "ticket.criteria.0.status": "failed"})
}

func TestEvidenceEndsWithItsAttempt(t *testing.T) {
	service := newWorld(t)
	for name, end := range map[string]func(w *world, path, stage string){
		"release": func(w *world, path, _ string) { send(w.solver, path, "release").Is(200) },
		"lapse":   func(w *world, _, _ string) { w.advance(lease) },
		"rejection": func(w *world, path, stage string) {
			send(w.solver, path, "submit "+stage).Is(200)
			w.verify(reject)
			send(w.solver, path, "submit "+stage).Fails(409, "missing_evidence")
			send(w.solver, path, "release").Is(200)
		},
		"reopening": func(w *world, path, _ string) {
			send(w.solver, path, "escalate").Is(200)
			send(w.admin, path, "reopen").Is(200)
		},
	} {
		t.Log(name)
		w := service.newTeam("verification=verifier_agent")
		path := w.start(create(w.creator))
		for passed, stage := range []string{"blocker", "task"} {
			if stage == "task" {
				send(w.solver, path, "continue").Is(200)
			}
			send(w.solver, path, "evidence "+stage).Is(201)
			end(w, path, stage)
			has(t, w.creator.Get("/tickets"), obj{"tickets.0.criteria_summary.passed": passed})

			w.solver = w.agent()
			send(w.solver, path, []string{"claim", "continue"}[passed]).Is(200)
			send(w.solver, path, "updates").Is(201)
			send(w.solver, path, "submit "+stage).Fails(409, "missing_evidence")
			send(w.solver, path, "evidence "+stage).Is(201)
			send(w.solver, path, "submit "+stage).Is(200)
			w.verify(approve)
		}
		has(t, w.creator.Get(path), obj{
			"ticket.state": "task_completed", "ticket.evidence.*.superseded": list(true, false, true, false),
			"ticket.criteria.*.evidence_count": list(1, 1),
		})
	}
}

func TestASolverCanLeaveASubmissionThatFails(t *testing.T) {
	service := newWorld(t)
	for _, policy := range []string{autoOnEvidence, verifierAgent, human} {
		for request, state := range map[string]string{"release": "open", "escalate": "needs_human", "handoff": "handed_off"} {
			w := service.newTeam("verification=" + policy)
			path := w.start(create(w.creator))
			require.Contains(t, at(w.submit(path, "blocker", ran(1)), "ticket.you.next_actions"), request, policy)
			has(t, send(w.solver, path, request), obj{"ticket.state": state, "ticket.verifications.*.status": list("cancelled")})
			has(t, w.verifier.Get("/verifications"), obj{"verifications": list()})
			has(t, w.admin.Get("/human-verifications"), obj{"verifications": list()})
			w.advance(time.Hour)
			require.Equal(t, state, w.state(path))
		}
	}
}

func TestASubmissionThatPassesWaitsForItsVerifier(t *testing.T) {
	w := newWorld(t).newTeam("verification=verifier_agent")
	path := w.start(create(w.creator))
	w.submit(path, "blocker", ran(0))
	for _, request := range []string{"release", "escalate", "handoff", "claim/renew"} {
		require.Contains(t, send(w.solver, path, request).Fails(409, "invalid_transition").Message, "awaits verification")
	}
	job := w.job()
	w.verifier.Post(job+"/claim", nil).Is(200)
	w.solver.Post(path+"/evidence", ran(1)).Is(201)
	send(w.solver, path, "release").Is(200)
	w.verifier.Post(job+"/decision", approve).Fails(409, "invalid_transition")
}
