package realm

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

// pollInterval is how soon a change made by another process is seen.
const pollInterval = 250 * time.Millisecond

// ErrFeedLost means that the feed has not been read for longer than its grace,
// so nothing cached can be trusted.
var ErrFeedLost = errors.New("the change feed has not been read within database_grace")

// Feed follows the changes to all realms, so that a process can tell whether
// what it has cached of a team still holds.
type Feed struct {
	store *Store
	grace time.Duration

	polling  sync.Mutex
	position int64
	readAt   atomic.Pointer[time.Time]

	// generation counts the polls that found changes. Each subject, and
	// everything, holds the generation in which it last changed.
	generation atomic.Int64
	everything atomic.Int64
	subjects   sync.Map // of *atomic.Int64
}

// Follow starts at the feed's present end.
func (s *Store) Follow(ctx context.Context, grace time.Duration) (*Feed, error) {
	f := &Feed{store: s, grace: grace}
	f.readAt.Store(new(time.Now()))
	return f, s.db.WithContext(ctx).Table("feed").Select("position").Scan(&f.position).Error
}

// Run polls until ctx ends.
func (f *Feed) Run(ctx context.Context, log *slog.Logger) {
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
		}
		err := f.Poll(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			log.Error("cannot read the change feed; calls get 503 once database_grace has passed", "error", err)
		} else if err == nil && failing {
			log.Info("the change feed is back")
		}
		failing = err != nil
	}
}

// Poll reads the feed now. A process calls it after a change of its own, which
// then holds for its very next call.
func (f *Feed) Poll(ctx context.Context) error {
	f.polling.Lock()
	defer f.polling.Unlock()
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	db, started := f.store.db.WithContext(ctx), time.Now()
	var end int64
	if err := db.Table("feed").Select("position").Scan(&end).Error; err != nil {
		return err
	}
	if end < f.position || f.Check(started) != nil { // it was, or may have been, restored from a backup
		f.everything.Store(f.generation.Add(1))
	} else if end > f.position {
		var subjects []string
		if err := db.Model(&changeRow{}).Where("position > ?", f.position).Pluck("subject", &subjects).Error; err != nil {
			return err
		}
		generation := f.generation.Add(1)
		for _, subject := range subjects {
			f.subject(subject).Store(generation)
		}
	}
	f.position = end
	f.readAt.Store(&started)
	return nil
}

// Age is how long ago the feed was last read.
func (f *Feed) Age(now time.Time) time.Duration { return now.Sub(*f.readAt.Load()) }

// Check returns [ErrFeedLost] once the feed has gone unread for too long.
func (f *Feed) Check(now time.Time) error {
	if f.Age(now) > f.grace {
		return ErrFeedLost
	}
	return nil
}

func (f *Feed) subject(name string) *atomic.Int64 {
	changed, _ := f.subjects.LoadOrStore(name, new(atomic.Int64))
	return changed.(*atomic.Int64)
}

// Stamp tells whether something read from a realm is still current.
type Stamp struct {
	generation                    int64
	everything, environment, team *atomic.Int64
}

// Read runs read, which returns the id of the team that it read from. The
// stamp is taken first, so a change that lands during the read outdates it.
func (f *Feed) Read(environment string, read func() (teamID string)) Stamp {
	generation := f.generation.Load()
	return Stamp{generation, &f.everything, f.subject(environment), f.subject(read())}
}

// Current reports whether no change to the team has been seen since the read.
func (s Stamp) Current() bool {
	return max(s.everything.Load(), s.environment.Load(), s.team.Load()) <= s.generation
}
