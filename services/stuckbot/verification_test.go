package stuckbot

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	approve = obj{"decision": "approve", "reason": "I ran it too"}
	reject  = obj{"decision": "reject", "reason": "It still fails"}
)

func (w *world) job() string {
	return "/verifications/" + text(w.verifier.Get("/verifications").Is(200), "verifications.0.id")
}

func (w *world) verify(decision obj) *response {
	job := w.job()
	w.verifier.Post(job+"/claim", nil).Is(200)
	return w.verifier.Post(job+"/decision", decision).Is(200)
}

func (w *world) humanJob() string {
	return text(w.admin.Get("/human-verifications").Is(200), "verifications.0.id")
}

func (w *world) review(decision obj) *response {
	return w.admin.Post("/human-verifications/"+w.humanJob()+"/decision", decision).Is(200)
}

func TestEachPolicyAsksWhomItShould(t *testing.T) {
	service := newWorld(t)
	for policy, steps := range map[string][]string{
		"auto_on_evidence": {}, "verifier_agent": {"agent_verified"}, "Human": {"person_approved"},
		"verifier_then_human": {"agent_verified", "person_approved"},
	} {
		w := service.newTeam("verification=" + policy)
		path := w.start(create(w.creator))
		for _, stage := range []struct {
			name, then string
			proof      obj
		}{{"blocker", "blocker_resolved", ran(0)}, {"task", "task_completed", tested}} {
			if stage.name == "task" {
				send(w.solver, path, "continue").Is(200)
			}
			r := w.submit(path, stage.name, stage.proof)
			for _, level := range steps {
				w.advance(time.Hour) // no lease runs while others decide
				require.Equal(t, stage.name+"_pending_verification", w.state(path), policy)
				if level == "agent_verified" {
					has(t, w.admin.Get("/human-verifications"), obj{"verifications": list()})
					r = w.verify(approve)
				} else {
					has(t, w.verifier.Get("/verifications"), obj{"verifications": list()})
					w.verifier.Post("/verifications/"+w.humanJob()+"/claim", nil).Fails(403, "human_only")
					r = w.review(approve)
				}
				require.Contains(t, at(r, "ticket.verifications.*.assurance.level"), level)
			}
			has(t, r, obj{"ticket.state": stage.then})
		}
	}
}

func TestAMistypedPolicyApprovesNothing(t *testing.T) {
	w := newWorld(t).newTeam("verification=humans")
	path := w.start(create(w.creator))
	send(w.solver, path, "evidence blocker").Is(201)
	require.Contains(t, send(w.solver, path, "submit blocker").Fails(409, "invalid_setting").Message, "verification")
}

func TestAManualCriterionWaitsForAPerson(t *testing.T) {
	w := newWorld(t)
	path := w.start(create(w.creator, obj{"blocker_criteria": list(check("manual", nil))}))
	w.solver.Post(path+"/evidence", obj{"criterion": "b1", "type": "human_note", "payload": obj{"note": "Fine"}}).Fails(403, "human_only")
	has(t, send(w.solver, path, "evidence blocker").Is(201),
		obj{"evidence.counts_for_criterion": false, "ticket.criteria.0.status": "pending"})
	send(w.solver, path, "package").Fails(409, "criterion_has_evidence")
	has(t, send(w.solver, path, "submit blocker").Is(200),
		obj{"ticket.state": "blocker_pending_verification", "ticket.you.next_actions.0": "wait_for_human"})
	has(t, w.review(reject), obj{"ticket.state": "working"})
	send(w.solver, path, "submit blocker").Is(200)
	has(t, w.review(approve), obj{
		"ticket.state": "blocker_resolved", "ticket.criteria.0.status": "passed",
		"ticket.evidence.1.trust_label": "human_approved", "ticket.evidence.1.submitted_by.type": "user",
	})
}

