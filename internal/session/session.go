// Package session owns who is signed in: browser sessions, one-time links, and the
// provider's account that each email is bound to.
package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

const (
	// Lifetime is how long a browser stays signed in.
	Lifetime = 12 * time.Hour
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

// Sessions are those of one realm.
type Sessions struct{ realm realm.Realm }

// In returns a realm's sessions. Its actor makes the changes.
func In(r realm.Realm) Sessions { return Sessions{r} }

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
func (s Sessions) SignIn(ctx context.Context, site string, account Account, proof string) (secret string, _ error) {
	err := s.realm.Change(ctx, func(c *realm.Tx) error {
		person, err := c.FindPerson(account.Email)
		if err != nil {
			return err
		}
		if err := bindAccount(c, person, account); err != nil {
			return err
		}
		if err := c.Create(s.mark(spentKind, proof, time.Hour)).Error; errors.Is(err, gorm.ErrDuplicatedKey) {
			return ErrSignedOut
		} else if err != nil {
			return err
		}
		secret, err = admit(c, person, &signIn{Kind: sessionKind, Site: site}, Lifetime)
		return err
	})
	return secret, err
}

// CreateLink returns the secret of a one-time link, which leads to next.
func (s Sessions) CreateLink(ctx context.Context, site, email, next string, lifetime time.Duration) (secret string, _ error) {
	err := s.realm.Change(ctx, func(c *realm.Tx) error {
		person, err := c.FindPerson(email)
		if err == nil {
			secret, err = admit(c, person, &signIn{Kind: linkKind, Site: site, Next: next}, lifetime)
		}
		return err
	})
	return secret, err
}

// LinkHolder returns whom a link would sign in, and leaves it unused.
func (s Sessions) LinkHolder(ctx context.Context, site, link string) (*realm.Person, error) {
	_, person, err := signedIn(s.realm.View(ctx), linkKind, site, link)
	return person, err
}

// UseLink trades a link for the secret of a session.
func (s Sessions) UseLink(ctx context.Context, site, link string) (secret, next string, _ error) {
	if !s.realm.Genuine(link) {
		return "", "", ErrSignedOut
	}
	err := s.realm.Change(ctx, func(c *realm.Tx) error {
		row, person, err := signedIn(c.View, linkKind, site, link)
		if err != nil {
			return err
		}
		next = row.Next
		secret, err = admit(c, person, &signIn{Kind: sessionKind, Site: site, Members: row.Members}, Lifetime)
		return errors.Join(err, c.Where("hash = ?", row.Hash).Delete(&signIn{}).Error)
	})
	return secret, next, err
}

// Person returns the person whose session this is, with their roles as they are now.
func (s Sessions) Person(ctx context.Context, site, secret string) (*realm.Person, error) {
	_, person, err := signedIn(s.realm.View(ctx), sessionKind, site, secret)
	return person, err
}

// OpenTeam records a sign-in in a team's audit trail, the first time that a
// session opens the team. Session is any value that only that session has.
func (s Sessions) OpenTeam(ctx context.Context, session string, m realm.Membership) error {
	mark := s.mark(openedKind, session+" "+m.ID, Lifetime)
	if seen, err := store.List[signIn](s.realm.View(ctx).Where("hash = ?", mark.Hash)); err != nil || len(seen) > 0 {
		return err
	}
	err := s.realm.Change(ctx, func(c *realm.Tx) error {
		c.Record(&m.Team, "", "member.sign_in", m.Email)
		return c.Create(mark).Error
	})
	if errors.Is(err, gorm.ErrDuplicatedKey) { // another tab came first
		return nil
	}
	return err
}

// mark returns a row which only notes, for a while, that something has been seen.
func (s Sessions) mark(kind, seen string, lifetime time.Duration) *signIn {
	return &signIn{
		Hash: realm.Digest(seen), Kind: kind, Environment: s.realm.Environment,
		Members: map[string]string{}, ExpiresAt: store.Now().Add(lifetime),
	}
}

// SignOut ends a session.
func (s Sessions) SignOut(ctx context.Context, secret string) error {
	return s.realm.View(ctx).Where("hash = ? AND kind = ?", realm.Digest(secret), sessionKind).Delete(&signIn{}).Error
}

// admit stores a new sign-in, and drops those that have expired or are too many.
func admit(c *realm.Tx, person *realm.Person, row *signIn, lifetime time.Duration) (string, error) {
	if len(person.Memberships) == 0 {
		return "", ErrNoTeam
	}
	secret := c.NewSecret(row.Kind)
	row.Hash, row.Environment, row.Email, row.ExpiresAt = realm.Digest(secret), c.Environment, person.Email, store.Now().Add(lifetime)
	row.bind(person)
	if row.Kind == sessionKind {
		// No team is told: any admin can add a stranger's email to theirs. See [Sessions.OpenTeam].
		c.ActAs(person.Email, "")
		c.Record(nil, "", "member.sign_in", person.Email)
	} else {
		for _, m := range person.Memberships {
			c.Record(&m.Team, "", "member.link", person.Email)
		}
	}
	return secret, errors.Join(
		c.Where("expires_at < ?", store.Now()).Delete(&signIn{}).Error,
		c.KeepLatest("sign_ins", maxSignIns-1, map[string]any{"email": row.Email, "kind": row.Kind, "site": row.Site}),
		c.Create(row).Error,
	)
}

// signedIn finds a live sign-in. It lasts while one of its members is left
// under its email, and until then takes in the teams that the person joins.
func signedIn(db realm.View, kind, site, secret string) (*signIn, *realm.Person, error) {
	if !db.Genuine(secret) {
		return nil, nil, ErrSignedOut
	}
	live := db.Where("environment = ? AND site = ? AND expires_at > ?", db.Environment, site, store.Now())
	rows, err := store.List[signIn](live.Where("hash = ? AND kind = ?", realm.Digest(secret), kind))
	if err != nil {
		return nil, nil, err
	} else if len(rows) == 0 {
		return nil, nil, ErrSignedOut
	}
	row := &rows[0]
	person, err := db.FindPerson(row.Email)
	if err != nil {
		return nil, nil, err
	}
	bound := func(m realm.Membership) bool { return row.Members[m.TeamID] == m.ID }
	if !slices.ContainsFunc(person.Memberships, bound) {
		return nil, nil, ErrSignedOut
	}
	if row.bind(person) {
		err = db.Model(&signIn{}).Where("hash = ?", row.Hash).Select("members").Updates(&signIn{Members: row.Members}).Error
	}
	person.Memberships = slices.DeleteFunc(person.Memberships, func(m realm.Membership) bool { return !bound(m) })
	return row, person, err
}

// bind notes the person's member id in each team that the sign-in has not yet seen.
func (s *signIn) bind(person *realm.Person) (changed bool) {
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
