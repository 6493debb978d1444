//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"time"
)

const connections = 32

// candidate is one server under one workload.
type candidate struct {
	name     string
	server   server
	workload workload
	// gatehouse is set if the server is one.
	gatehouse *gatehouse
}

func (g *gatehouse) candidate(name string, w workload) candidate {
	return candidate{name, g.server, w, g}
}

func heading(title string) {
	fmt.Printf("\n%s\n\n| Case | Server | CPU µs | Requests/s | p99 ms | RSS MB | CPU ratio |\n|---|---|--:|--:|--:|--:|--:|\n", title)
}

// compare measures the candidates in interleaved rounds, after one that warms
// them up. Each ratio is a candidate's CPU over the first one's.
func (r *rig) compare(name string, connections int, candidates ...candidate) {
	if !chosen(name) {
		return
	}
	samples := make([][]sample, len(candidates))
	for round := range *rounds + 1 {
		for i, e := range candidates {
			var profiling sync.WaitGroup
			if i == 0 && round == *rounds && *profile != "" {
				profiling.Go(func() {
					_ = os.WriteFile(*profile, e.gatehouse.get(fmt.Sprintf("/debug/pprof/profile?seconds=%.0f", span.Seconds())), 0o600)
				})
			}
			samples[i] = append(samples[i], must(measure(r.ctx, e.server, e.workload, connections, *span)))
			profiling.Wait()
			time.Sleep(150 * time.Millisecond)
		}
	}
	var reference float64
	for i, e := range candidates {
		median := func(field func(sample) float64) float64 {
			var values []float64
			for _, s := range samples[i][1:] {
				values = append(values, field(s))
			}
			slices.Sort(values)
			return values[len(values)/2]
		}
		cpu := median(func(s sample) float64 { return s.cpu })
		if i == 0 {
			reference = cpu
		}
		fmt.Printf("| %s | %s | %.1f | %.0f | %.1f | %.0f | %.2f |\n", name, e.name, cpu,
			median(func(s sample) float64 { return s.rate }), median(func(s sample) float64 { return s.p99 }),
			median(func(s sample) float64 { return s.memory }), cpu/reference)
		name = ""
	}
}

// calls compares Gatehouse with the baseline and the floor.
func calls(r *rig) {
	builds := []*gatehouse{r.gatehouse("")}
	if *against != "" {
		builds = append(builds, r.gatehouse(""))
		builds[1].binary = *against
	}
	var secrets [][]string
	for _, g := range builds {
		secrets = append(secrets, g.keys(100))
		g.start()
		defer g.Stop()
	}
	baseline, hop, nginx := r.baseline(), r.bareHop(), r.nginx()
	heading("Calls, over 100 keys and 10 tools")
	for _, c := range []struct {
		name, kind            string
		noteSize, connections int
		protocols             []string
	}{
		{"Read, 1 KB", "small", 0, connections, []string{legacy, modern, plain}},
		{"Read, one at a time", "small", 0, 1, []string{legacy}},
		{"Read, 50 KB", "large", 0, connections, []string{legacy, modern}},
		{"List of 50 tools", "list", 0, connections, []string{legacy, modern}},
		{"Write, 2 KB", "write", 2 << 10, connections, []string{legacy, modern}},
		{"Write, one at a time", "write", 2 << 10, 1, []string{legacy}},
		{"Write, 1 MB", "write", 1e6, 2, []string{legacy}},
		{"Read, 8 MB", "huge", 0, 2, []string{legacy}},
	} {
		for _, protocol := range c.protocols {
			load := func(build int, protocol string) workload {
				return newWorkload(c.kind, protocol, secrets[build][:min(100, 8<<20/max(c.noteSize, 1))], c.noteSize)
			}
			var candidates []candidate
			for i, g := range builds {
				candidates = append(candidates, g.candidate([]string{"Gatehouse", "the other build"}[i], load(i, protocol)))
			}
			if protocol != plain {
				candidates = append(candidates, candidate{name: "baseline", server: baseline, workload: load(0, protocol)})
			}
			if c.kind != "list" {
				candidates = append(candidates,
					candidate{name: "bare hop", server: hop, workload: load(0, plain)},
					candidate{name: "nginx", server: nginx, workload: load(0, plain)})
			}
			r.compare(c.name+", "+protocol, c.connections, candidates...)
		}
	}
}
