package limit

import (
	"cmp"
	"net/netip"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"
)

// maxAddresses bounds what strangers can make one [Addresses] remember.
const maxAddresses = 50_000

// Addresses limits requests by client address. It guards the work of
// authentication, so it stays inside the process and never waits for Redis.
type Addresses struct {
	rate     Rate
	burst    int
	epoch    time.Time
	counters *otter.Cache[netip.Addr, *addressCounter]
}

// addressCounter is a bucket for a per-second rate, else a window.
type addressCounter struct {
	bucket *rate.Limiter
	mu     sync.Mutex
	window window
}

// NewAddresses enforces the rate on each address. A per-second rate allows
// bursts of burst requests; 0 means one second's worth.
func NewAddresses(rate Rate, burst int) *Addresses {
	return &Addresses{
		rate: rate, burst: cmp.Or(burst, rate.Count), epoch: time.Now(),
		counters: otter.Must(&otter.Options[netip.Addr, *addressCounter]{MaximumSize: maxAddresses}),
	}
}

// Client returns what an address counts as. An IPv6 client is its whole /64, which it may roam.
func Client(address netip.Addr) netip.Addr {
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address
}

// Take counts one request.
func (a *Addresses) Take(address netip.Addr, now time.Time) Verdict {
	if !a.rate.Enforced() {
		return Verdict{}
	}
	address = Client(address)
	counter, found := a.counters.GetIfPresent(address)
	if !found {
		counter, _ = a.counters.SetIfAbsent(address, &addressCounter{bucket: rate.NewLimiter(rate.Limit(a.rate.Count), a.burst)})
	}
	if wait := a.wait(counter, now); wait > 0 {
		return Verdict{Refused: Quota{Name: "address", Rate: a.rate}, RetryAfter: wait}
	}
	return Verdict{}
}

func (a *Addresses) wait(counter *addressCounter, now time.Time) time.Duration {
	if a.rate.Per == time.Second {
		if counter.bucket.AllowN(now, 1) {
			return 0
		}
		return time.Second
	}
	counter.mu.Lock()
	defer counter.mu.Unlock()
	stay := counter.window.slide(now.Sub(a.epoch), a.rate.Per)
	if counter.window.total >= a.rate.Count {
		return stay
	}
	counter.window.add(now.Sub(a.epoch), a.rate.Per)
	return 0
}
