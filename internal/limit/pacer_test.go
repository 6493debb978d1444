package limit_test

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/limit"
)

func TestHeavyWorkIsPacedOnlyWhileAnotherTeamIsCalling(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	synctest.Test(t, func(t *testing.T) {
		const job, jobs = time.Millisecond, 2000
		pacer := limit.NewPacer(1)
		lanes := limit.NewLanes(1, 1).Paced(pacer)
		// took returns how long a team's jobs take, while these teams keep calling.
		took := func(team string, jobs int, calling ...string) time.Duration {
			start := time.Now()
			for range jobs {
				for _, caller := range calling {
					pacer.Saw(caller, time.Now())
				}
				require.NoError(t, lanes.Run(t.Context(), team, func() error {
					time.Sleep(job)
					return nil
				}))
			}
			return time.Since(start)
		}
		assert.Equal(t, jobs*job, took("busy", jobs, "busy"), "alone")

		const share = 0.02 // one percent of two cores
		all := (jobs * job).Seconds()
		assert.InEpsilon(t, all/share, took("busy", jobs, "busy", "quiet").Seconds(), 0.05, "it spent its burst while alone")
		assert.InEpsilon(t, (all-1)/share, took("new", jobs, "new", "quiet").Seconds(), 0.05, "a burst of one second")
		assert.Equal(t, job, took("quiet", 1, "busy", "quiet"), "the other has its own allowance")

		pacer.Saw("quiet", time.Now())
		assert.InDelta(t, jobs*job, took("busy", jobs, "busy"), float64(250*time.Millisecond), "after one call of the other's")
	})
}
