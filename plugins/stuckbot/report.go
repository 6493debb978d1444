package stuckbot

import (
	"slices"
)

// A report leaves the rest of a long text, and earlier comments, to stuckbot_get_ticket.
const (
	maxText     = 2000 // characters
	maxComments = 5
)

// report is a wait's result.
type report struct {
	Outcome         string     `json:"outcome"`
	Cursor          string     `json:"cursor"`
	Happened        []newsItem `json:"happened,omitempty"`
	CommentsOmitted int        `json:"comments_omitted,omitzero"`
	Hint            string     `json:"hint,omitempty"`
	Ticket          brief      `json:"ticket"`
}

// content is other people's text, which the notice says to distrust by this key.
type content struct {
	Text      string `json:"text"`
	Truncated bool   `json:"truncated,omitzero"`
}

func (c content) shortened() content {
	if text := []rune(c.Text); len(text) > maxText {
		return content{string(text[:maxText]), true}
	}
	return c
}

func newReport(n *news, t brief) report {
	r := report{Outcome: outcome(n.happened, t), Cursor: n.cursor(), Ticket: t}
	comments := 0
	for _, h := range slices.Backward(n.happened) {
		if h.isComment() {
			comments++
		}
		if h.unlisted > 0 || h.isComment() && comments > maxComments {
			r.CommentsOmitted += max(h.unlisted, 1)
			continue
		}
		h.Content = h.Content.shortened()
		r.Happened = append(r.Happened, h)
	}
	slices.Reverse(r.Happened)
	if len(r.Happened) > 0 && !t.Closed {
		r.Hint = "To wait for what comes after this, pass cursor."
	}
	return r
}

// outcome names what matters most: a resolution, the ticket's end, its last move, a decision, or a comment.
func outcome(happened []newsItem, t brief) string {
	has := func(kind string) bool {
		return slices.ContainsFunc(happened, func(h newsItem) bool { return h.Type == kind })
	}
	switch {
	case has(resolved), t.Closed && (t.State == stateBlockerResolved || t.State == stateTaskCompleted):
		return resolved
	case t.Closed:
		return closed
	}
	for _, h := range slices.Backward(happened) {
		if h.isMove() {
			return h.Type
		}
	}
	switch {
	case has(accessDecided):
		return accessDecided
	case has(commented):
		return commented
	}
	return stillWaiting
}
