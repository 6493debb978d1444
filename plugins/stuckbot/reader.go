package stuckbot

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

// promptRequests is how many requests of one look may go ahead of the polling
// budget. It is enough for a change, and not for a long history.
const promptRequests = 8

// reader makes a wait's requests.
type reader struct {
	host     plugin.Host
	requests int  // in this look
	polling  bool // after the first look
}

func (r *reader) fetch(ctx context.Context, name string) (jsontext.Value, error) {
	return r.call(ctx, "stuckbot_get_ticket", plugin.Arguments{"ticket_id": name})
}

func (r *reader) get(ctx context.Context, operation string, arguments plugin.Arguments, into any) error {
	reply, err := r.call(ctx, operation, arguments)
	if err != nil {
		return err
	}
	return decode(reply, into)
}

// call makes every look but the first wait for its turn in the polling budget.
func (r *reader) call(ctx context.Context, operation string, arguments plugin.Arguments) (jsontext.Value, error) {
	r.requests++
	if r.polling && r.requests == 1 || r.requests > promptRequests {
		return r.host.Poll(ctx, operation, arguments)
	}
	return r.host.Call(ctx, operation, arguments)
}

func decode(reply jsontext.Value, into any) error {
	if json.Unmarshal(reply, into) != nil {
		return fault.New(fault.BackendUnavailable, "The backend's reply is not what its API describes.")
	}
	return nil
}
