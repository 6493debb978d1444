package chassistest

import (
	"slices"
	"testing"
	"time"
)

// Sizes are the numbers of rows that a service's scale benchmark compares.
var Sizes = [2]int{10_000, 1_000_000}

// CompareSizes makes the call for each of [Sizes] in turn, so that the machine's
// drift falls on both alike, and reports the two medians and their ratio.
func CompareSizes(b *testing.B, calls [2]func()) {
	var times [2][]time.Duration
	for b.Loop() {
		for i, call := range calls {
			start := time.Now()
			call()
			times[i] = append(times[i], time.Since(start))
		}
	}
	small, large := median(times[0]), median(times[1])
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(small, "µs/10k")
	b.ReportMetric(large, "µs/1M")
	b.ReportMetric(large/small, "ratio")
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2].Microseconds())
}
