package realm

import (
	"context"
	"errors"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

const (
	// SessionLifetime is how long a browser stays signed in.
	SessionLifetime = 12 * time.Hour
	// maxSignIns is how many sessions, and how many links, one person may have.
	maxSignIns = 50
)

// The kinds of sign-in. Each is also the prefix of its secrets.
const (
	sessionKind = "session"
	linkKind    = "link"
	spentKind   = "spent"
	openedKind  = "opened"
)

// The refusals of a sign-in.
var (
	ErrNoTeam    = fault.New(fault.Forbidden, "this person is in no team")
	ErrSignedOut = fault.New(fault.InvalidToken, "this sign-in has been used or has ended")
)

// signIn is a session or a link. It holds on one site, which is a host.
type signIn struct {
	Hash                           []byte `gorm:"primaryKey"`
	Kind, Environment, Site, Email string
	// Members holds the person's member id in each team, by the team's id. One who
	// is removed and added again has a new id, so the sign-in stays ended there.
	Members   map[string]string `gorm:"serializer:json"`
	Next      string
	ExpiresAt time.Time
}

// SignIn starts a session for an account that has been vouched for, and returns
// its secret. No second session can be had for the same proof within an hour.
func (r Realm) SignIn(ctx context.Context, site string, account Account, proof string) (secret string, _ error) {
	err := r.change(ctx, func(c *change) error {
		person, err := r.person(c.DB, account.Email)
		if err != nil {
			return err
		}
		if err := c.bindAccount(person, account); err != nil {
			return err
		}
		spent := &signIn{Hash: digest(proof), Kind: spentKind, Environment: r.environment, Members: map[string]string{}, ExpiresAt: *after(time.Hour)}
		if err := c.Create(spent).Error; errors.Is(err, gorm.ErrDuplicatedKey) {
			return ErrSignedOut
		} else if err != nil {
			return err
		}
		secret, err = c.admit(person, &signIn{Kind: sessionKind, Site: site}, SessionLifetime)
		return err
	})
	return secret, err
}

// CreateLink returns the secret of a one-time link, which leads to next.
func (r Realm) CreateLink(ctx context.Context, site, email, next string, lifetime time.Duration) (secret string, _ error) {
	err := r.change(ctx, func(c *change) error {
		person, err := r.person(c.DB, email)
		if err == nil {
			secret, err = c.admit(person, &signIn{Kind: linkKind, Site: site, Next: next}, lifetime)
		}
		return err
	})
	return secret, err
}

// LinkHolder returns whom a link would sign in, and leaves it unused.
func (r Realm) LinkHolder(ctx context.Context, site, link string) (*Person, error) {
	_, person, err := r.signedIn(r.db.WithContext(ctx), linkKind, site, link)
	return person, err
}

// UseLink trades a link for the secret of a session.
func (r Realm) UseLink(ctx context.Context, site, link string) (secret, next string, _ error) {
	if !r.Genuine(link) {
		return "", "", ErrSignedOut
	}
	err := r.change(ctx, func(c *change) error {
		row, person, err := r.signedIn(c.DB, linkKind, site, link)
		if err != nil {
			return err
		}
		next = row.Next
		secret, err = c.admit(person, &signIn{Kind: sessionKind, Site: site, Members: row.Members}, SessionLifetime)
		return errors.Join(err, c.Where("hash = ?", row.Hash).Delete(&signIn{}).Error)
	})
	return secret, next, err
}

// Session returns the person whose session this is, with their roles as they are now.
func (r Realm) Session(ctx context.Context, site, secret string) (*Person, error) {
	_, person, err := r.signedIn(r.db.WithContext(ctx), sessionKind, site, secret)
	return person, err
}

// OpenTeam records a sign-in in a team's audit trail, the first time that a
// session opens the team. Session is any value that only that session has.
func (r Realm) OpenTeam(ctx context.Context, session string, m Membership) error {
	mark := &signIn{Hash: digest(session + " " + m.ID), Kind: openedKind, Environment: r.environment, Members: map[string]string{}, ExpiresAt: *after(SessionLifetime)}
	if seen, err := list[signIn](r.db.WithContext(ctx).Where("hash = ?", mark.Hash)); err != nil || len(seen) > 0 {
		return err
	}
	err := r.change(ctx, func(c *change) error {
		c.record(&m.Team, "", "member.sign_in", m.Email)
		return c.Create(mark).Error
	})
	if errors.Is(err, gorm.ErrDuplicatedKey) { // another tab came first
		return nil
	}
	return err
}

// SignOut ends a session.
func (r Realm) SignOut(ctx context.Context, secret string) error {
	return r.db.WithContext(ctx).Where("hash = ? AND kind = ?", digest(secret), sessionKind).Delete(&signIn{}).Error
}

// admit stores a new sign-in, and drops those that have expired or are too many.
func (c *change) admit(person *Person, row *signIn, lifetime time.Duration) (string, error) {
	if len(person.Memberships) == 0 {
		return "", ErrNoTeam
	}
	secret := c.newSecret(row.Kind, c.environment)
	row.Hash, row.Environment, row.Email, row.ExpiresAt = digest(secret), c.environment, person.Email, *after(lifetime)
	row.bind(person)
	if row.Kind == sessionKind {
		// No team is told: any admin can add a stranger's email to theirs. See [Realm.OpenTeam].
		c.actor.Name = person.Email
		c.record(nil, "", "member.sign_in", person.Email)
	} else {
		for _, m := range person.Memberships {
			c.record(&m.Team, "", "member.link", person.Email)
		}
	}
	return secret, errors.Join(
		c.Where("expires_at < ?", store.Now()).Delete(&signIn{}).Error,
		c.keepLatest("sign_ins", maxSignIns-1, map[string]any{"email": row.Email, "kind": row.Kind, "site": row.Site}),
		c.Create(row).Error,
	)
}

// signedIn finds a live sign-in. It lasts while one of its members is left
// under its email, and until then takes in the teams that the person joins.
func (r Realm) signedIn(db *gorm.DB, kind, site, secret string) (*signIn, *Person, error) {
	if !r.Genuine(secret) {
		return nil, nil, ErrSignedOut
	}
	rows, err := list[signIn](db.Where("hash = ? AND kind = ? AND environment = ? AND site = ? AND expires_at > ?", digest(secret), kind, r.environment, site, store.Now()))
	if err != nil {
		return nil, nil, err
	} else if len(rows) == 0 {
		return nil, nil, ErrSignedOut
	}
	row := &rows[0]
	person, err := r.person(db, row.Email)
	if err != nil {
		return nil, nil, err
	}
	bound := func(m Membership) bool { return row.Members[m.TeamID] == m.ID }
	if !slices.ContainsFunc(person.Memberships, bound) {
		return nil, nil, ErrSignedOut
	}
	if row.bind(person) {
		err = db.Model(&signIn{}).Where("hash = ?", row.Hash).Select("members").Updates(&signIn{Members: row.Members}).Error
	}
	person.Memberships = slices.DeleteFunc(person.Memberships, func(m Membership) bool { return !bound(m) })
	return row, person, err
}

// bind notes the person's member id in each team that the sign-in has not yet seen.
func (s *signIn) bind(person *Person) (changed bool) {
	if s.Members == nil {
		s.Members = map[string]string{}
	}
	for _, m := range person.Memberships {
		if s.Members[m.TeamID] == "" {
			s.Members[m.TeamID], changed = m.ID, true
		}
	}
	return changed
}

// keepLatest deletes the rows that match, but for the count live ones that expire last.
func (c *change) keepLatest(table string, count int, match map[string]any) error {
	latest := c.Table(table).Select("hash").Where(match).Where("expires_at > ?", store.Now()).Order("expires_at DESC").Limit(count)
	return c.Table(table).Where(match).Where("hash NOT IN (?)", latest).Delete(nil).Error
}

// digest is a secret's hash, as a column holds it.
func digest(secret string) []byte {
	hash := HashOf([]byte(secret))
	return hash[:]
}
