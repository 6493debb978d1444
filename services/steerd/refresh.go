package steerd

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Terms are made in Go, so no migration can remake them. An entry past the team's
// count "refreshed" was written with fewer terms: it is found by its words as they
// are spelled, and ranks as a mere mention, until it is indexed again here.

const (
	refreshBatch = 100
	// refreshWait is how long a start waits, so that all but a large database is
	// searchable in full from the first request.
	refreshWait = 3 * time.Second
	// refreshEvery retries after a failure, and takes in what other versions add during a rollout.
	refreshEvery = time.Minute
)

// keepIndexFresh refreshes the index until ctx ends. It returns after the first
// round, or after refreshWait.
func keepIndexFresh(ctx context.Context, deps service.Deps) {
	round := func() {
		if err := refreshIndex(ctx, deps.DB); err != nil && ctx.Err() == nil {
			cmp.Or(deps.Log, slog.Default()).ErrorContext(ctx, "cannot refresh the search index", "error", err)
		}
	}
	first := make(chan struct{})
	go func() {
		round()
		close(first)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(refreshEvery):
				round()
			}
		}
	}()
	select {
	case <-first:
	case <-time.After(refreshWait):
	}
}

// refreshIndex gives each team a batch in turn, so that a small one need not wait for a large one.
func refreshIndex(ctx context.Context, db *store.DB) error {
	for {
		var teams []string
		err := db.WithContext(ctx).Table("teams").Where("refreshed < indexed").Pluck("team_id", &teams).Error
		if err != nil || len(teams) == 0 {
			return err
		}
		for _, team := range teams {
			start := time.Now()
			s := newSession(ctx, db, &sdk.Caller{Team: sdk.Team{ID: team}})
			if _, err := write(s, refreshNext); err != nil {
				return fmt.Errorf("team %s: %w", team, err)
			}
			time.Sleep(time.Since(start)) // so that callers' writes get their turn
		}
	}
}

// refreshNext indexes the team's next batch again, and returns its entries.
func refreshNext(s *session) (entries []entry, _ error) {
	last, err := s.lastSeq()
	if err != nil {
		return nil, err
	}
	var refreshed int64
	if err := s.from("teams").Select("refreshed").Scan(&refreshed).Error; err != nil {
		return nil, err
	}
	err = s.db.Table("search_entries").Select("seq, type, record_id").
		Where("seq > ? AND seq <= ?", floorOf(last)+refreshed, last).Order("seq").Limit(refreshBatch).Scan(&entries).Error
	if err != nil {
		return nil, err
	}
	err = eachType(entries, func(resource collection, ids []string) error { return resource.reindex(s, ids) })
	if err != nil {
		return nil, err
	}
	if len(entries) == refreshBatch {
		last = entries[refreshBatch-1].Seq
	}
	return entries, s.from("teams").Update("refreshed", last-floorOf(last)).Error
}

func (r *resource[T, F]) reindex(s *session, ids []string) error {
	rows, err := r.getAll(s, ids)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := r.index(s, row); err != nil {
			return err
		}
	}
	return nil
}
