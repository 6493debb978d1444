package stuckbot

// Nothing is deleted from a team's history, so all that a caller adds to it is
// counted against the team's room. Attachments' bytes have a room of their own.

const (
	megabyte = 1 << 20
	// rowBytes is counted for each row, on top of the text that a caller wrote in it.
	rowBytes = 256
	// maxTicketMB keeps an agent that loops on one ticket from taking its team's room.
	maxTicketMB = 16
)

// endingOperations go ahead when there is no room, so that no ticket is stranded. None
// can be repeated without end, since a claim, a reopening and a new request are refused.
var endingOperations = set{
	"release_ticket", "escalate_ticket", "withdraw_ticket", "submit_stage", "decide_verification",
	"resolve_ticket", "decide_human_verification", "decide_access_request",
}

// countHistory counts a new row, which holds so many bytes of text, against the team's room.
func countHistory(s *session, size int) error {
	s.team.HistoryBytes += int64(rowBytes + size)
	if s.ending || s.actor.Type == "system" {
		return nil
	}
	room, err := s.amount("history_mb", defaultHistoryMB)
	if err != nil {
		return err
	}
	if float64(s.team.HistoryBytes) > room*megabyte {
		return storageFull.Errorf("The team's history has filled its %g MB, and retrying will not help. "+
			"Ask an operator to raise the team attribute history_mb. You can still release, escalate and withdraw.", room)
	}
	return nil
}

// countOnTicket is [countHistory] for a package, a note or evidence, which also
// take a ticket's room. The ticket is still to be saved.
func countOnTicket(s *session, t *ticket, size int) error {
	t.HistoryBytes += int64(rowBytes + size)
	if t.HistoryBytes > maxTicketMB*megabyte && !s.ending && s.actor.Type == "agent" {
		return pointToChild(s, t, storageFull.Errorf("This ticket has filled its %d MB for packages, updates, comments "+
			"and evidence. Its holder can hand it off to a new ticket.", maxTicketMB))
	}
	return countHistory(s, size)
}
