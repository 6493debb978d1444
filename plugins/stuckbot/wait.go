package stuckbot

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

const (
	pollInterval = time.Second
	// maxOutage is how long a wait rides out a backend or database that is down.
	maxOutage = time.Minute
)

// The outcomes of a wait.
const (
	resolved     = "resolved"
	closed       = "closed"
	needsHuman   = "needs_human"
	stillWaiting = "still_waiting"
)

// pastBlocker are the states of a ticket whose blocker is gone and whose task goes on.
var pastBlocker = []string{"continuing", "task_pending_verification"}

// ticket is what a wait reads of one.
type ticket struct {
	ID     string `json:"id"`
	State  string `json:"state"`
	Closed bool   `json:"closed"`
	Depth  int    `json:"depth"`
	// Chain is the tickets of its handoff chain.
	Chain []ticket `json:"chain"`
}

// watch follows one ticket, and then each that it is handed off to.
type watch struct {
	Outcome string         `json:"outcome"`
	Ticket  jsontext.Value `json:"ticket"`

	id    string
	state string // at the last look
}

func waitForTicket(ctx context.Context, host plugin.Host, arguments plugin.Arguments) (plugin.Reply, error) {
	request := struct {
		TicketID       string  `json:"ticket_id"`
		TimeoutSeconds float64 `json:"timeout_seconds"`
	}{TimeoutSeconds: 50}
	if err := plugin.Bind(arguments, &request); err != nil {
		return plugin.Reply{}, err
	}
	waiting, stop := context.WithTimeout(ctx, time.Duration(request.TimeoutSeconds*float64(time.Second)))
	defer stop()
	defer context.AfterFunc(host.Draining(), stop)()

	// The first look is the call that the caller paid for; the rest are polls.
	w := &watch{id: request.TicketID, Outcome: stillWaiting}
	err := w.look(ctx, host.Call)
	for lastAnswer := time.Now(); w.Outcome == stillWaiting; {
		if err == nil {
			lastAnswer = time.Now()
		} else if !transient(err) || time.Since(lastAnswer) > maxOutage {
			return plugin.Reply{}, err
		}
		select {
		case <-time.After(pollInterval):
			if polled := w.look(waiting, host.Poll); waiting.Err() == nil {
				err = polled
			}
		case <-waiting.Done():
			if w.Ticket != nil {
				err = ctx.Err()
			}
			return plugin.Reply{Value: w}, err
		}
	}
	return plugin.Reply{Value: w}, nil
}

func transient(err error) bool {
	return slices.Contains([]fault.Code{fault.BackendUnavailable, fault.Timeout, fault.RateLimited, fault.Internal}, fault.From(err).Code)
}

// look reads the ticket, or the last of its chain, and settles the outcome if it can.
func (w *watch) look(ctx context.Context, call func(context.Context, string, plugin.Arguments) (jsontext.Value, error)) error {
	reply, err := call(ctx, "stuckbot_get_ticket", plugin.Arguments{"ticket_id": w.id})
	if fault.Is(err, fault.NotFound) && w.state == "handed_off" {
		w.Outcome = closed // the caller may not see the child
		return nil
	} else if err != nil {
		return err
	}
	var envelope struct {
		Ticket jsontext.Value `json:"ticket"`
	}
	var t ticket
	if json.Unmarshal(reply, &envelope) != nil || json.Unmarshal(envelope.Ticket, &t) != nil {
		return fault.New(fault.BackendUnavailable, "The backend's reply holds no ticket.")
	}
	before := w.state
	w.Ticket, w.state = envelope.Ticket, t.State
	child := slices.IndexFunc(t.Chain, func(link ticket) bool { return link.Depth == t.Depth+1 })
	switch moved := before != "" && before != t.State; {
	case t.State == "handed_off" && child >= 0 && t.Chain[child].ID != w.id:
		w.id = t.Chain[child].ID
		return w.look(ctx, call)
	case t.State == "blocker_resolved", t.State == "task_completed":
		w.Outcome = resolved
	case moved && slices.Contains(pastBlocker, t.State) && !slices.Contains(pastBlocker, before):
		w.Outcome = resolved // between two looks
	case t.Closed:
		w.Outcome = closed
	case moved && t.State == needsHuman: // an agent escalates and then waits, so starting there is no news
		w.Outcome = needsHuman
	}
	return nil
}
