package limit

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// heapShare is how much of the process's memory Go may use. The rest is for the
// program itself, SQLite and the kernel's socket buffers.
const heapShare = 0.75

// FitMemory has Go collect garbage harder, rather than be killed, as the process
// nears the limit of its container. GOMEMLIMIT, if it is set, does that instead.
func FitMemory() {
	if size, err := memlimit.FromCgroup(); err == nil && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(float64(size) * heapShare))
	}
}

// ProcessMemory returns the bytes that the process may use, or false if it has no limit.
func ProcessMemory() (int, bool) {
	heap := debug.SetMemoryLimit(-1)
	if heap > math.MaxInt/2 {
		return 0, false
	}
	return int(float64(heap) / heapShare), true
}

// NewCores returns lanes for work that takes milliseconds of CPU. They leave a
// core for ordinary calls, if there are two.
func NewCores() *Lanes {
	lanes := max(runtime.GOMAXPROCS(0)-1, 1)
	return NewLanes(lanes, (lanes+1)/2)
}
