//go:build linux

package main

import (
	"bytes"
	"fmt"
	"net"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

const ticket = `{"package":{"title":"Stuck","objective":"Ship it.","stuck_reason":"It fails.","mode":"blocker_only",
"completed":[],"remaining":[],"attempts":[],"next_steps":[],
"blocker_criteria":[{"description":"It passes","method":"manual","expected":"Yes"}]}}`

// waits holds 2,000 calls of stuckbot_wait_for_ticket open on the real service.
func waits(r *rig) {
	service := testbed.FreeAddress()
	g := r.configure("", fmt.Sprintf(`stuckbot: {url: "http://localhost/mcp", backend: {url: "http://%s"}, %s}`, service, raisedLimits))
	secrets := g.keys(20)
	g.start()
	defer g.Stop()
	defer r.stuckBot(service, g.ops).Stop()
	tool := func(name, arguments string, secrets ...string) workload {
		w := workload{verify: func(_ int, body []byte) error {
			return expect(bytes.Contains(body, []byte("structuredContent")), "%s: %s", name, body)
		}}
		for _, secret := range secrets {
			w.requests = append(w.requests, request("POST", "/mcp", secret, "", toolCall(name, arguments)))
		}
		return w
	}
	must(timeEach(g.server, tool("stuckbot_create_ticket", ticket, secrets...)))
	other := tool("stuckbot_get_ticket", `{"ticket_id":"SB-1"}`, g.key("team0").Secret)
	quiet := steady(g.server, other, 10*time.Second)

	waiting := tool("stuckbot_wait_for_ticket", `{"ticket_id":"SB-1","timeout_seconds":600}`, secrets...)
	for i := range 2000 {
		conn := must(net.Dial("tcp", g.address))
		defer conn.Close()
		must(conn.Write(waiting.requests[i%len(waiting.requests)]))
		time.Sleep(time.Millisecond)
	}
	time.Sleep(3 * time.Second)
	busy := steady(g.server, other, 20*time.Second)
	fmt.Printf("%.0f waits open: peak %.0f MB. Other calls' p99 is %s, and %s without the waits.\n",
		g.metric(`gatehouse_calls_in_flight\{.*\}`), g.memory("VmHWM"), busy, quiet)
}
