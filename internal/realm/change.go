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

// View reads a realm, inside a transaction or outside one. The packages that keep
// tables beside the realm's, such as sessions and OAuth grants, use it and [Tx].
type View struct {
	*gorm.DB
	Realm
}

// View returns one that is outside any transaction.
func (r Realm) View(ctx context.Context) View { return View{r.db.WithContext(ctx), r} }

// Tx is one transaction in a realm.
type Tx struct {
	View
	entries []audit.Entry
	// touched are the subjects whose cached credentials are now out of date, and
	// narrowed the teams in which only some credentials are.
	touched, narrowed map[string]bool
	spokeAt           time.Time
}

// Change runs edit while no other change runs, on any replica. What edit reads
// therefore stays true until it commits.
func (r Realm) Change(ctx context.Context, edit func(*Tx) error) error {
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
		return r.transact(ctx, func(c *Tx) error {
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

// Renewal runs edit while nothing else changes one credential. It is for giving
// out a new secret, which programs do all the time: it keeps no other change
// waiting, and it can announce nothing.
func (r Realm) Renewal(ctx context.Context, id string, edit func(*Tx, *Credential) error) error {
	credential, err := r.Credential(ctx, id)
	if err != nil {
		return err
	}
	return r.renewals.Run(ctx, credential.TeamID, func() error {
		return r.transact(ctx, func(c *Tx) error {
			if err := c.Exec("UPDATE credentials SET hint = hint WHERE id = ?", credential.ID).Error; err != nil {
				return err
			}
			locked, err := c.FindCredential(credential.ID)
			if err != nil {
				return err
			}
			return edit(c, locked)
		})
	})
}

// transact commits what edit does together with its audit rows.
func (r Realm) transact(ctx context.Context, edit func(*Tx) error) error {
	committing := false
	err := r.db.Atomically(ctx, func(tx *gorm.DB) error {
		c := &Tx{View: View{tx, r}, touched: map[string]bool{}, narrowed: map[string]bool{}, spokeAt: time.Now()}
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
func (c *Tx) keepAlive() error {
	if time.Since(c.spokeAt) < 250*time.Millisecond {
		return nil
	}
	c.spokeAt = time.Now()
	return c.Exec("SELECT 1").Error
}

func (c *Tx) checkPins() error {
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

// ActAs names another actor in the steps that follow, for a change that finds out who makes it.
func (c *Tx) ActAs(name, credentialID string) {
	c.actor.Name, c.actor.CredentialID = name, credentialID
}

// Record audits a step. A nil team means the whole environment.
func (c *Tx) Record(team *Team, product, operation, target string) {
	entry := audit.Entry{
		Environment: c.Environment, Product: product, Operation: operation, Target: target, Outcome: audit.OK,
		Actor: c.actor.Name, Door: c.actor.Door, CredentialID: c.actor.CredentialID, Address: c.actor.Address, RequestID: c.actor.RequestID,
	}
	if team != nil {
		entry.TeamID, entry.Team = team.ID, team.Slug
	}
	c.entries = append(c.entries, entry.Stamped())
}

// announce records a step that every process must learn of.
func (c *Tx) announce(team *Team, product, operation, target string) {
	c.Record(team, product, operation, target)
	if team == nil {
		c.touched[c.Environment] = true
	} else {
		c.touched[team.ID] = true
	}
}

// announceCredential is announce for a step that concerns one credential. Its
// team's others stay cached, unless they may be its agents.
func (c *Tx) announceCredential(credential *Credential, operation string) {
	if credential.Kind == plugin.Enrollment {
		c.announce(credential.team(), credential.Product, operation, credential.ID)
		return
	}
	c.Record(credential.team(), credential.Product, operation, credential.ID)
	c.touched[credential.ID] = true
	c.narrowed[credential.TeamID] = true
}
