//go:build linux

package main

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"time"
)

// group is many connections that send the same requests.
type group struct {
	Size     int
	Requests [][]byte
	// Deaf ones send once, and never read. The others repeat. Each FRESH in a request becomes a new number.
	Deaf bool
}

// startCrowd runs the groups in a process of their own, at the lowest priority, so
// that they take no CPU that the gateway or its other callers want. The function
// that it returns stops them, and says how they were answered.
func (r *rig) startCrowd(address string, groups []group) (stop func() string) {
	file := must(os.CreateTemp(r.dir, ""))
	check(errors.Join(gob.NewEncoder(file).Encode(groups), file.Close()))
	var answers bytes.Buffer
	cmd := exec.CommandContext(r.ctx, "chrt", "--idle", "0", must(os.Executable()), "crowd", address, file.Name())
	cmd.Stdout, cmd.Stderr = &answers, os.Stderr
	input := must(cmd.StdinPipe())
	check(cmd.Start())
	return func() string {
		check(errors.Join(input.Close(), cmd.Wait()))
		return answers.String()
	}
}

// runCrowd is that process. It ends with its input.
func runCrowd(address, file string) {
	var groups []group
	check(gob.NewDecoder(must(os.Open(file))).Decode(&groups))
	var served, refused, fresh atomic.Int64
	for _, g := range groups {
		for i := range g.Size {
			go func() {
				var conn *connection
				for next := i; ; next++ {
					request := g.Requests[next%len(g.Requests)]
					if bytes.Contains(request[:min(len(request), 1000)], []byte("FRESH")) {
						request = bytes.Replace(request, []byte("FRESH"), fmt.Appendf(nil, "%05d", fresh.Add(1)%1e5), 1)
					}
					if conn == nil {
						dialled, err := dial(address)
						if err != nil {
							continue
						}
						conn = dialled
					}
					if g.Deaf {
						_, _ = conn.Write(request) // the gateway may hang up on it
						time.Sleep(time.Hour)
					}
					status, body, err := conn.do(request)
					if err == nil && status < 400 && !bytes.Contains(body[:min(len(body), 100)], []byte("isError")) {
						served.Add(1)
					} else {
						refused.Add(1)
					}
					if err != nil || conn.response.ConnectionClose() {
						conn.Close()
						conn = nil
					} else {
						conn.response.ReleaseBody(1 << 20)
					}
				}
			}()
		}
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	if served.Load()+refused.Load() > 0 {
		fmt.Printf("%d served, %d refused", served.Load(), refused.Load())
	}
}
