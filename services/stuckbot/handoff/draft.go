package handoff

import "cmp"

// Complete fills what a partial package lacks, so that a ticket can be made for
// an agent that never sent the whole one. Having no checks to go by, the ticket
// is left for a person to confirm.
func (p *Package) Complete(agent, reason string) {
	p.Title = cmp.Or(p.Title, "An agent stopped without a handoff package")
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
