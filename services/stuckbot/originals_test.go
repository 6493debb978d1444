package stuckbot

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

var (
	makeTest = check("command", obj{"command": "make test"})
	runTrue  = check("command", obj{"command": "true"})
	ranTrue  = obj{"criterion": "b1", "type": "command_run", "payload": obj{"command": "true", "exit_code": 0}}

	waitsForAPerson = obj{"ticket.criteria_changed": true, "ticket.you.next_actions.0": "wait_for_human"}
	passesAtOnce    = obj{"ticket.criteria_changed": false, "ticket.state": "blocker_resolved"}
)

func blocker(criteria ...any) obj { return obj{"blocker_criteria": criteria} }

func revise(c *client, path string, changes ...obj) *response {
	return c.Post(path+"/package", obj{"package": pkg(changes...)})
}

// handOn has the solver hand a ticket off, and a new solver start on the child.
func (w *world) handOn(path string, changes ...obj) string {
	child := "/tickets/" + text(w.solver.Post(path+"/handoff", obj{"package": pkg(changes...)}).Is(201), "child.id")
	w.solver = w.agent()
	return w.start(child)
}

func TestSwappedCriteriaNeedAPerson(t *testing.T) {
	service := newWorld(t)
	for _, policy := range []string{autoOnEvidence, verifierAgent} {
		w := service.newTeam("verification=" + policy)
		path := w.start(create(w.creator, blocker(makeTest, check("test_suite", nil))))
		has(t, w.creator.Get(path), obj{"ticket.content.original_criteria": absent})
		revise(w.solver, path, blocker(runTrue)).Is(200)
		w.submit(path, "blocker", ranTrue)
		if policy == verifierAgent {
			w.verify(approve)
		}
		has(t, has(t, w.creator.Get(path), waitsForAPerson), obj{
			"ticket.content.original_criteria.*.stage":   list("blocker", "blocker", "task"),
			"ticket.content.original_criteria.0.command": "make test",
		})
		has(t, w.review(approve), obj{"ticket.state": "blocker_resolved", "ticket.content.original_criteria.0.command": "make test"})
	}
}

func TestEveryKindOfChangeToCriteriaCounts(t *testing.T) {
	w := newWorld(t)
	for name, criteria := range map[string]obj{
		"exit code": blocker(check("command", obj{"command": "make test", "expected_exit_code": 2})),
		"wording":   blocker(check("command", obj{"command": "make test", "expected": "Anything"})),
		"addition":  blocker(makeTest, runTrue),
		"stage":     {"blocker_criteria": list(check("test_suite", nil)), "task_criteria": list(makeTest)},
	} {
		r := revise(w.solver, w.ticketIn(lifecycle.Working), criteria).Is(200)
		require.Equal(t, true, at(r, "ticket.criteria_changed"), name)
	}

	path := w.ticketIn(lifecycle.Working)
	revise(w.solver, path, obj{"task_criteria": list(check("test_suite", obj{"description": "Any test passes"}))}).Is(200)
	has(t, w.submit(path, "blocker", ran(0)), obj{"ticket.state": "blocker_resolved"})
	send(w.solver, path, "continue").Is(200)
	has(t, w.submit(path, "task", tested), waitsForAPerson)

	path = w.ticketIn(lifecycle.Working)
	revise(w.solver, path, blocker(check("command", obj{"command": "make test", "expected": "Anything"}))).Is(200)
	send(w.solver, path, "evidence blocker").Is(201)
	has(t, revise(w.solver, path, obj{"next_steps": list("Link again")}).Is(200), obj{"ticket.criteria.0.status": "pending"})
	has(t, w.submit(path, "blocker", ran(0)), passesAtOnce)
}

func TestOnlyTheCreatorsOwnCriteriaReplaceTheOriginal(t *testing.T) {
	w := newWorld(t)
	path := w.ticketIn(lifecycle.Working)
	revise(w.solver, path, blocker(runTrue)).Is(200)
	send(w.solver, path, "release").Is(200)
	has(t, revise(w.creator, path, blocker(runTrue), obj{"urgency": 9}).Is(200), obj{"ticket.criteria_changed": true})

	revise(w.creator, path, blocker(check("command", obj{"command": "true", "expected": "It is enough"}))).Is(200)
	has(t, w.submit(w.start(path), "blocker", ranTrue), passesAtOnce)
}