func TestVerifiersTakeTurns(t *testing.T) {
	w := newWorld(t).newTeam("verification=verifier_agent")
	w.verifier = w.agent(scopeVerify, scopeReadOwn)
	path := w.start(create(w.creator))
	w.submit(path, "blocker", ran(0))
	job, rival := w.job(), w.agent()
	for _, involved := range []*client{w.creator, w.solver} {
		has(t, involved.Get("/verifications"), obj{"verifications": list()})
		has(t, involved.Get("/work"), obj{"verifications_waiting": 0})
		involved.Post(job+"/claim", nil).Fails(409, "own_ticket")
	}
	has(t, rival.Get("/work"), obj{"verifications_waiting": 1})
	w.verifier.Get(path).Fails(404, "not_found")
	w.verifier.Post(job+"/decision", approve).Fails(409, "not_claim_holder")

	for range 2 {
		has(t, w.verifier.Post(job+"/claim", nil).Is(200), obj{"status": "claimed", "claimed_until": w.now().Add(15 * time.Minute)})
	}
	has(t, w.verifier.Get("/verifications"), obj{"verifications.*.claimed_by_you": list(true), "verifications.0.ticket_ref": "SB-1"})
	has(t, rival.Get("/verifications"), obj{"verifications": list()})
	w.verifier.Get(path).Is(200)
	rival.Post(job+"/claim", nil).Fails(409, "verification_taken")
	rival.Post(job+"/decision", approve).Fails(409, "not_claim_holder")

	w.advance(15 * time.Minute)
	w.verifier.Post(job+"/decision", approve).Fails(409, "lease_expired")
	rival.Post(job+"/claim", nil).Is(200)
	rival.Post(job+"/decision", obj{"decision": "approve", "reason": "Yes", "evidence": list(ran(0), tested)}).Fails(409, "wrong_stage")
	has(t, rival.Post(job+"/decision", obj{"decision": "approve", "reason": "Yes", "evidence": list(ran(0))}).Is(200), obj{
		"evidence_added.*.trust_label":     list("verifier_confirmed"),
		"ticket.state":                     "blocker_resolved",
		"ticket.criteria.0.evidence_count": 2,
	})
	rival.Post(job+"/decision", reject).Fails(409, "invalid_transition")
}

func TestTheThirdRejectionCallsAPerson(t *testing.T) {
	w := newWorld(t).newTeam("verification=verifier_agent")
	path := w.start(create(w.creator))
	w.submit(path, "blocker", ran(0))
	w.advance(time.Hour)
	has(t, w.verify(reject), obj{"ticket.state": "working", "ticket.claim.expires_at": w.now().Add(30 * time.Minute)})
	w.submit(path, "blocker", ran(0))
	w.verify(approve)
	send(w.solver, path, "continue").Is(200)
	w.submit(path, "task", tested)
	has(t, w.verify(reject), obj{"ticket.state": "continuing"})
	w.submit(path, "task", tested)
	r := has(t, w.verify(reject), obj{"ticket.state": "needs_human", "ticket.claim": nil})
	require.Contains(t, text(r, "ticket.content.needs_human_reason"), "It still fails")
	has(t, send(w.admin, path, "reopen").Is(200), obj{"ticket.state": "blocker_resolved", "ticket.content.needs_human_reason": nil})
}

func TestEvidenceMustFitItsCriterion(t *testing.T) {
	w := newWorld(t)
	path := w.start(create(w.creator))
	add := func(kind string, payload obj) *response {
		return w.solver.Post(path+"/evidence", obj{"criterion": "b1", "type": kind, "payload": payload})
	}
	has(t, add("artifact", obj{"url": "https://example.com"}).Is(422), obj{"error.details.expected_type": "command_run"})
	has(t, add("command_run", obj{"command": "true", "exit_code": 0}).Is(422), obj{"error.details.expected_command": "make test"})
	has(t, add("command_run", obj{"command": "make test", "exit_code": "0"}).Is(422),
		obj{"error.details.errors.*.path": list("payload.exit_code")})
	add("command_run", obj{"command": "make test", "exit_code": 0, "more": long(64 << 10)}).Fails(413, "payload_too_large")
	foreign := text(upload(w.creator, create(w.creator), "a.txt"), "attachment.id")
	add("command_run", obj{"command": "make test", "exit_code": 0, "attachment_id": foreign}).Fails(422, "invalid_request")
	own := text(upload(w.solver, path, "a.txt"), "attachment.id")
	r := has(t, add("command_run", obj{"command": "make test", "exit_code": 0, "output_attachment_id": own}).Is(201),
		obj{"ticket.evidence.*.attachment_id": list(own), "ticket.criteria.0.status": "passed"})

	forced := ran(0)
	forced["criterion"], forced["result"] = text(r, "ticket.criteria.0.id"), "fail"
	has(t, w.solver.Post(path+"/evidence", forced).Is(201), obj{"evidence.passed": false, "ticket.criteria.0.status": "failed"})
	forced["criterion"] = "b9"
	require.Contains(t, w.solver.Post(path+"/evidence", forced).Fails(422, "invalid_request").Message, "b1, t1")
}
