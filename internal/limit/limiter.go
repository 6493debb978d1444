package limit

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

// Quota is one limit on one subject.
type Quota struct {
	Name string // what a refusal calls it
	Key  string // the subject
	// Team is whose it is. The quotas of one request must all be one team's.
	Team string
	Rate Rate
}

// Verdict is the answer to one request.
type Verdict struct {
	// Refused is the quota that is used up, or the zero Quota.
	Refused    Quota
	RetryAfter time.Duration
	// First is the first quota asked for. Remaining is what is left of it, and
	// Reset is when more comes back.
	First     Quota
	Remaining int
	Reset     time.Duration
}

// Allowed reports whether the request may go on.
func (v Verdict) Allowed() bool { return !v.Refused.Rate.Enforced() }

// Err returns the error that names the used-up limit, or nil.
func (v Verdict) Err() error {
	if v.Allowed() {
		return nil
	}
	name, rate := v.Refused.Name, v.Refused.Rate
	seconds := int(math.Ceil(v.RetryAfter.Seconds()))
	return fault.Limited(name, v.RetryAfter, "The %s limit of %s is used up. Try again in %d s.", name, rate, seconds).
		With("limit", rate.Count).With("window_seconds", int(rate.Per.Seconds()))
}

// Limiter enforces quotas with sliding windows.
type Limiter struct {
	redis *Redis
	epoch time.Time

	mu      sync.Mutex
	windows map[string]*window
	swept   time.Duration
}

// New returns a limiter. With redis, all replicas share each quota; while redis
// is nil or down, each enforces the whole quota by itself.
func New(redis *Redis) *Limiter {
	return &Limiter{redis: redis, epoch: time.Now(), windows: map[string]*window{}}
}

// Take counts one request against every quota, or against none if one is used
// up. Every quota must be [Rate.Enforced].
func (l *Limiter) Take(ctx context.Context, quotas []Quota) Verdict {
	if len(quotas) == 0 {
		return Verdict{}
	}
	verdict, decided := l.redis.take(ctx, quotas)
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Since(l.epoch)
	l.sweep(now)
	windows := make([]*window, 0, 3)
	for _, quota := range quotas {
		windows = append(windows, l.window(quota.Key))
	}
	local := decide(now, quotas, windows)
	if !decided {
		verdict = local
	}
	// Counting here even when Redis decided keeps an outage from starting afresh.
	for i := 0; i < len(quotas) && verdict.Allowed(); i++ {
		windows[i].add(now, quotas[i].Rate.Per)
	}
	return verdict
}

func decide(now time.Duration, quotas []Quota, windows []*window) Verdict {
	verdict := Verdict{First: quotas[0]}
	for i, quota := range quotas {
		window := windows[i]
		stay := window.slide(now, quota.Rate.Per)
		if i == 0 {
			verdict.Remaining, verdict.Reset = max(quota.Rate.Count-window.total, 0), stay
		}
		if window.total >= quota.Rate.Count {
			verdict.Refused, verdict.RetryAfter = quota, stay
			return verdict
		}
	}
	verdict.Remaining--
	return verdict
}

func (l *Limiter) window(key string) *window {
	found := l.windows[key]
	if found == nil {
		found = &window{}
		l.windows[key] = found
	}
	return found
}

// sweep drops windows that have been idle for the longest period. None is
// dropped sooner, since that would hand its subject a fresh allowance.
func (l *Limiter) sweep(now time.Duration) {
	if now-l.swept < time.Minute {
		return
	}
	l.swept = now
	for key, window := range l.windows {
		window.slide(now, time.Hour)
		if window.total == 0 {
			delete(l.windows, key)
		}
	}
}
