package stuckbot

import (
	"github.com/danielgtaylor/huma/v2"

	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// people holds the operations on a ticket that are only for those who run the team.
type people component

// isPerson reports whether a caller stands for someone who runs the team.
func isPerson(caller *sdk.Caller) bool {
	return caller.HasScope(scopeManage) && caller.Credential.Kind == "key" && caller.Creator != nil && runsTeam(caller)
}

func runsTeam(caller *sdk.Caller) bool { return caller.Role == "admin" || caller.Role == "owner" }

func onlyPeople(ctx huma.Context) error {
	if !isPerson(chassis.CallerFrom(ctx.Context())) {
		return humanOnly.Errorf("This needs a key whose creator is an admin or an owner of the team.")
	}
	return nil
}

type reopenInput struct {
	Note string `json:"note" minLength:"1" maxLength:"5000" doc:"What has changed. Agents read it as a comment"`
}

func (s people) reopen(in *on[reopenInput]) (*chassis.Reply[Envelope], error) {
	return s.answer(in.TicketID, lifecycle.ReopenBlocker, lifecycle.ReopenTask, in.Body.Note)
}

//nolint:lll // a struct tag cannot be wrapped
type resolveInput struct {
	Note    string `json:"note" minLength:"1" maxLength:"5000" doc:"What you did or decided. Agents read it as a comment"`
	Outcome string `json:"outcome,omitempty" enum:"resolved,cancelled" doc:"resolved (the default) passes the current stage; cancelled closes the ticket unsolved, in any state"`
}

func (s people) resolve(in *on[resolveInput]) (*chassis.Reply[Envelope], error) {
	if in.Body.Outcome == "cancelled" {
		return s.answer(in.TicketID, lifecycle.Cancel, lifecycle.Cancel, in.Body.Note)
	}
	return s.answer(in.TicketID, lifecycle.ResolveBlocker, lifecycle.ResolveTask, in.Body.Note)
}

// answer makes a person's move: m, or atTask once the blocker is resolved.
func (s people) answer(name string, m, atTask *lifecycle.Move, text string) (*chassis.Reply[Envelope], error) {
	t, err := moves(s).begin(name, m)
	if err != nil {
		return nil, err
	}
	if t.Stage == handoff.Task {
		m = atTask
	}
	t.Rejections, t.Handoffs = 0, 0
	if _, err := notes(s.asPerson()).moveWithNote(t, m, text, &note{Kind: kindComment, Content: noteContent{text}}); err != nil {
		return nil, err
	}
	return reply(views(s).saveAndView(t))
}

type pauseInput struct {
	Paused bool `json:"paused" doc:"While true, no agent can claim or continue the ticket. A claim that is held goes on"`
}

func (s people) pause(in *on[pauseInput]) (*chassis.Reply[Envelope], error) {
	t, err := ticketStore(s).unclosed(in.TicketID)
	if err != nil {
		return nil, err
	}
	if t.Paused == in.Body.Paused {
		return reply(views(s).view(t))
	}
	kind := "ticket.resumed"
	t.Paused = in.Body.Paused
	if t.Paused {
		kind = "ticket.paused"
	}
	if err := eventLog(s.asPerson()).record(t, t.State, kind, "", nil); err != nil {
		return nil, err
	}
	return reply(views(s).saveAndView(t))
}
