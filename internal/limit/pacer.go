package limit

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"github.com/gatehouse-mcp/gatehouse/internal/pause"
)

const (
	// pacedBurst is how much heavy work a team may do at full speed.
	pacedBurst = time.Second
	// maxRest is the longest that one job is put off.
	maxRest = 2 * time.Second
	// callingFor is how long after its last request a team counts as calling.
	callingFor = 250 * time.Millisecond
)

// Pacer spaces out a team's heavy work while other teams are calling. Even on a
// core of its own, such work delays them, through the garbage collector and the kernel.
type Pacer struct {
	rate    rate.Limit // in microseconds of work a second
	buckets *otter.Cache[string, *rate.Limiter]

	mu sync.Mutex
	// last is the team that called last, and before the one that called last among the others.
	last, before lastCall
}

type lastCall struct {
	team string
	at   time.Time
}

// NewPacer gives each team this percentage of the process's cores.
func NewPacer(percent int) *Pacer {
	return &Pacer{
		rate:    rate.Limit(percent * runtime.GOMAXPROCS(0) * 10_000),
		buckets: otter.Must(&otter.Options[string, *rate.Limiter]{MaximumSize: 10_000}),
	}
}

// Saw notes that a team has made a request.
func (p *Pacer) Saw(team string, now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if team != p.last.team {
		p.before = p.last
	}
	p.last = lastCall{team, now}
}

// othersCalling returns how much longer some other team counts as calling.
func (p *Pacer) othersCalling(team string) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	other := p.last
	if other.team == team {
		other = p.before
	}
	return time.Until(other.at.Add(callingFor))
}

// bucket returns the team's allowance.
func (p *Pacer) bucket(team string) *rate.Limiter {
	bucket, _ := p.buckets.ComputeIfAbsent(team, func() (*rate.Limiter, bool) {
		return rate.NewLimiter(p.rate, int(pacedBurst.Microseconds())), false
	})
	return bucket
}

// rest waits until the team has made up for the work that it has done, or the others have stopped calling.
func (p *Pacer) rest(ctx context.Context, team string) {
	if p == nil {
		return
	}
	owed := time.Duration(-p.bucket(team).Tokens() / float64(p.rate) * float64(time.Second))
	end := time.Now().Add(min(owed, maxRest))
	for {
		wait := min(time.Until(end), p.othersCalling(team))
		if wait <= 0 || !pause.For(wait, ctx.Done()) {
			return
		}
	}
}

// charge counts work, also while nobody else calls: else each team that came back
// would meet a flood's full burst. A team never owes more than one rest makes up for.
func (p *Pacer) charge(team string, work time.Duration) {
	if p == nil {
		return
	}
	bucket := p.bucket(team)
	credit := bucket.Tokens() + float64(p.rate)*maxRest.Seconds()
	bucket.ReserveN(time.Now(), max(min(int(work.Microseconds()), int(credit), bucket.Burst()), 0))
}
