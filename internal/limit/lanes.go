package limit

import (
	"context"
	"sync"
	"time"
)

// Lanes lets a few jobs run at once, and has teams take turns at them. Only a few
// of a team's jobs queue for a lane, so one with many delays itself and not the others.
type Lanes struct {
	lanes   chan struct{}
	perTeam int
	pacer   *Pacer // or nil

	mu    sync.Mutex
	lines map[string]*line
}

// line is one team's jobs. Those that hold a place run, or queue for a lane.
type line struct {
	places chan struct{}
	jobs   int
}

// NewLanes returns lanes for so many jobs in all, and for so many of one team.
func NewLanes(total, perTeam int) *Lanes {
	return &Lanes{lanes: make(chan struct{}, total), perTeam: perTeam, lines: map[string]*line{}}
}

// Paced has the lanes count their jobs as heavy work. It returns them.
func (l *Lanes) Paced(pacer *Pacer) *Lanes {
	l.pacer = pacer
	return l
}

// Jobs returns how many of a team's jobs run or wait.
func (l *Lanes) Jobs(team string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if own := l.lines[team]; own != nil {
		return own.jobs
	}
	return 0
}

// Enter waits for a lane. Call leave when the job is done.
func (l *Lanes) Enter(ctx context.Context, team string) (leave func(), _ error) {
	own := l.count(team, 1)
	if err := occupy(ctx, own.places); err != nil {
		l.count(team, -1)
		return nil, err
	}
	leaveLine := func() {
		<-own.places
		l.count(team, -1)
	}
	l.pacer.rest(ctx, team)
	if err := occupy(ctx, l.lanes); err != nil {
		leaveLine()
		return nil, err
	}
	start := time.Now()
	return func() {
		l.pacer.charge(team, time.Since(start))
		<-l.lanes
		leaveLine()
	}, nil
}

// Run does a job in its turn.
func (l *Lanes) Run(ctx context.Context, team string, job func() error) error {
	leave, err := l.Enter(ctx, team)
	if err != nil {
		return err
	}
	defer leave()
	return job()
}

// count changes the number of a team's jobs, and keeps its line while it has any.
func (l *Lanes) count(team string, change int) *line {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.lines[team]
	if own == nil {
		own = &line{places: make(chan struct{}, l.perTeam)}
		l.lines[team] = own
	}
	own.jobs += change
	if own.jobs == 0 {
		delete(l.lines, team)
	}
	return own
}

func occupy(ctx context.Context, places chan<- struct{}) error {
	select {
	case places <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
