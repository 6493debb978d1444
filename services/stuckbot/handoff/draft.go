package handoff

import "cmp"

const untitled = "An agent stopped without a handoff package"

// Complete fills what a partial package lacks, so that a ticket can be made for
// an agent that never sent the whole one. Having no checks to go by, the ticket
// is left for a person to confirm.
func (p *Package) Complete(agent, reason string) {
	p.Title = cmp.Or(p.Title, untitled)
	p.Objective = cmp.Or(p.Objective, "Find out what "+agent+" was doing, and unblock it.")
	p.StuckReason = cmp.Or(p.StuckReason, reason)
	p.Completed = append([]Step{}, p.Completed...)
	p.Remaining = append([]string{}, p.Remaining...)
	p.Attempts = append([]Attempt{}, p.Attempts...)
	p.NextSteps = append([]string{}, p.NextSteps...)
	if p.Mode == "" || len(p.TaskCriteria) == 0 {
		p.Mode = BlockerOnly
	}
	if len(p.BlockerCriteria) == 0 {
		p.BlockerCriteria = []Criterion{{Description: "The agent can go on.", Method: Manual, Expected: "A person confirms it."}}
	}
}

// CarryOn turns a ticket's package into its child's, for a solver that stopped
// at a stage and left a draft. The goal, the constraints and the criteria stay,
// and the draft says how far the work got.
func (p *Package) CarryOn(stage Stage, draft *Package) {
	if stage == Task {
		p.Mode, p.BlockerCriteria, p.TaskCriteria = BlockerOnly, p.TaskCriteria, nil
	}
	if draft.Title != untitled {
		p.Title = draft.Title
	}
	p.StuckReason = draft.StuckReason
	p.Completed, p.Attempts = extend(p.Completed, draft.Completed), extend(p.Attempts, draft.Attempts)
	if len(draft.Remaining) > 0 {
		p.Remaining = draft.Remaining
	}
	if len(draft.NextSteps) > 0 {
		p.NextSteps = draft.NextSteps
	}
	p.Context, p.HumanSummary = cmp.Or(draft.Context, p.Context), cmp.Or(draft.HumanSummary, p.HumanSummary)
}

// maxSteps is the bound that [Package] puts on its lists of work.
const maxSteps = 100

// extend adds to a history, whose oldest entries give way.
func extend[T any](history, more []T) []T {
	history = append(history, more...)
	return history[max(0, len(history)-maxSteps):]
}
