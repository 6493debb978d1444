//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

var tokenClaims = regexp.MustCompile(`Bearer [\w-]+\.([\w-]+)\.`)

// soakKey is a key that may be revoked while it is in use.
type soakKey struct {
	*realm.Issued
	revoking atomic.Bool
}

// soakRun is mixed load whose every reply is checked against its request.
type soakRun struct {
	*gatehouse
	keys [100]atomic.Pointer[soakKey]
	// outage is odd while the backend restarts.
	outage                   atomic.Int64
	right, refused, failures atomic.Int64
}

// endure runs mixed load through reloads, revocations and backend restarts.
func endure(r *rig) {
	s := &soakRun{gatehouse: r.gatehouse("")}
	s.gatehouse.keys(len(s.keys))
	for i := range s.keys {
		s.keys[i].Store(&soakKey{Issued: s.key(fmt.Sprint("team", i))})
	}
	s.start()
	defer s.Stop()
	ctx, stop := context.WithCancel(r.ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	for range connections {
		group.Go(func() error { return s.work(ctx) })
	}
	fmt.Print("\nEndurance\n\n| After | Right | 401, revoked | Backend down | RSS MB | Goroutines |\n|--:|--:|--:|--:|--:|--:|\n")
	for start, tick, reports := time.Now(), 1, 0; reports < 10 && ctx.Err() == nil; tick++ {
		time.Sleep(500 * time.Millisecond)
		s.disturb(tick)
		if time.Since(start) >= *soak*time.Duration(reports+1)/10 {
			reports++
			fmt.Printf("| %s | %d | %d | %d | %.0f | %.0f |\n", time.Since(start).Round(time.Second),
				s.right.Load(), s.refused.Load(), s.failures.Load(), s.memory("VmRSS"), s.metric("go_goroutines"))
		}
	}
	stop()
	check(group.Wait())
	fmt.Printf("\nNo wrong or crossed reply, through %.0f reloads and %d backend restarts.\n",
		s.metric(`gatehouse_config_reloads_total\{outcome="ok"\}`), s.outage.Load()/2)
}

func (s *soakRun) disturb(tick int) {
	i := rand.N(len(s.keys))
	old := s.keys[i].Load()
	old.revoking.Store(true)
	check(s.realm.Revoke(s.rig.ctx, old.ID))
	time.Sleep(300 * time.Millisecond)
	s.keys[i].Store(&soakKey{Issued: s.key(old.Team)})
	if tick%10 == 0 {
		check(s.Signal(syscall.SIGHUP))
	}
	if tick%25 == 0 {
		s.outage.Add(1)
		check(s.rig.backend.server.Shutdown())
		s.rig.backend.start()
		time.Sleep(100 * time.Millisecond)
		s.outage.Add(1)
	}
}

func (s *soakRun) work(ctx context.Context) error {
	conn, err := dial(s.address)
	for ; err == nil && ctx.Err() == nil; time.Sleep(time.Millisecond) {
		key, outage := s.keys[rand.N(len(s.keys))].Load(), s.outage.Load()
		kind := []string{"small", "small", "small", "write", "large", "list"}[rand.N(6)]
		c := call{kind, key.Secret, fmt.Sprintf("echo%x", rand.Uint64()), rand.N(1000), 2 << 10}
		protocol := []string{legacy, modern, plain}[rand.N(3)]
		if c.kind == "large" || c.kind == "list" {
			c.id, protocol = "1", legacy
		}
		var status int
		var body []byte
		switch status, body, err = conn.do(c.wire(protocol)); {
		case err != nil:
		case status == http.StatusUnauthorized && key.revoking.Load():
			s.refused.Add(1)
		case bytes.Contains(body, []byte("backend_unavailable")) && (outage%2 == 1 || s.outage.Load() != outage):
			s.failures.Add(1)
		case c.id == "1":
			err = verify(c.kind, protocol, status, body)
			s.right.Add(1)
		default:
			var claims []byte
			if match := tokenClaims.FindSubmatch(body); match != nil {
				claims, _ = base64.RawURLEncoding.AppendDecode(nil, match[1])
			}
			err = expect(bytes.Contains(body, []byte(c.id)) && bytes.Contains(claims, []byte(key.ID)),
				"a wrong or crossed reply: %d %.500s", status, body)
			s.right.Add(1)
		}
	}
	return err
}