func TestAHandoffCannotShedCriteria(t *testing.T) {
	w := newWorld(t)
	child := w.handOn(w.ticketIn(lifecycle.Working), blocker(runTrue))
	has(t, w.submit(child, "blocker", ranTrue), waitsForAPerson)
	has(t, w.creator.Get(child), obj{
		"ticket.content.original_criteria.0.command": "make test",
		"ticket.content.original_criteria.*.set_on":  list("SB-1", "SB-1", "SB-2"),
	})

	grandchild := w.handOn(w.handOn(w.ticketIn(lifecycle.Working), blocker(runTrue)), blocker(runTrue))
	has(t, w.submit(grandchild, "blocker", ranTrue), waitsForAPerson)

	child = "/tickets/" + text(send(w.solver, w.ticketIn(lifecycle.Working), "handoff").Is(201), "child.id")
	has(t, revise(w.solver, child, blocker(runTrue)).Is(200), obj{"ticket.criteria_changed": true})
	has(t, revise(w.creator, child, blocker(check("artifact", nil))).Is(200), obj{"ticket.criteria_changed": false})

	rest := obj{"mode": "blocker_only", "task_criteria": list()}
	child = w.handOn(w.ticketIn(lifecycle.Continuing), rest, blocker(runTrue))
	has(t, w.submit(child, "blocker", ranTrue), waitsForAPerson)
}

func TestAHandoffThatKeepsTheCriteriaNeedsNoPerson(t *testing.T) {
	w := newWorld(t)
	child := w.handOn(w.ticketIn(lifecycle.Working), blocker(runTrue, makeTest))
	w.solver.Post(child+"/evidence", ranTrue).Is(201)
	second := ran(0)
	second["criterion"] = "b2"
	has(t, w.submit(child, "blocker", second), passesAtOnce)

	child = w.handOn(w.ticketIn(lifecycle.Continuing), blocker(runTrue))
	has(t, w.submit(child, "blocker", ranTrue), passesAtOnce)

	rest := obj{"mode": "blocker_only", "task_criteria": list()}
	child = w.handOn(w.ticketIn(lifecycle.Continuing), rest, blocker(check("test_suite", obj{"key": "t1"})))
	has(t, w.submit(child, "blocker", tested), passesAtOnce)
}

func TestAHandoffCannotShedTheTaskByItsMode(t *testing.T) {
	w := newWorld(t)
	blockerOnly := obj{"mode": "blocker_only"}
	for _, task := range []obj{{"task_criteria": list()}, {}} {
		child := w.handOn(w.ticketIn(lifecycle.Working), blockerOnly, task)
		has(t, w.submit(child, "blocker", ran(0)), waitsForAPerson)
		has(t, w.creator.Get(child), obj{"ticket.content.original_criteria.1.method": "test_suite"})
	}

	child := "/tickets/" + text(send(w.solver, w.ticketIn(lifecycle.Working), "handoff").Is(201), "child.id")
	has(t, revise(w.solver, child, blockerOnly).Is(200), obj{"ticket.criteria_changed": true})
	revise(w.solver, child).Is(200)
	has(t, revise(w.creator, child, blockerOnly).Is(200), obj{"ticket.criteria_changed": false})

	child = w.handOn(w.ticketIn(lifecycle.Working), blockerOnly, blocker(makeTest, check("test_suite", obj{"key": "t1"})),
		obj{"task_criteria": list()})
	w.solver.Post(child+"/evidence", tested).Is(201)
	has(t, w.submit(child, "blocker", ran(0)), passesAtOnce)

	child = w.handOn(w.start(create(w.creator, blockerOnly)), blockerOnly)
	has(t, w.submit(child, "blocker", ran(0)), passesAtOnce)
}
