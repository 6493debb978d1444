package realm

import (
	"context"
	"errors"
	"hash/maphash"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

const (
	// pollInterval is how soon a change made by another process is seen.
	pollInterval = 250 * time.Millisecond
	// A server that has fallen silent is given up quickly, and so is a new connection
	// to it, since the address may be about to move. Once calls get 503 there is no hurry.
	pollTimeout, redialTimeout, lostTimeout = time.Second, 1500 * time.Millisecond, 5 * time.Second
)

// The reasons why nothing cached can be trusted.
var (
	ErrFeedLost = errors.New("the change feed has not been read within database_grace")
	ErrReadOnly = errors.New("the database is read-only, so changes may be going to another server")
)

// Feed follows the changes to all realms, so that a process can tell whether
// what it has cached of a credential still holds.
type Feed struct {
	db    *store.DB // a connection of its own
	grace time.Duration
	log   *slog.Logger

	polling  sync.Mutex
	position int64
	server   string
	failing  bool
	readAt   atomic.Pointer[time.Time]
	readOnly atomic.Bool

	// generation counts the polls that found changes. Each subject, and
	// everything, holds the generation in which it last changed. Subjects whose
	// hashes are alike share a place, which costs only a needless read.
	generation atomic.Int64
	everything atomic.Int64
	subjects   [1 << 17]atomic.Int64
	seed       maphash.Seed
}

// Follow starts at the feed's present end. From then on, a change that is made through
// this store holds for the process's very next call. The caller must close the feed.
func (s *Store) Follow(ctx context.Context, grace time.Duration, log *slog.Logger) (*Feed, error) {
	db, err := s.db.Aside(ctx)
	if err != nil {
		return nil, err
	}
	s.db.RequirePrimary()
	f := &Feed{db: db, grace: grace, log: log, seed: maphash.MakeSeed(), position: math.MaxInt64}
	f.readAt.Store(new(time.Now()))
	if err := f.read(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.feed.Store(f)
	return f, nil
}

// Close releases the feed's connection.
func (f *Feed) Close() error { return f.db.Close() }

// Run polls until ctx ends.
func (f *Feed) Run(ctx context.Context) {
	ticks := time.Tick(pollInterval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			f.Poll(ctx)
		}
	}
}

// Poll reads the feed now. The next poll makes up for a failure.
func (f *Feed) Poll(ctx context.Context) {
	asked := time.Now()
	f.polling.Lock()
	defer f.polling.Unlock()
	if f.readAt.Load().After(asked) || ctx.Err() != nil {
		return
	}
	timeout := pollTimeout
	if f.failing && f.Age(asked) > f.grace {
		timeout = lostTimeout
	} else if f.failing {
		timeout = redialTimeout
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	err := f.read(ctx)
	if err != nil {
		f.db.Redial()
	}
	if err != nil && !f.failing {
		f.log.Error("cannot read the change feed; calls get 503 until it is back, after database_grace at the latest", "error", err)
	} else if err == nil && f.failing {
		f.log.Info("the change feed is back")
	}
	f.failing = err != nil
}

// feedRow is the feed's end and its server, beside one new change if there is any.
type feedRow struct {
	FeedEnd  int64
	Server   string
	ReadOnly bool
	Change   changeRow `gorm:"embedded"`
}

// read asks in one statement, so that all of the answer is one server's.
func (f *Feed) read(ctx context.Context) error {
	started := time.Now()
	query := "SELECT feed.position AS feed_end, " + f.db.ServerColumns("feed") +
		", subject, changes.position, narrow_after, narrow_until FROM feed LEFT JOIN changes ON changes.position > ?"
	var rows []feedRow
	if err := f.db.WithContext(ctx).Raw(query, f.position).Scan(&rows).Error; err != nil {
		return err
	}
	if len(rows) == 0 {
		return errors.New("the table feed is empty")
	}
	head := rows[0]
	if head.ReadOnly {
		f.readOnly.Store(true)
		return ErrReadOnly
	}
	switch {
	case head.Server != f.server || head.FeedEnd < f.position || f.Check(started) != nil:
		// Its past may not be the one that this process has seen.
		if f.server != "" && head.Server != f.server {
			f.log.Warn("the database has restarted, failed over or been restored; every credential is read afresh")
			f.db.Abandon()
		}
		f.db.Redial()
		f.everything.Store(f.generation.Add(1))
	case head.FeedEnd > f.position:
		generation := f.generation.Add(1)
		for _, row := range rows {
			if !row.Change.narrowSince(f.position) {
				f.subject(row.Change.Subject).Store(generation)
			}
		}
	}
	f.position, f.server = head.FeedEnd, head.Server
	f.readAt.Store(&started)
	f.readOnly.Store(false)
	return nil
}

// Age is how long ago the feed was last read from a server that takes writes.
func (f *Feed) Age(now time.Time) time.Duration { return now.Sub(*f.readAt.Load()) }

// Check returns why nothing cached can be trusted, or nil.
func (f *Feed) Check(now time.Time) error {
	switch {
	case f.readOnly.Load():
		return ErrReadOnly
	case f.Age(now) > f.grace:
		return ErrFeedLost
	}
	return nil
}

func (f *Feed) subject(name string) *atomic.Int64 {
	return &f.subjects[maphash.String(f.seed, name)%uint64(len(f.subjects))]
}

// Stamp tells whether something read from a realm is still current.
type Stamp struct {
	generation                                int64
	everything, environment, team, credential *atomic.Int64
}

// Read runs read, which returns the ids of the team and the credential that it
// read. The stamp is taken first, so a change that lands during the read outdates it.
func (f *Feed) Read(environment string, read func() (teamID, credentialID string)) Stamp {
	generation := f.generation.Load()
	team, credential := read()
	return Stamp{generation, &f.everything, f.subject(environment), f.subject(team), f.subject(credential)}
}

// Current reports whether no change to the credential has been seen since the read.
func (s Stamp) Current() bool {
	return max(s.everything.Load(), s.environment.Load(), s.team.Load(), s.credential.Load()) <= s.generation
}
