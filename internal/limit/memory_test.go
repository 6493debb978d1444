package limit_test

import (
	"bytes"
	"context"
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

const mib = 1 << 20

func ask(team string, patience time.Duration) limit.Asker {
	return limit.Asker{Context: context.Background(), Account: &limit.Account{Team: team}, Deadline: time.Now().Add(patience)}
}

func TestATeamLeavesAsMuchMemoryAsItHolds(t *testing.T) {
	budget := limit.Budget{Memory: limit.NewMemory(64 * mib), Most: 64 * mib, Weight: 1}
	hoard := func(team string, size int) (held int) {
		for {
			if _, err := budget.Grow(ask(team, 0), nil, size); err != nil {
				return held / mib
			}
			held += size
		}
	}
	assert.Equal(t, []int{32, 16, 8}, []int{hoard("a", mib), hoard("b", mib), hoard("c", mib)})
	assert.Equal(t, 8, hoard("d", 8*mib), "a team that holds nothing may have whatever is free")
	assert.Equal(t, 3, hoard("a", 1<<10), "small holds have memory of their own")
}

func TestRequestsThatEachHoldAPartAllFinishAndGiveAllBack(t *testing.T) {
	const size = 16 * mib
	budget := limit.Budget{Memory: limit.NewMemory(size), Free: 16, Most: 4096, Weight: 1024}
	testbed.Check(t, 50, func(r *rapid.T) {
		var requests sync.WaitGroup
		for i, length := range rapid.SliceOfN(rapid.IntRange(0, budget.Most+1), 1, 30).Draw(r, "sizes") {
			requests.Go(func() {
				asker, content := ask("team", time.Minute), bytes.Repeat([]byte{byte(i)}, length)
				for _, declared := range []int{length, -1} { // a body, and then a reply of unknown size
					data, hold, err := budget.Read(asker, iotest.HalfReader(bytes.NewReader(content)), declared)
					defer hold.Release()
					if length > budget.Most {
						assert.ErrorIs(t, err, limit.ErrTooLarge)
					} else if assert.NoError(t, err) {
						assert.True(t, bytes.Equal(content, data))
					}
					limit.Recycle(data)
					runtime.Gosched()
				}
			})
		}
		requests.Wait()
		all, err := budget.Grow(ask("other", 0), nil, size/budget.Weight)
		require.NoError(r, err)
		all.Release()
	})
	_, _, err := budget.Read(ask("team", 0), strings.NewReader("short"), 100)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestTeamsTakeTurnsAtALane(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lanes := limit.NewLanes(1, 1)
		var order []string
		var jobs sync.WaitGroup
		for team := range strings.FieldsSeq("a a a a b") {
			jobs.Go(func() {
				assert.NoError(t, lanes.Run(t.Context(), team, func() error {
					order = append(order, team)
					time.Sleep(time.Second)
					return nil
				}))
			})
			synctest.Wait()
		}
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		_, err := lanes.Enter(impatient, "c")
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		jobs.Wait()
		assert.Equal(t, strings.Fields("a b a a a"), order)
	})
}
