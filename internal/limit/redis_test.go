//go:build integration

package limit_test

import (
	"log/slog"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func TestRedisSharesWindowsAndMayComeAndGo(t *testing.T) {
	address := testbed.FreeAddress()
	replica := func() (*limit.Redis, *limit.Limiter) {
		redis, err := limit.DialRedis(t.Context(), "redis://"+address, slog.New(slog.DiscardHandler))
		require.NoError(t, err, "a server that is down at start is no error")
		t.Cleanup(redis.Close)
		go redis.Watch(t.Context())
		return redis, limit.New(redis)
	}
	redis, first := replica()
	require.False(t, redis.Up())
	server := testbed.Start(t, address, "redis-server", testbed.Redis(address).Args[1:]...)
	require.Eventually(t, redis.Up, 10*time.Second, 10*time.Millisecond)
	_, second := replica()
	refusalsSpendNothing(t, first)

	quick := []limit.Quota{{Key: "quick", Rate: limit.Rate{Count: 1, Per: time.Second}}}
	require.True(t, first.Take(t.Context(), quick).Allowed())
	refused := second.Take(t.Context(), quick)
	require.False(t, refused.Allowed())
	time.Sleep(refused.RetryAfter + time.Millisecond)
	require.True(t, second.Take(t.Context(), quick).Allowed(), "the window slides")

	slow := []limit.Quota{{Key: "slow", Rate: limit.Rate{Count: 2, Per: time.Hour}}}
	require.True(t, first.Take(t.Context(), slow).Allowed())
	require.NoError(t, server.Signal(syscall.SIGSTOP))
	defer server.Kill()
	assert.True(t, first.Take(t.Context(), slow).Allowed(), "a server that hangs fails no call")
	assert.False(t, first.Take(t.Context(), slow).Allowed(), "the replica remembers its own calls")
}
