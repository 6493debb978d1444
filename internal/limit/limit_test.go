package limit_test

import (
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func TestAWindowNeverAdmitsTooManyAndSeldomTooFew(t *testing.T) {
	testbed.Check(t, 200, func(r *rapid.T) {
		rapid.SyncTest(r, func(r *rapid.T) {
			quota := []limit.Quota{{Key: "a", Rate: limit.Rate{Count: rapid.IntRange(1, 20).Draw(r, "count"), Per: time.Minute}}}
			limiter, admitted := limit.New(nil), []time.Time{}
			within := func(period time.Duration) int {
				return len(slices.DeleteFunc(slices.Clone(admitted), func(at time.Time) bool { return time.Since(at) >= period }))
			}
			for _, pause := range rapid.SliceOfN(rapid.IntRange(0, 9000), 1, 200).Draw(r, "pauses") {
				time.Sleep(time.Duration(pause) * time.Millisecond)
				verdict := limiter.Take(t.Context(), quota)
				if !verdict.Allowed() {
					require.GreaterOrEqual(r, within(61*time.Second), quota[0].Rate.Count)
					require.LessOrEqual(r, verdict.RetryAfter, time.Minute)
					time.Sleep(verdict.RetryAfter)
					require.True(r, limiter.Take(t.Context(), quota).Allowed(), "RetryAfter is long enough")
				}
				admitted = append(admitted, time.Now())
				require.LessOrEqual(r, within(time.Minute), quota[0].Rate.Count)
			}
		})
	})
}

// refusalsSpendNothing holds for a limiter with Redis and for one without.
func refusalsSpendNothing(t *testing.T, limiter *limit.Limiter) {
	own, team := limit.Quota{Name: "own", Key: "a", Rate: limit.Rate{Count: 3, Per: time.Hour}},
		limit.Quota{Name: "team", Key: "t", Rate: limit.Rate{Count: 1, Per: time.Hour}}
	assert.Equal(t, 2, limiter.Take(t.Context(), []limit.Quota{own, team}).Remaining)
	for range 5 {
		verdict := limiter.Take(t.Context(), []limit.Quota{own, team})
		assert.Equal(t, []any{team, 2}, []any{verdict.Refused, verdict.Remaining})
		assert.InDelta(t, time.Hour, verdict.RetryAfter, float64(time.Minute))
	}
	assert.Equal(t, 1, limiter.Take(t.Context(), []limit.Quota{own}).Remaining)
}

func TestARefusalSpendsNothing(t *testing.T) { refusalsSpendNothing(t, limit.New(nil)) }

func TestAnAddressGetsItsBurstThenItsRate(t *testing.T) {
	addresses, now := limit.NewAddresses(limit.Rate{Count: 30, Per: time.Second}, 120), time.Now()
	admitted := func(address string, at time.Time) (count int) {
		for addresses.Take(netip.MustParseAddr(address), at).Allowed() {
			count++
		}
		return count
	}
	assert.Equal(t, 120, admitted("192.0.2.1", now))
	assert.Equal(t, 30, admitted("192.0.2.1", now.Add(time.Second)))
	assert.Equal(t, 120, admitted("2001:db8::1", now))
	assert.Zero(t, admitted("2001:db8::2", now), "one /64 is one client")
}

func FuzzRatesSurviveBeingWritten(f *testing.F) {
	for _, seed := range []string{"600/m", " 30 / S", "OFF", "0/m", "5/d", "/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var first, second limit.Rate
		if first.UnmarshalText([]byte(text)) == nil {
			require.NoError(t, second.UnmarshalText([]byte(first.String())))
			require.Equal(t, first, second)
		}
	})
}
