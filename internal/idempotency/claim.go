package idempotency

import (
	"context"
	"encoding/json"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/pause"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

const (
	// The end of a claim that cannot be stored is tried again each retryEvery, for retryFor.
	retryEvery, retryFor = 250 * time.Millisecond, 10 * time.Minute
	// maxUnsettled bounds those claims, and maxUnsettledAnswer what each holds meanwhile.
	maxUnsettled, maxUnsettledAnswer = 2048, 8 << 10
)

// Claim is the right to make a key's one call. Exactly one of its methods must be called.
type Claim struct {
	store *Store
	key   Key
	owner string
	stop  func()
}

// edit is a change to a claim's own row.
type edit func(own *gorm.DB) *gorm.DB

func release(own *gorm.DB) *gorm.DB { return own.Delete(nil) }

func (c *Claim) apply(db *gorm.DB, change edit) error {
	return change(db.Model(&row{}).Where("id = ? AND owner = ?", c.key.ID, c.owner)).Error
}

// hold renews the lease while the call runs. If this process dies, repeats
// learn soon after the lease that the outcome is unknown.
func (c *Claim) hold() {
	done, stopped := make(chan struct{}), make(chan struct{})
	c.stop = func() {
		close(done)
		<-stopped
	}
	renew := func(own *gorm.DB) *gorm.DB { return own.Update("alive_until", store.Now().Add(lease)) }
	go func() {
		defer close(stopped)
		for delay := lease / 3; pause.For(delay, done); {
			// It takes no turn: the repeats that wait for it must not be able to delay it.
			ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
			delay = lease / 3
			if c.apply(c.store.db.WithContext(ctx), renew) != nil {
				delay = retryEvery
			}
			cancel()
		}
	}()
}

// Finish keeps the call's answer for repeats.
func (c *Claim) Finish(answer Answer) {
	c.stop()
	brief := row{Status: answer.Status, Upload: answer.Upload}
	whole := brief
	if c.store.keeps(c.key.TeamID, len(answer.Body)) {
		encoded, _ := json.Marshal(answer) // it holds only text and bytes
		whole.Box = c.key.Secrets.Seal(c.key.ID, encoded)
	}
	if c.try(func(own *gorm.DB) *gorm.DB { return own.Updates(whole) }) == nil {
		c.store.trim(c.key.TeamID, len(whole.Sealed))
		return
	}
	if len(whole.Sealed) <= maxUnsettledAnswer {
		brief = whole
	}
	c.retry(func(own *gorm.DB) *gorm.DB { return own.Updates(brief) })
}

// Release frees the key of a call that did nothing.
func (c *Claim) Release() { c.settle(release) }

// Abandon records that the call's outcome is unknown.
func (c *Claim) Abandon() {
	c.settle(func(own *gorm.DB) *gorm.DB { return own.Update("alive_until", store.Now().Add(-Lifetime)) })
}

func (c *Claim) settle(change edit) {
	c.stop()
	if c.try(change) != nil {
		c.retry(change)
	}
}

func (c *Claim) try(change edit) error {
	return c.store.use(context.Background(), c.key.TeamID, func(db *gorm.DB) error { return c.apply(db, change) })
}

// retry stores a claim's end once the database is back.
func (c *Claim) retry(change edit) {
	const lost = "cannot store how a call with an idempotency key ended; its repeats may be told that the outcome is unknown"
	s := c.store
	if !s.unsettled.Take(c.key.TeamID) {
		s.log.Error(lost)
		return
	}
	go func() {
		defer s.unsettled.Give(c.key.TeamID)
		ctx, cancel := context.WithTimeout(s.running, retryFor)
		defer cancel()
		for {
			pause.For(retryEvery, ctx.Done())
			err := c.try(change)
			if err == nil {
				return
			} else if ctx.Err() != nil {
				s.log.Error(lost, "error", err)
				return
			}
		}
	}()
}
