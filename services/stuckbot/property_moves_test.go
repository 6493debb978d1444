package stuckbot

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// Every criterion in play is a command, with the command as its key.
var (
	originalBlocker = []string{"build", "lint"}
	originalTask    = []string{"ship"}
)

func commands(names []string) (criteria []any) {
	for _, name := range names {
		criteria = append(criteria, check("command", obj{"key": name, "command": name}))
	}
	return criteria
}

// commandsOf returns the commands of a stage's criteria.
func commandsOf(ticket snapshot, stage string) (names []string) {
	criteria, _ := ticket.Content.Package[stage+"_criteria"].([]any)
	for _, c := range criteria {
		names = append(names, schema.Text(c.(obj)["command"]))
	}
	return names
}

// turn is one move, and what the model needs to know of it.
type turn struct {
	name     string
	by       *player // nil for the verifier, the person and the clock
	text     string
	evidence map[string]bool // whether each command passed
	asker    string          // the agent whose access request was decided
	done     bool
}

const (
	atWork = "prove prove prove prove prove prove submit submit submit submit " +
		"fail swap handoff release escalate ask grant stall idle"
	atVerdict = "approve approve approve-failing approve-failing reject reject review review refuse " +
		"prove fail release escalate handoff idle"
)

// likely are the moves for each state, repeated by weight.
var likely = map[string]string{
	"open":                         "claim claim claim claim escalate revise comment",
	"claimed":                      "update update update update release ask stall comment drop-task",
	"working":                      atWork,
	"continuing":                   atWork,
	"blocker_pending_verification": atVerdict,
	"task_pending_verification":    atVerdict,
	"blocker_resolved":             "continue continue continue comment grant",
	"needs_human":                  "reopen reopen reopen resolve comment grant",
}

// choose mostly picks a move that fits the state, for an agent that may make it, and sometimes any at all.
func (g *game) choose() turn {
	names, by := likely[g.ticket.State], g.agents[g.IntN(len(g.agents))]
	holder := slices.IndexFunc(g.agents, func(p *player) bool { return p.ID == g.ticket.Claim.Holder.ID })
	if g.IntN(8) == 0 {
		names = atWork + " " + atVerdict + " claim continue reopen resolve revise comment comment comment withdraw"
	} else if holder >= 0 {
		by = g.agents[holder]
	}
	options := strings.Fields(names)
	return turn{name: options[g.IntN(len(options))], by: by}
}

// make sends a move, and reports whether it was accepted.
func (g *game) make(move *turn) bool {
	ref, stage := g.ticket.Ref, g.model.stage()
	call := func(tool string, arguments obj) bool {
		arguments["ticket_id"] = ref
		return g.accepted(move.by.Call("stuckbot_"+tool, arguments))
	}
	current := maps.Clone(g.ticket.Content.Package)
	switch move.name {
	case "claim", "release", "withdraw":
		return call(move.name+"_ticket", obj{})
	case "continue":
		return call("continue_task", obj{})
	case "update":
		return call("post_update", obj{"body": move.text})
	case "comment":
		return call("add_comment", obj{"body": move.text})
	case "escalate":
		return call("escalate", obj{"reason": move.text})
	case "ask":
		return call("request_access", obj{"what": move.text})
	case "submit":
		return call("submit_stage", obj{"stage": stage})
	case "stall":
		return g.accepted(move.by.Call("stuckbot_report_signal", obj{"type": "watchdog"}))
	case "revise":
		move.by, current["urgency"] = g.agents[0], 1+g.IntN(10)
		return call("update_package", obj{"package": current})
	case "swap":
		current[stage+"_criteria"] = commands([]string{"true-" + stage})
		return move.by != g.agents[0] && call("update_package", obj{"package": current})
	case "handoff":
		if g.IntN(2) == 0 {
			current[stage+"_criteria"] = commands([]string{"true-" + stage})
		}
		return call("handoff_ticket", obj{"package": current})
	case "drop-task":
		current["mode"] = "blocker_only"
		return call("handoff_ticket", obj{"package": current})
	case "prove", "fail":
		names := commandsOf(g.ticket, stage)
		name := names[g.IntN(len(names))]
		move.evidence = map[string]bool{name: move.name == "prove"}
		return call("add_evidence", run(name, move.evidence[name]))
	}
	move.by = nil
	return g.decide(move, "/tickets/"+ref)
}

// decide makes the moves of the verifier, the person and the clock.
func (g *game) decide(move *turn, path string) bool {
	manage := func(path string, body obj) bool {
		return g.accepted(g.person.REST("POST", prefix+path, schema.Text(body)))
	}
	job := newID()
	for _, v := range g.ticket.Verifications {
		job = v.ID
	}
	switch move.name {
	case "idle":
		g.elapsed.Add(int64([]time.Duration{grace, lease}[g.IntN(2)] + time.Minute))
		return true
	case "reopen", "resolve":
		return manage(path+"/"+move.name, obj{"note": move.text})
	case "cancel":
		return manage(path+"/resolve", obj{"note": move.text, "outcome": "cancelled"})
	case "review", "refuse":
		decision := map[string]string{"review": "approve", "refuse": "reject"}[move.name]
		return manage("/human-verifications/"+job+"/decision", obj{"decision": decision, "reason": move.text})
	case "grant":
		request := g.person.REST("GET", prefix+"/access-requests", "")
		move.asker = request.Text("access_requests.0.agent_id")
		decision := obj{"decision": []string{"approve", "deny"}[g.IntN(2)], "note": move.text}
		return move.asker != "" && manage("/access-requests/"+request.Text("access_requests.0.id")+"/decision", decision)
	}
	arguments := obj{"verification_id": job, "decision": strings.TrimSuffix(move.name, "-failing"), "reason": move.text}
	if move.name == "approve-failing" {
		name := commandsOf(g.ticket, g.model.stage())[0]
		move.evidence, arguments["evidence"] = map[string]bool{name: false}, list(run(name, false))
	}
	return g.accepted(g.verifier.Call("stuckbot_claim_verification", obj{"verification_id": job})) &&
		g.accepted(g.verifier.Call("stuckbot_decide_verification", arguments))
}

// accepted lets the service refuse a move, but not fail.
func (g *game) accepted(r gatewaytest.Response) bool {
	if slices.Contains([]string{"internal_error", "backend_unavailable", "api_timeout"}, r.Code()) {
		g.t.Fatal(r.Body)
	}
	return r.Code() == ""
}

func run(command string, passes bool) obj {
	exitCode := map[bool]int{false: 1}[passes]
	return obj{"criterion": command, "type": "command_run", "payload": obj{"command": command, "exit_code": exitCode}}
}
