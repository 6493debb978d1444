package realm

import (
	"context"
	"net/http"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

// change is one transaction in a realm.
type change struct {
	*gorm.DB
	Realm
	entries []audit.Entry
	// touched are the subjects whose cached credentials are now out of date, and
	// narrowed the teams in which only some credentials are.
	touched, narrowed map[string]bool
	spokeAt           time.Time
}

// change runs edit while no other change runs, on any replica. What edit reads
// therefore stays true until it commits.
func (r Realm) change(ctx context.Context, edit func(*change) error) error {
	announced := false
	defer func() { // after the turns are given up, so that no other change waits for it
		if feed := r.feed.Load(); feed != nil && announced {
			feed.Poll(context.WithoutCancel(ctx))
		}
	}()
	if r.actor.Tenant != "" {
		leave, err := r.tenantTurn.Enter(ctx, r.actor.Tenant)
		if err != nil {
			return err
		}
		defer leave()
	}
	return r.turn.Run(ctx, "", func() error {
		return r.transact(ctx, func(c *change) error {
			position, err := c.advanceFeed()
			if err != nil {
				return err
			}
			if err := c.checkPins(); err != nil {
				return err
			}
			if err := edit(c); err != nil {
				return err
			}
			announced = len(c.touched) > 0
			return c.publish(position)
		})
	})
}

// renewal runs edit while nothing else changes one credential. It is for giving
// out a new secret, which programs do all the time: it keeps no other change
// waiting, and it can announce nothing.
func (r Realm) renewal(ctx context.Context, id string, edit func(*change, *Credential) error) error {
	credential, err := r.Credential(ctx, id)
	if err != nil {
		return err
	}
	return r.renewals.Run(ctx, credential.TeamID, func() error {
		return r.transact(ctx, func(c *change) error {
			if err := c.Exec("UPDATE credentials SET hint = hint WHERE id = ?", credential.ID).Error; err != nil {
				return err
			}
			locked, err := r.credential(c.DB, credential.ID)
			if err != nil {
				return err
			}
			return edit(c, locked)
		})
	})
}

// transact commits what edit does together with its audit rows.
func (r Realm) transact(ctx context.Context, edit func(*change) error) error {
	committing := false
	err := r.db.Atomically(ctx, func(tx *gorm.DB) error {
		c := &change{DB: tx, Realm: r, touched: map[string]bool{}, narrowed: map[string]bool{}, spokeAt: time.Now()}
		if err := edit(c); err != nil {
			return err
		}
		err := audit.Store(tx, c.entries...)
		committing = err == nil
		return err
	})
	if err != nil && committing {
		unsure := fault.New(fault.Internal, "The database did not confirm the change, so it may have been made. Check before trying again.")
		unsure.Status = http.StatusServiceUnavailable
		return unsure.With("outcome", audit.Unknown).Because(err)
	}
	return err
}

// keepAlive shows the database, during long planning, that this process has not stopped.
func (c *change) keepAlive() error {
	if time.Since(c.spokeAt) < 250*time.Millisecond {
		return nil
	}
	c.spokeAt = time.Now()
	return c.Exec("SELECT 1").Error
}

func (c *change) checkPins() error {
	var teams, members int64 = 1, 1
	var err error
	if team := c.pinned.team; team != nil {
		err = c.Model(&Team{}).Where("id = ? AND slug = ?", team.ID, team.Slug).Count(&teams).Error
	}
	if member := c.pinned.member; member != nil && err == nil {
		err = c.Model(&Member{}).Where("id = ? AND email = ?", member.ID, member.Email).Count(&members).Error
	}
	if err == nil && teams*members == 0 {
		return errMoved
	}
	return err
}

// record audits a step. A nil team means the whole environment.
func (c *change) record(team *Team, product, operation, target string) {
	entry := audit.Entry{
		Environment: c.environment, Product: product, Operation: operation, Target: target, Outcome: audit.OK,
		Actor: c.actor.Name, Door: c.actor.Door, CredentialID: c.actor.CredentialID, Address: c.actor.Address, RequestID: c.actor.RequestID,
	}
	if team != nil {
		entry.TeamID, entry.Team = team.ID, team.Slug
	}
	c.entries = append(c.entries, entry.Stamped())
}

// announce records a step that every process must learn of.
func (c *change) announce(team *Team, product, operation, target string) {
	c.record(team, product, operation, target)
	if team == nil {
		c.touched[c.environment] = true
	} else {
		c.touched[team.ID] = true
	}
}

// announceCredential is announce for a step that concerns one credential. Its
// team's others stay cached, unless they may be its agents.
func (c *change) announceCredential(credential *Credential, operation string) {
	if credential.Kind == plugin.Enrollment {
		c.announce(credential.team(), credential.Product, operation, credential.ID)
		return
	}
	c.record(credential.team(), credential.Product, operation, credential.ID)
	c.touched[credential.ID] = true
	c.narrowed[credential.TeamID] = true
}
