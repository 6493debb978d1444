package stuckbot

import (
	"cmp"
	"slices"
	"time"
)

// The outcomes of a wait. All but the last are also the types of its news.
const (
	resolved      = "resolved"
	closed        = "closed"
	needsHuman    = "needs_human"
	reopened      = "reopened"
	rejected      = "rejected"
	claimLost     = "claim_lost"
	accessDecided = "access_decided"
	commented     = "commented"
	stillWaiting  = "still_waiting"
)

// newsItem is one piece of news.
type newsItem struct {
	Type      string    `json:"type"`
	TicketRef string    `json:"ticket_ref"`
	FromState string    `json:"from_state,omitempty"`
	ToState   string    `json:"to_state,omitempty"`
	By        actor     `json:"by,omitzero"`
	At        time.Time `json:"at,omitzero"`

	Assurance       *assurance `json:"assurance,omitempty"`
	AccessRequestID string     `json:"access_request_id,omitempty"`
	Status          string     `json:"status,omitempty"` // of the access request
	Content         content    `json:"content,omitzero"`

	// unlisted is set if this stands for so many comments that the ticket no longer shows.
	unlisted int
}

func (h newsItem) isMove() bool    { return h.ToState != "" }
func (h newsItem) isComment() bool { return h.Type == commented }

// news gathers what a waiter has yet to hear, as it reads on from a position.
type news struct {
	position
	happened []newsItem

	waiter string // the agent's id
	// lastMove is when the waiter last changed a state, if that is in what has been read.
	lastMove time.Time
	// live is set once all that happened before the wait has been read.
	live bool
	// uncertain is set while reading a past of which the waiter, having sent no cursor, may know any part.
	uncertain bool
}

func (n *news) forget(stale func(newsItem) bool) { n.happened = slices.DeleteFunc(n.happened, stale) }

func (n *news) isWaiter(a actor) bool { return a.Type == "agent" && a.ID == n.waiter }

func (n *news) readEvent(e event) {
	n.event = max(n.event, e.ID)
	from, to := n.state, e.ToState
	if to == "" || to == from {
		return
	}
	kind, own := n.kindOfMove(to), n.isWaiter(e.Actor)
	n.state = to
	n.pastBlocker = n.pastBlocker || slices.Contains(pastBlocker, to)
	n.holdsClaim = (own || n.holdsClaim) && slices.Contains(claimedStates, to)
	if own { // whoever moves a ticket has seen where it stood
		n.lastMove = e.CreatedAt
		n.forget(newsItem.isMove)
	}
	// An agent escalates and then waits, so its own escalation is news only to a wait that is under way.
	if kind != "" && (!own || n.live && kind == needsHuman) {
		n.happened = append(n.happened, newsItem{
			Type: kind, TicketRef: n.ref(), FromState: from, ToState: to,
			By: e.Actor, At: e.CreatedAt, Content: content{Text: e.Content.Reason},
		})
	}
}

// kindOfMove says what a move from the present state means to the waiter, if anything.
func (n *news) kindOfMove(to string) string {
	switch {
	case to == stateTaskCompleted, slices.Contains(pastBlocker, to) && !n.pastBlocker:
		return resolved
	case to == stateCancelled:
		return closed
	case to == stateNeedsHuman:
		return needsHuman
	case n.state == stateNeedsHuman:
		return reopened
	case n.holdsClaim && !slices.Contains(claimedStates, to):
		return claimLost
	case n.holdsClaim && slices.Contains(pendingStates, n.state) && slices.Contains(heldStates, to):
		return rejected
	}
	return ""
}

// readTicket takes what the events do not say from a ticket that is exactly as new as they are.
func (n *news) readTicket(t *ticket) {
	untold := event{ToState: t.State} // the API does not promise that every event has its state
	if t.You.HoldsClaim && !n.holdsClaim {
		untold.Actor = actor{Type: "agent", ID: n.waiter}
	}
	n.readEvent(untold)
	n.holdsClaim = t.You.HoldsClaim
	for i := range n.happened {
		if n.happened[i].TicketRef == t.Ref {
			n.happened[i].explain(t)
		}
	}
	n.readComments(t)
	n.readDecisions(t)
}

// explain adds how a stage was resolved, or why it was rejected.
func (h *newsItem) explain(t *ticket) {
	switch h.Type {
	case resolved:
		h.Assurance = t.lastVerdict(h.FromState, "approved").Assurance
		h.Content.Text = cmp.Or(h.Content.Text, t.lastUpdate(h.At))
	case rejected:
		h.Content.Text = cmp.Or(h.Content.Text, t.lastVerdict(h.FromState, "rejected").Content.DecisionReason)
	}
}

func (n *news) readComments(t *ticket) {
	added := t.CommentsTotal - n.comments
	listed := last(t.Comments, added)
	if unlisted := int(added) - len(listed); unlisted > 0 && len(listed) > 0 {
		n.happened = append(n.happened, newsItem{Type: commented, At: listed[0].CreatedAt, unlisted: unlisted})
	}
	for _, c := range listed {
		// A person's note on a move is a comment as well, and one on a parent is also on its child.
		told := slices.ContainsFunc(n.happened, func(h newsItem) bool {
			copied := h.TicketRef != t.Ref && h.At.Equal(c.CreatedAt)
			return (h.isMove() || copied) && h.By == c.By && h.Content.Text == c.Content.Body
		})
		switch own := n.isWaiter(c.By); {
		case own && n.uncertain:
			n.forget(newsItem.isComment)
		case !own && !told:
			n.happened = append(n.happened, newsItem{
				Type: commented, TicketRef: t.Ref, By: c.By, At: c.CreatedAt, Content: content{Text: c.Content.Body},
			})
		}
	}
	n.comments = t.CommentsTotal
}

// readDecisions goes by both count and time: old requests drop off a ticket's
// list, and two decisions may have one time.
func (n *news) readDecisions(t *ticket) {
	decided := slices.DeleteFunc(slices.Clone(t.Context.AccessRequests), func(r accessRequest) bool {
		return r.Status == "pending"
	})
	slices.SortStableFunc(decided, func(a, b accessRequest) int { return a.DecidedAt.Compare(b.DecidedAt) })
	before := n.position
	for i, r := range decided {
		if int64(i) >= before.decisions || r.DecidedAt.UnixMilli() > before.decidedAt {
			n.happened = append(n.happened, newsItem{
				Type: accessDecided, TicketRef: t.Ref, At: r.DecidedAt,
				AccessRequestID: r.ID, Status: r.Status, Content: content{Text: r.Content.DecisionNote},
			})
		}
		n.decidedAt = max(n.decidedAt, r.DecidedAt.UnixMilli())
	}
	n.decisions = int64(len(decided))
}

// catchUp ends the reading of the past. A waiter with no cursor is taken to know
// all up to its own last move, and nothing if it made none.
func (n *news) catchUp() {
	if n.uncertain {
		n.forget(func(h newsItem) bool { return !h.isMove() && h.At.Before(n.lastMove) })
	}
	n.live, n.uncertain = true, false
}

func last[T any](items []T, count int64) []T {
	return items[len(items)-int(min(max(count, 0), int64(len(items)))):]
}
