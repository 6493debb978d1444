package stuckbot

import (
	"context"
	"slices"
	"time"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

const (
	pollInterval = time.Second
	// maxOutage is how long a wait rides out a backend or database that is down.
	maxOutage = time.Minute
)

func waitForTicket(ctx context.Context, host sdk.Host, arguments sdk.Arguments) (sdk.Reply, error) {
	request := struct {
		TicketID       string  `json:"ticket_id"`
		Cursor         string  `json:"cursor"`
		TimeoutSeconds float64 `json:"timeout_seconds"`
	}{TimeoutSeconds: 50}
	if err := sdk.Bind(arguments, &request); err != nil {
		return sdk.Reply{}, err
	}
	w, err := newWatch(host, request.TicketID, request.Cursor)
	if err != nil {
		return sdk.Reply{}, err
	}
	waiting, stop := context.WithTimeout(ctx, time.Duration(request.TimeoutSeconds*float64(time.Second)))
	defer stop()
	defer context.AfterFunc(host.Draining(), stop)()

	// The first refresh is the call that the caller paid for; the rest are polls.
	err = w.refresh(ctx)
	w.polling = true
	for lastAnswer := time.Now(); err != nil || !w.done(); {
		if err == nil {
			lastAnswer = time.Now()
		} else if !transient(err) || time.Since(lastAnswer) > maxOutage {
			return sdk.Reply{}, err
		}
		select {
		case <-time.After(pollInterval):
			polled := w.refresh(waiting)
			if waiting.Err() == nil {
				err = polled
			}
		case <-waiting.Done():
			if w.live {
				err = ctx.Err()
			}
			return sdk.Reply{Value: w.report}, err
		}
	}
	return sdk.Reply{Value: w.report}, nil
}

func transient(err error) bool {
	return slices.Contains([]sdk.Code{sdk.BackendUnavailable, sdk.Timeout, sdk.RateLimited, sdk.Internal}, sdk.CodeOf(err))
}
