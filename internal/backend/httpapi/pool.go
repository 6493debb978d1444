package httpapi

import (
	"context"
	"crypto/tls"
	"log/slog"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxTried is how many idle connections are considered for one request.
	maxTried = 32
	// distrust is how long a backend that sent a stray reply gets a new connection for each request.
	distrust = 10 * time.Minute
	// usualRest is how long a team's own connection lies idle between requests, so
	// that a stray reply can arrive and be seen.
	usualRest      = 10 * time.Millisecond
	retireInterval = 500 * time.Millisecond
	// anyTeam owns the connections whose replies name their requests.
	anyTeam = ""
)

// pool keeps one backend's idle connections. One whose replies echo the requests'
// ids serves any team. Any other serves only the team that it was dialled for,
// since a reply on it cannot be proved to be the right one.
type pool struct {
	address  string
	settings *tls.Config // nil without TLS
	most     int
	rest     time.Duration
	log      *slog.Logger

	mu    sync.Mutex
	idle  map[string][]*conn // by owner; the last one used is last
	count int
	// retiring says that [pool.retireOld] is due to run.
	retiring bool
	// trustFrom is when connections are kept again, in Unix seconds.
	trustFrom atomic.Int64
}

// take returns a connection that is in step, for a team's request whose id has this hash.
func (p *pool) take(ctx context.Context, team string, id uint64, deadline time.Time) (*conn, error) {
	for {
		c, repeated := p.pop(team, id)
		if c == nil {
			return p.dial(ctx, team, repeated, deadline)
		}
		clean, stray := c.inspect()
		if clean {
			return c, nil
		}
		_ = c.Close()
		if stray {
			p.trustFrom.Store(time.Now().Add(distrust).Unix())
			p.closeIdle()
			p.log.Warn("the backend sent a reply to no request; each request gets a new connection for a while", "for", distrust.String())
		}
	}
}

// dial makes a connection that is the team's until its first reply echoes an id.
// One for a repeated id stays the team's, so that the next repeat can use it.
func (p *pool) dial(ctx context.Context, team string, repeated bool, deadline time.Time) (*conn, error) {
	c, err := dial(ctx, p.address, p.settings, deadline)
	if err != nil {
		return nil, err
	}
	c.owner, c.pinned = team, repeated
	return c, nil
}

// pop returns the last used of the connections that may carry the request, or nil.
// Repeated says that some could not, because they have carried its id before.
func (p *pool) pop(team string, id uint64) (_ *conn, repeated bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if own := p.idle[team]; team != anyTeam && len(own) > 0 {
		now := time.Now()
		rested := sort.Search(len(own), func(i int) bool { return now.Sub(own[i].idleSince) < p.rest })
		if rested > 0 {
			return p.remove(team, rested-1), false
		}
	}
	shared := p.idle[anyTeam]
	for i := len(shared) - 1; i >= max(len(shared)-maxTried, 0); i-- {
		if !slices.Contains(shared[i].sent, id) {
			return p.remove(anyTeam, i), false
		}
	}
	return nil, len(shared) > 0
}

func (p *pool) remove(owner string, i int) *conn {
	c := p.idle[owner][i]
	p.idle[owner] = slices.Delete(p.idle[owner], i, i+1)
	p.count--
	return c
}

func (p *pool) trusts(now time.Time) bool { return now.Unix() >= p.trustFrom.Load() }

// keep takes back a connection whose reply has been read to its end.
func (p *pool) keep(c *conn, echoed bool) {
	if echoed && len(c.sent) == 1 && !c.pinned {
		c.owner = anyTeam
	}
	now := time.Now()
	worn := now.Sub(c.born) >= connectionLife || len(c.sent) >= maxRequests
	if worn || !p.trusts(now) || c.owner == anyTeam && !echoed {
		_ = c.Close()
	} else if surplus := p.push(c); surplus != nil {
		surplus.abort()
	}
}

// push adds an idle connection, and returns the one that has to make room, if any.
func (p *pool) push(c *conn) (surplus *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.count >= p.most {
		for owner, own := range p.idle { // in random order
			if len(own) > 0 {
				surplus = p.remove(owner, 0)
				break
			}
			delete(p.idle, owner)
		}
	}
	c.idleSince = time.Now()
	p.idle[c.owner] = append(p.idle[c.owner], c)
	p.count++
	if !p.retiring {
		p.retiring = true
		time.AfterFunc(retireInterval, p.retireOld)
	}
	return surplus
}

// retireOld closes the idle connections that are past their life, and comes back while any are left.
func (p *pool) retireOld() {
	p.closeBornBefore(time.Now().Add(-connectionLife))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retiring = p.count > 0
	if p.retiring {
		time.AfterFunc(retireInterval, p.retireOld)
	}
}

func (p *pool) closeIdle() { p.closeBornBefore(time.Now()) }

func (p *pool) closeBornBefore(moment time.Time) {
	var old []*conn
	p.mu.Lock()
	for owner, own := range p.idle {
		for i, c := range slices.Backward(own) {
			if !c.born.After(moment) {
				old = append(old, p.remove(owner, i))
			}
		}
		if len(p.idle[owner]) == 0 {
			delete(p.idle, owner)
		}
	}
	p.mu.Unlock()
	for _, c := range old {
		_ = c.Close()
	}
}
