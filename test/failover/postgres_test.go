//go:build integration

package failover

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func TestARevocationHoldsOnACopyThatWasOneChangeBehind(t *testing.T) {
	w := newWorld(t, nil)
	revoked, other := key(w.Gateway), key(w.Gateway)
	promoted := w.promote()
	lost := key(w.Gateway) // the change that the copy lacks
	time.Sleep(600 * time.Millisecond)
	w.relay.Cut()
	operator, _ := w.operator(promoted.Host())
	require.NoError(t, operator.Revoke(t.Context(), revoked.ID))
	w.relay.Move(promoted.Host())
	w.requireStops(revoked)
	w.requireStops(lost) // nobody could revoke a key that the database does not have
	w.requireWrites(other)
}

func TestTheGatewayLeavesAnOldPrimaryThatStaysUp(t *testing.T) {
	w := newWorld(t, nil)
	revoked, other := key(w.Gateway), key(w.Gateway)
	w.requireWrites(other)
	promoted := w.promote()
	_, old := w.operator(w.primary.Host())
	require.NoError(t, old.Exec("ALTER SYSTEM SET default_transaction_read_only = on").Error)
	require.NoError(t, old.Exec("SELECT pg_reload_conf()").Error)
	operator, _ := w.operator(promoted.Host())
	require.NoError(t, operator.Revoke(t.Context(), revoked.ID))

	gatewaytest.Within(t, "a 503 before the address moves", func() bool {
		return revoked.Call("list_notes", "{}").Status == http.StatusServiceUnavailable
	})
	gatewaytest.Until(t, 10*time.Second, "the alert's metric to rise", func() bool {
		age, _ := strconv.ParseFloat(w.Metric("gatehouse_change_feed_age_seconds"), 64)
		return age > 1
	})
	w.relay.Move(promoted.Host())
	w.requireStops(revoked)
	w.requireWrites(other)
}

// overSocket relays to the server's Unix socket, as a pooler on the same host does.
func overSocket(t *testing.T, path string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("unix", path); err == nil {
				go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
				go func() { _, _ = io.Copy(client, server); _ = client.Close() }()
			}
		}
	}()
	return listener.Addr().String()
}

func teams(count, members int) (specs []realm.TeamSpec) {
	for i := range count {
		spec := realm.TeamSpec{Slug: fmt.Sprint("team", i)}
		for j := range members {
			spec.Members = append(spec.Members, realm.MemberSettings{Email: fmt.Sprintf("%0150d@example.com", j), Role: policy.Owner})
		}
		specs = append(specs, spec)
	}
	return specs
}

func TestAStoppedApplyDoesNotHoldUpRevocations(t *testing.T) {
	for _, where := range []string{"between statements", "while it is sent rows", "while it is sent rows over a Unix socket"} {
		t.Run(where, func(t *testing.T) {
			w := newWorld(t, nil)
			client := key(w.Gateway)
			stopped, resume := make(chan struct{}), make(chan struct{})
			stop := sync.OnceFunc(func() {
				close(stopped)
				<-resume
			})
			options, link := realm.ApplyOptions{Progress: func(int, int) { stop() }}, testbed.NewRelay(t, w.primary.Host())
			operator, db := w.operator(w.primary.Host())
			if strings.HasSuffix(where, "over a Unix socket") {
				var folder string
				require.NoError(t, db.Raw("SHOW unix_socket_directories").Scan(&folder).Error)
				link.Move(overSocket(t, folder+"/.s.PGSQL."+testbed.Port(w.primary.Host())))
			}
			if strings.HasPrefix(where, "while it is sent rows") { // more than the sockets hold
				_, err := operator.Apply(t.Context(), teams(80, 1000), realm.ApplyOptions{})
				require.NoError(t, err)
				link.Tap(func() func(bool, []byte) bool {
					return func(toServer bool, data []byte) bool {
						if !toServer && bytes.Contains(data, []byte("@example.com")) {
							stop()
						}
						return true
					}
				})
			}
			applier, _ := w.operator(link.Address)
			applied := make(chan error)
			go func() {
				_, err := applier.Apply(t.Context(), teams(81, 1), options)
				applied <- err
			}()
			<-stopped
			ctx, cancel := context.WithTimeout(t.Context(), 15*time.Second)
			defer cancel()
			err := operator.Revoke(ctx, client.ID)
			close(resume)
			assert.Error(t, <-applied, "its transaction was rolled back")
			require.NoError(t, err)
			w.requireStops(client)
		})
	}
}

func TestReplicasWorkBehindPgBouncer(t *testing.T) {
	t.Parallel()
	w := &world{t: t, primary: newPostgres(t)}
	pooled := database(w.primary.PgBouncer(t))
	var migrating sync.WaitGroup
	for range 5 { // more than the pooler has connections
		migrating.Go(func() {
			if db, err := store.Open(t.Context(), pooled, 0, store.Gateway); assert.NoError(t, err) {
				assert.NoError(t, db.Close())
			}
		})
	}
	migrating.Wait()
	first, second := w.replica(pooled, ""), w.replica(pooled, "")
	client := key(first)
	elsewhere := client
	elsewhere.HTTP = second.HTTP
	var calls sync.WaitGroup
	for i := range 40 {
		calls.Go(func() {
			[]gatewaytest.Client{client, elsewhere}[i%2].Must("create_note", gatewaytest.Object{
				"text": "a", "idempotency_key": fmt.Sprint(i / 2),
			})
		})
	}
	calls.Wait()
	assert.EqualValues(t, 20, w.writes.Load())
	require.NoError(t, first.Realm("local").Revoke(t.Context(), client.ID))
	w.requireStops(elsewhere)
}
