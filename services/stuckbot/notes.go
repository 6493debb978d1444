package stuckbot

import (
	"time"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

const (
	kindUpdate  = "update"
	kindComment = "comment"

	maxProgressBytes = 8 << 10
)

// notes adds solvers' updates and anyone's comments.
type notes component

// Receipt names something that was just added.
type Receipt struct {
	ID        string    `json:"id"`
	CreatedAt time.Time `json:"created_at"`
}

// note is a solver's update or anyone's comment.
type note struct {
	Receipt
	TicketID string      `json:"-"`
	Seq      int64       `json:"-"`
	Kind     string      `json:"-"`
	Author   actor       `json:"by" gorm:"serializer:json"`
	Progress object      `json:"progress,omitempty"`
	Content  noteContent `json:"content" gorm:"embedded"`
}

type noteContent struct {
	Body string `json:"body"`
}

// moveWithNote makes a move and adds the note that goes with it.
func (s notes) moveWithNote(t *ticket, m *lifecycle.Move, reason string, n *note) (Receipt, error) {
	n.Receipt = Receipt{newID(), s.now}
	if err := moves(s).apply(t, m, reason, facts{n.Kind + "_id": n.ID}); err != nil {
		return Receipt{}, err
	}
	if err := quotas(s).countOnTicket(t, len(n.Content.Body)+len(n.Progress)); err != nil {
		return Receipt{}, err
	}
	n.TicketID, n.Seq, n.Author = t.ID, s.team.LastEvent, s.actor
	return n.Receipt, s.db.Create(n).Error
}

type updateInput struct {
	Body     string `json:"body" minLength:"1" maxLength:"20000" doc:"What you did or found"`
	Progress object `json:"progress,omitempty" doc:"Figures for programs, under 8 KB"`
}

type updateReply struct {
	Receipt
	Envelope
}

func (s notes) postUpdate(in *on[updateInput]) (*chassis.Reply[updateReply], error) {
	if err := in.Body.Progress.within(maxProgressBytes, "progress"); err != nil {
		return nil, err
	}
	t, err := moves(s).begin(in.TicketID, lifecycle.PostUpdate)
	if err != nil {
		return nil, err
	}
	update := &note{Kind: kindUpdate, Progress: in.Body.Progress, Content: noteContent{in.Body.Body}}
	receipt, err := s.moveWithNote(t, lifecycle.PostUpdate, "", update)
	if err != nil {
		return nil, err
	}
	envelope, err := views(s).saveAndView(t)
	return reply(updateReply{receipt, envelope}, err)
}

type commentInput struct {
	Body string `json:"body" minLength:"1" maxLength:"20000"`
}

type commentReply struct {
	Comment Receipt `json:"comment"`
}

// addComment also puts a comment on a handed-off ticket on the last of its chain,
// which is the one that solvers read and waits watch.
func (s notes) addComment(in *on[commentInput]) (*chassis.Reply[commentReply], error) {
	t, err := moves(s).begin(in.TicketID, lifecycle.Comment)
	if err != nil {
		return nil, err
	}
	receipt, err := s.comment(t, in.Body.Body)
	if err != nil {
		return nil, err
	}
	last, err := chains(s).last(t)
	if err == nil && last != t && ticketStore(s).sees(last) {
		_, err = s.comment(last, in.Body.Body)
	}
	return reply(commentReply{receipt}, err)
}

func (s notes) comment(t *ticket, body string) (Receipt, error) {
	receipt, err := s.moveWithNote(t, lifecycle.Comment, "", &note{Kind: kindComment, Content: noteContent{body}})
	if err != nil {
		return Receipt{}, err
	}
	return receipt, ticketStore(s).save(t)
}
