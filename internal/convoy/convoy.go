// Package convoy makes a busy process's socket writes go out back to back.
//
// A write wakes whoever reads the other end, and runs enough of the kernel to
// push the gateway's code out of the processor's caches. Calls that write in a
// row pay for both once, which saves a sixth of a small call's cost.
package convoy

import (
	"net"
	"runtime"
	"sync/atomic"
)

// rest is how many writes go straight out after one that found no company.
const rest = 16

var (
	turns   atomic.Uint32
	resting atomic.Int32
)

// Join lets the other calls that are ready to run reach their own writes first.
// It waits for nothing else, so it delays a write only while the processor is busy.
func Join() {
	if resting.Load() > 0 {
		resting.Add(-1)
		return
	}
	mine := turns.Add(1)
	runtime.Gosched()
	if turns.Add(1) == mine+1 {
		resting.Store(rest) // to yield with cores idle only wakes one of them
	}
}

// Conn is a connection whose writes join the convoy.
type Conn struct{ net.Conn }

func (c Conn) Write(p []byte) (int, error) {
	Join()
	return c.Conn.Write(p)
}
