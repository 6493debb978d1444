//go:build linux

package main

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// memoryCap is the cgroup's limit, in bytes.
const memoryCap = 512_000_000

// capped returns a command line that runs a program in the cgroup, with no swap.
// Version 1 of cgroups counts the memory of sockets apart, and version 2 within the limit.
func capped(args ...string) []string {
	if *cgroup == "" {
		check(errors.New("pass -cgroup with the folder of an empty memory cgroup, which you may write to"))
	}
	limit := strconv.Itoa(memoryCap)
	settings := [][2]string{{"memory.max", limit}, {"memory.swap.max", "0"}}
	if _, err := os.Stat(filepath.Join(*cgroup, "memory.max")); err != nil {
		settings = [][2]string{
			{"memory.limit_in_bytes", limit},
			{"memory.swappiness", "0"},
			{"memory.kmem.tcp.limit_in_bytes", limit},
			{"memory.kmem.tcp.max_usage_in_bytes", "0"},
		}
	}
	for _, setting := range settings {
		check(os.WriteFile(filepath.Join(*cgroup, setting[0]), []byte(setting[1]), 0))
	}
	return append([]string{"sh", "-c", `echo $$ > "$0/cgroup.procs" && exec "$@"`, *cgroup}, args...)
}

// socketPeak returns the most that the cgroup's sockets have held, in MB, where the kernel counts that apart.
func socketPeak() string {
	text, err := os.ReadFile(filepath.Join(*cgroup, "memory.kmem.tcp.max_usage_in_bytes"))
	if err != nil {
		return "-"
	}
	return strconv.Itoa(must(strconv.Atoi(strings.TrimSpace(string(text)))) / 1e6)
}
