package stuckbot

import (
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// deadlines ends leases and grace periods.
type deadlines component

// expireOverdue ends the team's leases and grace periods that have run out. Every
// request does this first, so no timer is needed and no caller sees a stale claim.
func (s deadlines) expireOverdue() error {
	if !s.team.overdue(s.now) {
		return nil
	}
	s.team.DueAt = nil
	// Grace ends first, since it hands off a ticket whose lease had yet to run out then.
	if err := expire(s, s.teamRows(), "due_at", gracePeriods(s).end); err != nil {
		return err
	}
	if err := expire(s, s.teamRows(), "due_at", s.endLease); err != nil {
		return err
	}
	return expire(s, undecided(s.teamRows()), "claimed_until", s.endVerifierLease)
}

// expire ends each row whose deadline has passed, and notes the next deadline.
func expire[T any](s deadlines, rows *gorm.DB, deadline string, end func(*T) error) error {
	rows = rows.Model(new(T)).Order(deadline).Session(&gorm.Session{})
	due, err := all[*T](rows.Where(deadline+" <= ?", s.now))
	if err != nil {
		return err
	}
	for _, row := range due {
		if err := end(row); err != nil {
			return err
		}
	}
	var next []time.Time
	err = rows.Where(deadline+" > ?", s.now).Limit(1).Pluck(deadline, &next).Error
	if len(next) > 0 {
		s.team.expect(next[0])
	}
	return err
}

func (s deadlines) endLease(t *ticket) error {
	s = s.asSystem(*t.DueAt)
	t.Lapsed = t.Lapsed.with(t.Claim.Holder.ID)
	if err := moves(s).apply(t, lifecycle.Lapse, "", nil); err != nil {
		return err
	}
	return ticketStore(s).save(t)
}

func (s deadlines) endVerifierLease(v *verification) error {
	t, err := must[ticket]("ticket", byID(s.db, v.TicketID))
	if err != nil {
		return err
	}
	s = s.asSystem(*v.ClaimedUntil)
	v.Status, v.Verifier, v.ClaimedUntil = "pending", nil, nil
	if err := verifications(s).save(t, v, "verification.lease_expired", ""); err != nil {
		return err
	}
	return ticketStore(s).save(t)
}
