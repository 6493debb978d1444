//go:build integration

package main

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
)

func TestReplicasShareKeysLimitsAndRecords(t *testing.T) {
	c := newCluster(t)
	c.run(1, "team", "set", "acme", "--product", "steerd", "--limit", "credential=600/m")
	client := c.key()
	both := []gatewaytest.Client{c.at(0, client), c.at(1, client)}
	var admitted atomic.Int64
	var callers sync.WaitGroup
	for worker := range 8 {
		callers.Go(func() {
			for range 150 {
				if both[worker%2].Call("get_contact", "{}").Code() != "rate_limited" {
					admitted.Add(1)
				}
			}
		})
	}
	callers.Wait()
	assert.InDelta(t, 600, admitted.Load(), 10)

	c.run(1, "key", "revoke", client.ID)
	gatewaytest.Within(t, "the revocation", func() bool {
		return both[0].Call("search", "{}").Status == http.StatusUnauthorized &&
			both[1].Call("search", "{}").Status == http.StatusUnauthorized
	})
	assert.Regexp(t, `ok +redis`, c.run(0, "check", "--live"))
	for _, r := range c.replicas {
		r.Stop()
	}
	assert.Regexp(t, `get_contact +1200 `, c.run(0, "usage"))
}

func TestARollingRestartAndARotationFailNoCall(t *testing.T) {
	c := newCluster(t)
	client := c.key()
	first := client.Must("create_contact", `{"name":"Before","idempotency_key":"before"}`)
	c.requireNoFailure(c.underLoad(client, func() {
		for _, secrets := range [][2]string{{oldSecret, newSecret}, {newSecret, oldSecret}} {
			c.secrets = fmt.Sprintf("[%q, %q]", secrets[0], secrets[1])
			c.roll()
		}
		assert.NotContains(t, c.run(0, "secrets", "reencrypt"), " 0 rows")
		c.secrets = fmt.Sprintf("[%q]", newSecret)
		c.roll()
	}))
	assert.Equal(t, first.Body, client.Must("create_contact", `{"name":"Before","idempotency_key":"before"}`).Body)
}

func TestOutages(t *testing.T) {
	c := newCluster(t)
	client := c.key()
	c.requireNoFailure(c.underLoad(client, c.redis.Kill))

	unseen := c.key()
	answers := c.underLoad(client, func() {
		require.NoError(t, c.postgres.Stop())
		assert.Equal(t, http.StatusServiceUnavailable, unseen.Call("list_cvs", "{}").Status)
		gatewaytest.Until(t, 20*time.Second, "the grace to pass", func() bool {
			return client.Call("list_cvs", "{}").Status == http.StatusServiceUnavailable
		})
		require.NoError(t, c.postgres.Start())
		for replica := range c.replicas {
			gatewaytest.Until(t, 20*time.Second, "service to return", func() bool {
				return c.at(replica, unseen).Call("create_contact", `{"name":"After"}`).Code() == ""
			})
		}
	})
	assert.ElementsMatch(t, []string{"ok", "unavailable"}, slices.Collect(maps.Keys(answers)))
}

func TestAfterKillEveryWriteThatArrivedHasItsAuditRow(t *testing.T) {
	c := newCluster(t)
	c.underLoad(c.key(), func() {
		for _, r := range c.replicas {
			r.Kill()
		}
	})
	trail, writes := c.run(0, "audit", "--csv"), 0
	for id := range c.writes.Range {
		require.Contains(t, trail, id)
		writes++
	}
	assert.Positive(t, writes)
}

func TestOneKeyMakesOneContactOnAnyReplica(t *testing.T) {
	c := newCluster(t)
	client := c.key()
	both := []gatewaytest.Client{c.at(0, client), c.at(1, client)}
	contacts := func() int { return len(both[1].Must("list_contacts", "{}").Get("items").([]any)) }
	answers := make([]string, 100)
	var creates sync.WaitGroup
	for i := range answers {
		creates.Go(func() { answers[i] = both[i%2].Must("create_contact", `{"name":"Once","idempotency_key":"k1"}`).Body })
	}
	creates.Wait()
	assert.Len(t, slices.Compact(answers), 1)
	assert.Equal(t, 1, contacts())

	const again = `{"name":"Killed in mid-call","idempotency_key":"k2"}`
	c.afterWrite.Store(new(c.replicas[0].Kill))
	_, err := both[0].Try(http.MethodPost, mcpURL, strings.NewReader(gatewaytest.CallBody("create_contact", again)))
	require.Error(t, err)
	assert.Equal(t, "unknown", both[1].Call("create_contact", again).Text("error.details.outcome"))
	assert.Equal(t, 2, contacts())
}
