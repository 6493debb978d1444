package stuckbot

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
)

// upgraded returns the team of the sample, on a database that has just been migrated from the first schema.
func upgraded(t *testing.T) *world {
	const first = "migrations/001_tickets.sql"
	script, err := migrations.ReadFile(first)
	require.NoError(t, err)
	sample, err := os.ReadFile("testdata/in_flight_0.1.0.sql")
	require.NoError(t, err)
	db := storetest.Open(t, store.Schema{Name: "stuckbot", Files: fstest.MapFS{first: {Data: script}}, OldestReader: 1})
	_, err = db.ConnPool.ExecContext(t.Context(), string(sample))
	require.NoError(t, err)
	_, err = db.Migrate(t.Context(), Service().Schema)
	require.NoError(t, err)

	w := newWorld(t, func(deps *service.Deps) { deps.DB = db })
	as := func(id string) *client {
		caller := chassistest.NewCaller(sdk.Team{ID: "team"}, "member", agentScopes...)
		caller.Credential.ID = id
		return w.as(caller)
	}
	w.creator, w.solver, w.verifier = as("creator"), as("solver"), as("verifier")
	return w
}

func TestTicketsInFlightFollowTheRulesAfterAnUpgrade(t *testing.T) {
	w := upgraded(t)
	submit := func(ref string) *response { return send(w.solver, "/tickets/"+ref, "submit blocker") }

	// Its creator revised the criteria, and then the solver swapped them.
	has(t, has(t, submit("SB-1"), waitsForAPerson), obj{"ticket.content.original_criteria.0.command": "make test"})
	// Its evidence is an earlier solver's.
	submit("SB-2").Fails(409, "missing_evidence")
	has(t, w.creator.Get("/tickets/SB-2"), obj{"ticket.evidence.*.superseded": list(true), "ticket.criteria.0.evidence_count": 0})
	// It was submitted with evidence that fails.
	has(t, send(w.solver, "/tickets/SB-3", "release"), obj{"ticket.state": "open"})
	// It was rejected.
	submit("SB-4").Fails(409, "missing_evidence")
	// Its creator revised the criteria, one solver left, and the next has evidence of its own.
	has(t, has(t, submit("SB-5"), passesAtOnce), obj{"ticket.evidence.*.superseded": list(true, false)})
	// SB-6 was handed off to it, with other criteria.
	has(t, w.submit(w.start("/tickets/SB-7"), "blocker", ranTrue), waitsForAPerson)
	// SB-8 waits for a verifier, on an earlier solver's evidence.
	has(t, w.creator.Get("/tickets?limit=2"), obj{"tickets.1.ref": "SB-8", "tickets.1.criteria_summary.passed": 0})
	require.Contains(t, at(w.solver.Get("/tickets/SB-8"), "ticket.you.next_actions"), "release")
	job := w.job()
	w.verifier.Post(job+"/claim", nil).Is(200)
	w.verifier.Post(job+"/decision", approve).Fails(409, "missing_evidence")
	// Its solver has been asked to hand off.
	w.advance(grace)
	has(t, w.creator.Get("/tickets/SB-9"), obj{"ticket.chain.*.state": list("handed_off", "open")})
}
