// Package lifecycle owns a ticket's states and the table of moves between them.
package lifecycle

import "slices"

// State is where a ticket is in its life.
type State string

// The states.
const (
	Open            State = "open"
	Claimed         State = "claimed"
	Working         State = "working"
	BlockerPending  State = "blocker_pending_verification"
	BlockerResolved State = "blocker_resolved"
	Continuing      State = "continuing"
	TaskPending     State = "task_pending_verification"
	TaskCompleted   State = "task_completed"
	HandedOff       State = "handed_off"
	NeedsHuman      State = "needs_human"
	Cancelled       State = "cancelled"
)

// States lists every state.
var States = []State{
	Open, Claimed, Working, BlockerPending, BlockerResolved, Continuing,
	TaskPending, TaskCompleted, HandedOff, NeedsHuman, Cancelled,
}

// Held reports whether a solver is at work on the ticket.
func (s State) Held() bool { return s == Claimed || s == Working || s == Continuing }

// Pending reports whether a stage awaits verification.
func (s State) Pending() bool { return s == BlockerPending || s == TaskPending }

// Final reports whether no move leaves the state.
func (s State) Final() bool { return s == TaskCompleted || s == HandedOff || s == Cancelled }

// Actor says who may make a move.
type Actor int

// The actors.
const (
	// Service moves are checked by the code that makes them, or made by the clock.
	Service Actor = iota
	Anyone
	// Outsider is anyone who posted neither the ticket nor an ancestor.
	Outsider
	Holder
	Creator
	// HolderOrCreator is the holder or, while there is none, the creator.
	HolderOrCreator
)

// Move is one row of the state machine.
type Move struct {
	// Action names the move in next_actions and in refusals.
	Action string
	// Event is the type of the event that records it.
	Event string
	By    Actor
	// To maps each state that allows the move to the state that follows.
	To map[State]State
	// Refusal is the error code in any other state.
	Refusal string
}

type to = map[State]State

const (
	invalid    = "invalid_transition"
	wrongStage = "wrong_stage"
)

var (
	claimedStates = []State{Claimed, Working, BlockerPending, Continuing, TaskPending}
	openOrClaimed = append([]State{Open}, claimedStates...)
	unfinished    = slices.DeleteFunc(slices.Clone(States), State.Final)

	giveBack = to{
		Claimed: Open, Working: Open, BlockerPending: Open, Continuing: BlockerResolved, TaskPending: BlockerResolved,
	}
	startWork = to{
		Claimed: Working, Working: Working, BlockerPending: BlockerPending, Continuing: Continuing, TaskPending: TaskPending,
	}
)

// The state machine.
var (
	Claim    = &Move{"claim", "ticket.claimed", Outsider, to{Open: Claimed}, invalid}
	Continue = &Move{"continue", "ticket.continued", Anyone, to{BlockerResolved: Continuing}, invalid}
	Renew    = &Move{"renew_claim", "", Holder, stay(claimedStates...), invalid}
	Release  = &Move{"release", "ticket.released", Holder, giveBack, invalid}
	Lapse    = &Move{"", "ticket.lease_expired", Service, giveBack, invalid}

	PostUpdate      = &Move{"post_update", "ticket.update_posted", Holder, startWork, invalid}
	BlockerEvidence = &Move{"add_evidence", "ticket.evidence_added", Holder, stay(Working, BlockerPending), wrongStage}
	TaskEvidence    = &Move{"add_evidence", "ticket.evidence_added", Holder, stay(Continuing, TaskPending), wrongStage}
	SubmitBlocker   = &Move{"submit_blocker", "ticket.submitted", Holder, to{Working: BlockerPending}, wrongStage}
	SubmitTask      = &Move{"submit_task", "ticket.submitted", Holder, to{Continuing: TaskPending}, wrongStage}

	Approve = &Move{"", "ticket.verified", Service, to{BlockerPending: BlockerResolved, TaskPending: TaskCompleted}, invalid}
	Reject  = &Move{"", "ticket.rejected", Service, to{BlockerPending: Working, TaskPending: Continuing}, invalid}
	GiveUp  = &Move{"", "ticket.escalated", Service, all(NeedsHuman, claimedStates...), invalid}

	Handoff  = &Move{"handoff", "ticket.handed_off", Holder, all(HandedOff, claimedStates...), invalid}
	Revise   = &Move{"update_package", "ticket.package_updated", HolderOrCreator, stay(openOrClaimed...), invalid}
	Escalate = &Move{"escalate", "ticket.escalated", HolderOrCreator, all(NeedsHuman, openOrClaimed...), invalid}
	Withdraw = &Move{"withdraw", "ticket.withdrawn", Creator, all(Cancelled, Open, BlockerResolved, NeedsHuman), invalid}
	Comment  = &Move{"comment", "ticket.commented", Anyone, stay(States...), invalid}

	// People move a ticket out of needs_human, by the stage that it had reached.
	ReopenBlocker  = &Move{"reopen", "ticket.reopened", Service, to{NeedsHuman: Open}, invalid}
	ReopenTask     = &Move{"reopen", "ticket.reopened", Service, to{NeedsHuman: BlockerResolved}, invalid}
	ResolveBlocker = &Move{"resolve", "ticket.resolved", Service, to{NeedsHuman: BlockerResolved}, invalid}
	ResolveTask    = &Move{"resolve", "ticket.resolved", Service, to{NeedsHuman: TaskCompleted}, invalid}

	Cancel = &Move{"cancel", "ticket.cancelled", Service, all(Cancelled, unfinished...), invalid}
)

// Restarts reports whether the move gives up an attempt at a stage, so that the next starts afresh.
func (m *Move) Restarts() bool {
	return m == Release || m == Lapse || m == Reject || m == ReopenBlocker || m == ReopenTask
}

// Interrupts reports whether the move is for a solver that is still at work. A
// pending ticket allows it only while its evidence falls short.
func (m *Move) Interrupts() bool { return m == Renew || m == Release || m == Handoff || m == Escalate }

// From lists the states that allow the move.
func (m *Move) From() []State {
	return slices.DeleteFunc(slices.Clone(States), func(s State) bool { return m.To[s] == "" })
}

func stay(states ...State) to {
	moves := to{}
	for _, state := range states {
		moves[state] = state
	}
	return moves
}

func all(next State, states ...State) to {
	moves := to{}
	for _, state := range states {
		moves[state] = next
	}
	return moves
}
