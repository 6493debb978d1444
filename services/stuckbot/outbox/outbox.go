// Package outbox delivers mail from a table. A message is queued in the
// transaction that causes it, and retried until it is accepted or five days old.
// A crash in mid-delivery may send one twice.
package outbox

import (
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
)

const (
	pollInterval = time.Second
	sendTimeout  = 30 * time.Second
	longestPause = 5 * time.Minute
	lifetime     = 5 * 24 * time.Hour
	batch        = 100
)

type message struct {
	ID        string
	Recipient string
	Subject   string
	Body      string
	Attempts  int
	CreatedAt time.Time
	DueAt     time.Time
}

func (message) TableName() string { return "outbox" }

// Queue adds a plain-text message.
func Queue(tx *gorm.DB, now time.Time, recipient, subject, body string) error {
	return tx.Create(&message{ID: uuid.NewString(), Recipient: recipient, Subject: subject, Body: body, CreatedAt: now, DueAt: now}).Error
}

// Sender empties the outbox. Any number of them may share one.
type Sender struct {
	DB        *gorm.DB
	Transport *Transport // if nil, messages only expire
	Now       func() time.Time
	Log       *slog.Logger
}

// Run delivers mail until ctx ends.
func (s *Sender) Run(ctx context.Context) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		if err := s.Deliver(ctx); err != nil && ctx.Err() == nil {
			s.Log.ErrorContext(ctx, "the outbox cannot be read", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// Deliver tries once each of a batch of the messages that are due. New ones go
// first, so that those which keep failing hold up no others.
func (s *Sender) Deliver(ctx context.Context) error {
	dueBy, handle := s.Now(), s.attempt
	if s.Transport == nil {
		dueBy, handle = dueBy.Add(-lifetime), s.giveUp
	}
	var due []message
	err := s.DB.WithContext(ctx).Where("due_at <= ?", dueBy).Order("attempts, due_at").Limit(batch).Find(&due).Error
	if err != nil {
		return err
	}
	for _, m := range due {
		if err := handle(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sender) attempt(ctx context.Context, m message) error {
	// Counting the attempt takes the message from other senders for as long as it can last.
	taken := s.DB.WithContext(ctx).Model(&m).Where("attempts = ?", m.Attempts).
		Updates(map[string]any{"attempts": m.Attempts + 1, "due_at": s.Now().Add(2 * sendTimeout)})
	if taken.Error != nil || taken.RowsAffected == 0 {
		return taken.Error
	}
	sending, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	err := s.Transport.deliver(sending, m)
	db := s.DB.WithContext(context.WithoutCancel(ctx))
	if err == nil {
		return db.Delete(&m).Error
	}
	s.Log.WarnContext(ctx, "mail was not delivered", "message", m.ID, "attempts", m.Attempts, "error", err)
	if ctx.Err() == nil && s.Now().Sub(m.CreatedAt) >= lifetime {
		return s.giveUp(ctx, m)
	}
	pause := min(time.Second<<min(m.Attempts-1, 16), longestPause)
	return db.Model(&m).Update("due_at", s.Now().Add(pause)).Error
}

func (s *Sender) giveUp(ctx context.Context, m message) error {
	s.Log.ErrorContext(ctx, "mail was given up", "message", m.ID, "attempts", m.Attempts, "queued_at", m.CreatedAt)
	return s.DB.WithContext(ctx).Delete(&m).Error
}
