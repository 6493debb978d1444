package stuckbot

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// unthrottledRequests is how many requests of one refresh may go ahead of the polling
// budget. It is enough for a change, and not for a long history.
const unthrottledRequests = 8

// reader makes a wait's requests.
type reader struct {
	host     sdk.Host
	requests int  // in this refresh
	polling  bool // after the first refresh
}

func (r *reader) fetch(ctx context.Context, name string) ([]byte, error) {
	return r.call(ctx, "stuckbot_get_ticket", sdk.Arguments{"ticket_id": name})
}

func (r *reader) get(ctx context.Context, operation string, arguments sdk.Arguments, into any) error {
	reply, err := r.call(ctx, operation, arguments)
	if err != nil {
		return err
	}
	return decode(reply, into)
}

// call makes every refresh but the first wait for its turn in the polling budget.
func (r *reader) call(ctx context.Context, operation string, arguments sdk.Arguments) ([]byte, error) {
	r.requests++
	if r.polling && r.requests == 1 || r.requests > unthrottledRequests {
		return r.host.Poll(ctx, operation, arguments)
	}
	return r.host.Call(ctx, operation, arguments)
}

func decode(reply []byte, into any) error {
	if json.Unmarshal(reply, into) != nil {
		return sdk.Errorf(sdk.BackendUnavailable, "The backend's reply is not what its API describes.")
	}
	return nil
}
