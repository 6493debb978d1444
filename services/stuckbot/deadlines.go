package stuckbot

import (
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

// settle ends the team's leases and grace periods that have run out. Every
// request does this first, so no timer is needed and no caller sees a stale claim.
func (s *session) settle() error {
	if !s.team.overdue(s.now) {
		return nil
	}
	s.team.DueAt = nil
	// Grace ends first, since it hands off a ticket whose lease had yet to run out then.
	if err := expire(s, s.ours(), "due_at", func(sig *signal) error { return endGrace(s, sig) }); err != nil {
		return err
	}
	if err := expire(s, s.ours(), "due_at", s.endLease); err != nil {
		return err
	}
	return expire(s, s.ours().Where("decided_at IS NULL"), "claimed_until", s.endVerifierLease)
}

// expire ends each row whose deadline has passed, and notes the next deadline.
func expire[T any](s *session, rows *gorm.DB, deadline string, end func(*T) error) error {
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

func (s *session) endLease(t *ticket) error {
	s = s.asSystem(*t.DueAt)
	t.Lapsed = t.Lapsed.with(t.Claim.Holder.ID)
	if err := s.move(t, lifecycle.Lapse, "", nil); err != nil {
		return err
	}
	return s.save(t)
}

func (s *session) endVerifierLease(v *verification) error {
	t, err := must[ticket]("ticket", byID(s.db, v.TicketID))
	if err != nil {
		return err
	}
	s = s.asSystem(*v.ClaimedUntil)
	v.Status, v.Verifier, v.ClaimedUntil = "pending", nil, nil
	if err := s.saveVerification(t, v, "verification.lease_expired", ""); err != nil {
		return err
	}
	return s.save(t)
}
