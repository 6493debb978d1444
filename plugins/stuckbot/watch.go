package stuckbot

import (
	"context"
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// watch follows one ticket, and then each that it is handed off to.
type watch struct {
	news
	reader
	asked string // the ticket that the caller named

	// These are as of the last complete refresh, so a report's cursor never runs ahead of its news.
	report report
	digest [sha256.Size]byte
	// standing is set while the only news is an escalation that the caller may have heard of.
	standing bool
}

func newWatch(host sdk.Host, ticketID, cursor string) (w *watch, err error) {
	w = &watch{reader: reader{host: host}, asked: ticketID, news: news{uncertain: cursor == ""}}
	if cursor != "" {
		w.position, err = parseCursor(cursor)
	}
	return w, err
}

// done reports whether the report is worth ending the wait for.
func (w *watch) done() bool { return w.report.Outcome != stillWaiting && !w.standing }

// refresh brings the news up to date. One that fails can be made again, and loses nothing.
func (w *watch) refresh(ctx context.Context) error {
	w.requests = 0
	name := w.asked
	if w.number != 0 {
		name = w.ref()
	}
	reply, err := w.fetch(ctx, name)
	if err != nil || sha256.Sum256(reply) == w.digest {
		return err
	}
	for {
		t, err := w.readUntilCurrent(ctx, reply)
		if err != nil {
			return err
		}
		if t.child() != "" {
			reply, err = w.fetch(ctx, t.child())
		}
		// The chain ends here for a caller that may not see the child.
		if t.child() == "" || sdk.CodeOf(err) == sdk.NotFound {
			w.finishRefresh(t)
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// finishRefresh ends a refresh. A wait with no cursor that begins in needs_human goes on,
// or its caller could never wait for the person; it reports the escalation when it ends.
func (w *watch) finishRefresh(t *ticket) {
	guessed := w.uncertain
	w.catchUp()
	w.report, w.digest = newReport(&w.news, t.brief), t.digest
	onlyEscalated := !slices.ContainsFunc(w.happened, func(h newsItem) bool { return h.Type != needsHuman })
	w.standing = w.report.Outcome == needsHuman && onlyEscalated && (guessed || w.standing)
}

// readUntilCurrent reads a ticket's new events, and the ticket again, until the two agree.
func (w *watch) readUntilCurrent(ctx context.Context, reply []byte) (*ticket, error) {
	for {
		t, err := w.decodeTicket(ctx, reply)
		if err != nil {
			return nil, err
		}
		before := w.event
		if err := w.readEvents(ctx); err != nil {
			return nil, err
		}
		if w.event == before {
			w.readTicket(t)
			return t, nil
		}
		if reply, err = w.fetch(ctx, t.Ref); err != nil {
			return nil, err
		}
	}
}

// decodeTicket decodes a ticket, and puts the position at its start if it is another than before.
func (w *watch) decodeTicket(ctx context.Context, reply []byte) (*ticket, error) {
	var envelope struct {
		Ticket ticket `json:"ticket"`
	}
	if err := decode(reply, &envelope); err != nil {
		return nil, err
	}
	t := &envelope.Ticket
	t.digest = sha256.Sum256(reply)
	number, err := strconv.ParseInt(strings.TrimPrefix(t.Ref, refPrefix), 10, 64)
	switch {
	case err != nil:
		return nil, sdk.Errorf(sdk.BackendUnavailable, "The backend's reply holds no ticket.")
	case !w.live && !w.uncertain && !t.inChain(w.asked):
		return nil, badCursor("is of another ticket")
	case number != w.number:
		w.position = position{number: number}
	}
	return t, w.identify(ctx, t)
}

// identify learns the backend's id for the caller, which is not its credential's
// where the backend has keys of its own.
func (w *watch) identify(ctx context.Context, t *ticket) error {
	if w.waiter == "" && t.You.IsCreator {
		w.waiter = t.CreatedBy.ID
	}
	if w.waiter != "" {
		return nil
	}
	var me struct {
		Agent actor `json:"agent"`
	}
	err := w.get(ctx, "stuckbot_get_me", nil, &me)
	w.waiter = me.Agent.ID
	return err
}

// eventPage is the most events that the API sends at once.
const eventPage = 200

func (w *watch) readEvents(ctx context.Context) error {
	for {
		var page struct {
			Events []event `json:"events"`
		}
		after := w.event
		query := sdk.Arguments{"ticket_id": w.ref(), "after": strconv.FormatInt(after, 10)}
		if err := w.get(ctx, "stuckbot_list_ticket_events", query, &page); err != nil {
			return err
		}
		for _, e := range page.Events {
			w.readEvent(e)
		}
		if len(page.Events) < eventPage || w.event == after {
			return nil
		}
	}
}
