package session

import (
	"context"
	"strings"
	"time"

	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// ErrOtherAccount refuses someone who has a member's email, but not the account that the member signs in with.
var ErrOtherAccount = fault.New(fault.Forbidden, "this email belongs to another account at the provider")

// Account is who a provider says that someone is. Without a subject, the email is all that is known.
type Account struct {
	Email string
	// Provider names the issuer and our client there, since some give each client other subjects.
	Provider, Subject string
}

// accountRow binds an email to the account that has signed in with it.
type accountRow struct {
	Environment string `gorm:"primaryKey"`
	Email       string `gorm:"primaryKey"`
	Provider    string `gorm:"primaryKey"`
	Subject     string
	SeenAt      time.Time
}

func (accountRow) TableName() string { return "provider_accounts" }

// bindAccount holds a person to the account that they first signed in with, for
// as long as any membership lasts that the account has been able to use.
func bindAccount(c *realm.Tx, person *realm.Person, account Account) error {
	if account.Subject == "" || len(person.Memberships) == 0 {
		return nil
	}
	row := accountRow{c.Environment, person.Email, account.Provider, account.Subject, store.Now()}
	bound, err := store.List[accountRow](c.Where(&accountRow{Environment: row.Environment, Email: row.Email, Provider: row.Provider}))
	if err != nil {
		return err
	}
	oldest := person.Memberships[0]
	if len(bound) > 0 && bound[0].Subject != account.Subject && !oldest.CreatedAt.After(bound[0].SeenAt) {
		return ErrOtherAccount
	}
	return c.Clauses(clause.OnConflict{UpdateAll: true}).Create(&row).Error
}

// Unbind lets the next account that a provider vouches for sign in with an email, and ends its sessions.
func (s Sessions) Unbind(ctx context.Context, email string) error {
	return s.realm.Change(ctx, func(c *realm.Tx) error {
		const own = "environment = ? AND email = ?"
		folded := strings.ToLower(strings.TrimSpace(email))
		deleted := c.Where(own, s.realm.Environment, folded).Delete(&accountRow{})
		if deleted.Error != nil {
			return deleted.Error
		} else if deleted.RowsAffected == 0 {
			return fault.New(fault.NotFound, "nobody has signed in to %s as %.80q through a provider", s.realm.Environment, email)
		}
		c.Record(nil, "", "member.unbind", folded)
		return c.Where(own, s.realm.Environment, folded).Delete(&signIn{}).Error
	})
}
