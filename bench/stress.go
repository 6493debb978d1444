//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

// stress shows what one team, or many large or idle connections, do to the rest.
func stress(r *rig) {
	for i, run := range []func(*rig){neighbours, memory, waits} {
		if name := []string{"Neighbours", "Memory", "Waits"}[i]; chosen(name) {
			fmt.Printf("\n%s\n\n", name)
			run(r)
		}
	}
}

// crowd is many connections that repeat requests, and count how they were answered.
type crowd struct {
	stop                func()
	served, shed, wrong atomic.Int64
}

func (r *rig) crowd(s server, size int, requests [][]byte) *crowd {
	ctx, cancel := context.WithCancel(r.ctx)
	var members sync.WaitGroup
	c := &crowd{stop: func() { cancel(); members.Wait() }}
	for i := range size {
		conn := must(dial(s.address))
		context.AfterFunc(ctx, func() { conn.Close() })
		members.Go(func() {
			for next := i; ; next++ {
				_, body, err := conn.do(requests[next%len(requests)])
				switch head := body[:min(len(body), 200)]; {
				case ctx.Err() != nil:
					return
				case bytes.Contains(head, []byte("structuredContent")):
					c.served.Add(1)
				case bytes.Contains(head, []byte("rate_limited")):
					c.shed.Add(1)
				default:
					c.wrong.Add(1)
				}
				if closed := conn.response.ConnectionClose(); err != nil || closed {
					return
				}
				conn.response.ReleaseBody(1 << 20)
			}
		})
	}
	return c
}

func (c *crowd) String() string {
	return fmt.Sprintf("%d served, %d shed with rate_limited, %d other", c.served.Load(), c.shed.Load(), c.wrong.Load())
}

// steady makes 200 calls a second for a while, and returns their p99.
func steady(s server, w workload, span time.Duration) time.Duration {
	conn := must(dial(s.address))
	defer conn.Close()
	var latencies []time.Duration
	for start := time.Now(); time.Since(start) < span; time.Sleep(5 * time.Millisecond) {
		sent := time.Now()
		status, body, err := conn.do(w.requests[len(latencies)%len(w.requests)])
		latencies = append(latencies, time.Since(sent))
		check(err)
		check(w.verify(status, body))
	}
	slices.Sort(latencies)
	return latencies[len(latencies)*99/100].Round(time.Microsecond)
}

func neighbours(r *rig) {
	g := r.gatehouse("")
	secrets := g.keys(3)
	must(g.realm.SetTeam(r.ctx, "team1", realm.TeamSettings{Limits: map[string]map[string]string{"shop": {"credential": "600/m", "team": "6000/m"}}}))
	g.start()
	defer g.Stop()
	victim := newWorkload("small", legacy, secrets[:1], 0)
	fmt.Println("| Meanwhile | Another team's p99 | The neighbour's calls |\n|---|--:|---|")
	fmt.Printf("| Nothing | %s | |\n", steady(g.server, victim, 10*time.Second))
	for _, c := range []struct {
		name, kind, secret string
		size               int
	}{
		{"A team with the default limits floods, on 256 connections", "small", secrets[1], 256},
		{"All of a team's calls hang, on 1,000 connections", "slow", secrets[2], 1000},
	} {
		neighbour := r.crowd(g.server, c.size, newWorkload(c.kind, legacy, []string{c.secret}, 0).requests)
		time.Sleep(time.Second)
		p99 := steady(g.server, victim, 10*time.Second)
		neighbour.stop()
		fmt.Printf("| %s | %s | %s |\n", c.name, p99, neighbour)
	}
}

func memory(r *rig) {
	check(os.Setenv("GOMEMLIMIT", "415MiB")) // what serve sets by itself in a cgroup of 512 MB
	defer os.Unsetenv("GOMEMLIMIT")
	g := r.gatehouse("")
	secrets, bystander := g.keys(8), g.keys(1)
	g.start()
	defer g.Stop()
	small := newWorkload("small", legacy, secrets, 0)
	fmt.Println("| Beside 5,000 idle or slow connections, 500 more send | Their calls | Another team's p99 | Peak MB |\n|---|---|--:|--:|")
	for _, c := range []struct {
		name string
		load workload
	}{
		{"1 MB bodies", newWorkload("write", legacy, secrets, 1e6)},
		{"1 MB bodies of tiny objects", tinyObjects(secrets)},
		{"calls with 8 MB replies", newWorkload("huge", legacy, secrets, 0)},
	} {
		var idle []net.Conn
		for i := range 5000 {
			conn := must(net.Dial("tcp", g.address))
			request := small.requests[i%len(small.requests)]
			must(conn.Write(request[:[]int{len(request), 40, len(request) - 10}[i%3]]))
			idle = append(idle, conn)
		}
		large := r.crowd(g.server, 500, c.load.requests)
		time.Sleep(2 * time.Second)
		p99 := steady(g.server, newWorkload("small", legacy, bystander, 0), 25*time.Second)
		large.stop()
		for _, conn := range idle {
			conn.Close()
		}
		fmt.Printf("| %s | %s | %s | %.0f |\n", c.name, large, p99, g.memory("VmHWM"))
		for g.metric(`gatehouse_calls_in_flight\{.*\}`) > 0 {
			time.Sleep(time.Second)
		}
	}
}

// tinyObjects is writes of the JSON that takes the most memory once it is decoded.
func tinyObjects(secrets []string) (w workload) {
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"write_0","arguments":{"id":"1","lines":[` +
		strings.Repeat(`{"sku":""},`, 90_000) + `{"sku":""}]}}}`
	for _, secret := range secrets {
		w.requests = append(w.requests, request("POST", "/mcp", secret, "", body))
	}
	return w
}
