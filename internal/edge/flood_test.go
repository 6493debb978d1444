package edge

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

func TestAFloodOnMoreConnectionsGetsNoMoreAnswers(t *testing.T) {
	for _, connections := range []int{100, 600} {
		synctest.Test(t, func(t *testing.T) {
			d, start := newDamper(), time.Now()
			for range 1000 {
				d.damp(&Request{}, fault.New(fault.RateLimited, "refused"))
			}
			d.damp(&Request{}, fault.New(fault.NotFound, "no flood's refusal"))
			d.damp(&Request{damped: true}, fault.New(fault.RateLimited, "a batch's next entry"))
			assert.Zero(t, time.Since(start))

			var answers atomic.Int64
			var flood sync.WaitGroup
			for range connections {
				flood.Go(func() {
					for ; time.Since(start) < time.Minute; answers.Add(1) {
						d.damp(&Request{}, fault.New(fault.InvalidToken, "refused"))
					}
				})
			}
			flood.Wait()
			assert.InEpsilon(t, 435, answers.Load()/60, 0.1, "100 a second at once, and a third of 1,000 after a pause")
		})
	}
}
