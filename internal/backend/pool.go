package backend

import (
	"context"
	"crypto/tls"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxTried is how many idle connections are considered for one request.
	maxTried = 32
	// distrust is how long a backend that sent a stray reply gets a new connection for each request.
	distrust = 10 * time.Minute
)

// pool keeps one backend's idle connections.
type pool struct {
	address  string
	settings *tls.Config // nil without TLS
	most     int
	log      *slog.Logger

	mu   sync.Mutex
	idle []*conn // the last one used is last
	// trustFrom is when connections are kept again, in Unix seconds.
	trustFrom atomic.Int64
}

// take returns a connection that is in step, for a request whose id has this hash.
func (p *pool) take(ctx context.Context, id uint64, deadline time.Time) (*conn, error) {
	for c := p.pop(id); c != nil; c = p.pop(id) {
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
	c, err := dial(ctx, p.address, p.settings, deadline)
	if err == nil {
		time.AfterFunc(connectionLife, p.retireOld)
	}
	return c, err
}

func (p *pool) pop(id uint64) *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := len(p.idle) - 1; i >= max(len(p.idle)-maxTried, 0); i-- {
		if c := p.idle[i]; !c.confuses(id) {
			p.idle = slices.Delete(p.idle, i, i+1)
			return c
		}
	}
	return nil
}

func (p *pool) trusts(now time.Time) bool { return now.Unix() >= p.trustFrom.Load() }

// keep takes back a connection whose reply has been read to its end.
func (p *pool) keep(c *conn) {
	p.mu.Lock()
	now := time.Now()
	if p.trusts(now) && now.Sub(c.born) < connectionLife && len(c.sent) < maxRequests {
		p.idle, c = append(p.idle, c), nil
		if len(p.idle) > p.most {
			c, p.idle = p.idle[0], p.idle[1:]
		}
	}
	p.mu.Unlock()
	if c != nil {
		_ = c.Close()
	}
}

func (p *pool) retireOld() { p.closeBornBefore(time.Now().Add(-connectionLife)) }
func (p *pool) closeIdle() { p.closeBornBefore(time.Now()) }

func (p *pool) closeBornBefore(moment time.Time) {
	var old []*conn
	p.mu.Lock()
	p.idle = slices.DeleteFunc(p.idle, func(c *conn) bool {
		if !c.born.After(moment) {
			old = append(old, c)
		}
		return !c.born.After(moment)
	})
	p.mu.Unlock()
	for _, c := range old {
		_ = c.Close()
	}
}
