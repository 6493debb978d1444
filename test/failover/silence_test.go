//go:build integration

package failover

import (
	"bytes"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

// silence is a tap whose connections, old and new, fall silent while it is on, and stay so.
type silence struct {
	t     *testing.T
	on    atomic.Bool
	spell atomic.Int64
}

func (s *silence) begin() {
	s.on.Store(true)
	s.spell.Add(1)
}

func (s *silence) tap() func(bool, []byte) bool {
	own, dead := s.spell.Load(), s.on.Load()
	return func(bool, []byte) bool {
		if dead || own != s.spell.Load() {
			<-s.t.Context().Done()
		}
		return true
	}
}

func TestTheGatewayLeavesAnOldPrimaryThatFallsSilent(t *testing.T) {
	// After the longer pause, the feed has timed out and is dialling the silent server.
	for _, pause := range []time.Duration{0, 1600 * time.Millisecond} {
		t.Run(pause.String(), func(t *testing.T) {
			quiet := &silence{t: t}
			w := newWorld(t, quiet.tap)
			revoked, other := key(w.Gateway), key(w.Gateway)
			promoted := w.promote()
			operator, _ := w.operator(promoted.Host())
			require.NoError(t, operator.Revoke(t.Context(), revoked.ID))
			quiet.begin()
			time.Sleep(pause)
			w.relay.Move(promoted.Host())
			quiet.on.Store(false)
			w.requireStops(revoked)
			w.requireWrites(other)
		})
	}
}

func TestTheFirstOfTwoHostsStaysSilent(t *testing.T) {
	quiet := &silence{t: t}
	w := &world{t: t, primary: newPostgres(t)}
	dead := testbed.NewRelay(t, w.primary.Host())
	dead.Tap(quiet.tap)
	w.Gateway = w.replica(database(dead.Address+","+w.primary.Host()), "")
	first, second, other := key(w.Gateway), key(w.Gateway), key(w.Gateway)
	operator, _ := w.operator(w.primary.Host())
	quiet.begin()
	for _, revoked := range []gatewaytest.Client{first, second} {
		w.DB.Redial() // as when connections reach their age
		require.NoError(t, operator.Revoke(t.Context(), revoked.ID))
		w.requireStops(revoked)
		w.requireWrites(other)
	}
}

func TestAChangeOnTheSilentPrimaryDoesNotHoldUpRevocations(t *testing.T) {
	quiet := &silence{t: t}
	w := newWorld(t, quiet.tap)
	first := key(w.Gateway)
	owner := w.SignIn("local", "notes", "acme", policy.Owner)
	promoted := w.promote()
	var trigger sync.Once
	moved := make(chan struct{})
	w.relay.Tap(func() func(bool, []byte) bool { // the primary falls silent in the middle of a change
		passes := quiet.tap()
		return func(toServer bool, data []byte) bool {
			if bytes.Contains(data, []byte("UPDATE feed")) {
				trigger.Do(func() {
					quiet.spell.Add(1)
					w.relay.Move(promoted.Host())
					close(moved)
				})
			}
			return passes(toServer, data)
		}
	})
	w.DB.Redial()
	time.Sleep(time.Second)
	var stuck sync.WaitGroup
	defer stuck.Wait()
	stuck.Go(func() { owner.Submit("/console/acme/notes/keys", "action", "revoke", "id", first.ID) })
	<-moved
	start := time.Now()
	time.Sleep(3 * time.Second)
	other := w.SignIn("local", "notes", "other", policy.Owner)
	assert.NotEmpty(t, other.Token)
	assert.Less(t, time.Since(start), 15*time.Second, "until this replica can make a change again, here another team's sign-in")
}
