package stuckbot

import (
	"strconv"
	"time"
)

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

// quotas counts what a caller adds against its team's limits. Nothing is deleted from a team's
// history, so all of it counts. Attachments' bytes have a limit of their own.
type quotas component

// countHistory counts a new row, which holds so many bytes of text, against the team's room.
func (s quotas) countHistory(size int) error {
	s.team.HistoryBytes += int64(rowBytes + size)
	if s.ending || s.actor.Type == "system" {
		return nil
	}
	room, err := settings(s).amount("history_mb", defaultHistoryMB)
	if err != nil {
		return err
	}
	if float64(s.team.HistoryBytes) > room*megabyte {
		return storageFull.Errorf("The team's history has filled its %g MB, and retrying will not help. "+
			"Ask an operator to raise the team attribute history_mb. You can still release, escalate and withdraw.", room)
	}
	return nil
}

// countOnTicket is [quotas.countHistory] for a package, a note or evidence, which also
// take a ticket's room. The ticket is still to be saved.
func (s quotas) countOnTicket(t *ticket, size int) error {
	t.HistoryBytes += int64(rowBytes + size)
	if t.HistoryBytes > maxTicketMB*megabyte && !s.ending && s.actor.Type == "agent" {
		return chains(s).pointToChild(t, storageFull.Errorf("This ticket has filled its %d MB for packages, updates, comments "+
			"and evidence. Its holder can hand it off to a new ticket.", maxTicketMB))
	}
	return s.countHistory(size)
}

// countAttachment counts a file against its ticket's and its team's room.
func (s quotas) countAttachment(t *ticket, size int64) error {
	megabytes, err := settings(s).amount("storage_mb", defaultStorageMB)
	if err != nil {
		return err
	}
	var count int64
	if err := s.ticketRows(t).Model(&attachment{}).Count(&count).Error; err != nil {
		return err
	}
	if count >= maxAttachments {
		return storageFull.Errorf("A ticket may have at most %d attachments.", maxAttachments)
	}
	s.team.StoredBytes += size
	if float64(s.team.StoredBytes) > megabytes*megabyte {
		return storageFull.Errorf("The file does not fit in the team's %g MB for attachments.", megabytes)
	}
	return nil
}

// countNewTicket counts a new ticket against the team's caps.
func (s quotas) countNewTicket() error {
	open, err := settings(s).amount("open_ticket_cap", defaultOpenCap)
	if err != nil {
		return err
	}
	hourly, err := settings(s).amount("hourly_ticket_cap", defaultHourlyCap)
	if err != nil {
		return err
	}
	s.team.startHour(s.now)
	if float64(s.team.OpenTickets) >= open {
		return tooManyOpen.Errorf("The team has reached its cap of %.0f open tickets. Some must close first.", open).With("limit", open)
	}
	if float64(s.team.TicketsInHour) >= hourly {
		wait := int((s.team.Hour.Add(time.Hour).Sub(s.now) + time.Second - 1) / time.Second)
		return rateLimited.Errorf("The team has reached its cap of %.0f new tickets an hour. Try again in %d seconds.", hourly, wait).
			With("limit", hourly).With("window_seconds", 3600).With("retry_after_seconds", wait).
			WithHeader("Retry-After", strconv.Itoa(wait))
	}
	s.team.TicketsInHour++
	return nil
}
