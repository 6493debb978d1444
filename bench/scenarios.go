//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/signin"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// scenario is one way in which a team can make the gateway hold or compute something.
type scenario struct {
	name   string
	groups func(*tenant) []group
}

// tenant is a team with the default limits, and several keys for each product.
type tenant struct {
	*gatehouse
	slug                string
	shopKeys, agentKeys []string
}

func toolCall(name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, arguments)
}

func batch(message string) string { return "[" + strings.Repeat(message+",", 19) + message + "]" }

// post is a group that sends one MCP message with each of the keys.
func post(size int, unreadReplies bool, keys []string, message string) []group {
	g := group{Size: size, Deaf: unreadReplies}
	for _, key := range keys {
		g.Requests = append(g.Requests, request("POST", "/mcp", key, "", message))
	}
	return []group{g}
}

func toStuckBot(groups []group) []group {
	for i, request := range groups[0].Requests {
		groups[0].Requests[i] = bytes.Replace(request, []byte("Host: "), []byte("Host: stuckbot."), 1)
	}
	return groups
}

func repeating(size int, message string) func(*tenant) []group {
	return func(t *tenant) []group { return post(size, false, t.shopKeys, message) }
}

func unreadReplies(size int, message string) func(*tenant) []group {
	return func(t *tenant) []group { return post(size, true, t.shopKeys, message) }
}

// once makes a request before the crowd does.
func (t *tenant) once(request []byte) *connection {
	conn := must(dial(t.address))
	defer conn.Close()
	status, body, err := conn.do(request)
	check(errors.Join(err, expect(status < 400 && !bytes.Contains(body, []byte("isError")), "%d %.300s", status, body)))
	return conn
}

func (t *tenant) addRules(tool string, count int, when func(i int) string) {
	for i := range count {
		must(t.realm.Deny(t.rig.ctx, t.endpoint.Plugin, realm.Rule{Team: t.slug, Pattern: tool, When: when(i)}))
	}
	time.Sleep(time.Second)
}

func lines(count int) string {
	return `{"id":"1","lines":[` + strings.Repeat(`{"sku":""},`, count) + `{"sku":""}]}`
}

var scenarios = []scenario{
	{"Small calls, on 256 connections", repeating(256, toolCall("small_0", `{"id":"1"}`))},
	{"Small writes, on 256", repeating(256, toolCall("write_0", `{"id":"1"}`))},
	{"Calls that hang, on 1,000", repeating(1000, toolCall("slow_0", `{"id":"1"}`))},
	{"1 MB bodies, on 500", repeating(500, toolCall("write_0", `{"id":"1","note":"`+strings.Repeat("a", 999_000)+`"}`))},
	{"1 MB bodies of tiny objects, on 500", repeating(500, toolCall("write_0", lines(90_000)))},
	{"1 MB bodies that stop halfway, on 1,000", func(t *tenant) []group {
		whole := request("POST", "/mcp", t.shopKeys[0], "", strings.Repeat(" ", 1e6))
		return []group{{Size: 1000, Deaf: true, Requests: [][]byte{whole[:len(whole)/2]}}}
	}},
	{"8 MB replies, on 500", repeating(500, toolCall("huge_0", `{"id":"1"}`))},
	{"8 MB replies, unread, on 590", unreadReplies(590, toolCall("huge_0", `{"id":"1"}`))},
	{"Gzipped 8 MB replies, unread, on 590", unreadReplies(590, toolCall("huge_0", `{"id":"gzip"}`))},
	{"Batches of 50 KB replies, unread, on 590", unreadReplies(590, batch(toolCall("large_0", `{"id":"1"}`)))},
	{"Batches of lists, unread, on 590", unreadReplies(590, batch(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))},
	{"8 MB downloads, unread, on 590", func(t *tenant) []group {
		return []group{{Size: 590, Deaf: true, Requests: [][]byte{request("GET", "/api/huge/file/1", t.shopKeys[1], "", "")}}}
	}},
	{"Repeats of a keyed write with a 1 MB answer, unread, on 590", func(t *tenant) []group {
		groups := post(590, true, t.shopKeys[2:3], toolCall("write_0", `{"id":"megabyte","idempotency_key":"k"}`))
		t.once(groups[0].Requests[0])
		return groups
	}},
	{"Keyed writes with 1 MB answers, on 32", repeating(32, toolCall("write_0", `{"id":"megabyte","idempotency_key":"FRESH"}`))},
	{"200 conditions on 30 KB of arguments, on 32", func(t *tenant) []group {
		t.addRules("write_1", 199, func(i int) string { return fmt.Sprintf(`args.id == "no%d"`, i) })
		return repeating(32, toolCall("write_1", lines(2700)))(t)
	}},
	{"A condition that uses all its allowance, on 32", func(t *tenant) []group {
		t.addRules("write_2", 1, func(int) string { return `args.lines.exists(a, args.lines.exists(b, a.sku != b.sku))` })
		return repeating(32, toolCall("write_2", lines(500)))(t)
	}},
	{"5,000 headers that never end, on 10,000", func(*tenant) []group {
		return []group{{Size: 10_000, Deaf: true, Requests: [][]byte{[]byte("POST /mcp HTTP/1.1\r\n" + strings.Repeat("A: b\r\n", 5000))}}}
	}},
	{"Long headers that never end, on 10,000", func(*tenant) []group {
		long := "POST /mcp HTTP/1.1\r\n" + strings.Repeat("A: "+strings.Repeat("b", 160)+"\r\n", 190)
		return []group{{Size: 10_000, Deaf: true, Requests: [][]byte{[]byte(long)}}}
	}},
	{"Console pages, on 256", func(t *tenant) []group {
		link := must(signin.Link(t.rig.ctx, t.realm, t.endpoint, t.slug+"@example.com", "/console", time.Hour))
		opened := t.once(request("GET", strings.TrimPrefix(link, t.endpoint.AuthURL), "", "Sec-Fetch-Site: none\r\n", ""))
		cookie, _, _ := strings.Cut(string(opened.response.Header.Peek("Set-Cookie")), ";")
		g := group{Size: 256}
		for _, page := range []string{"tools", "usage", "audit", "keys"} {
			g.Requests = append(g.Requests, request("GET", "/console/"+t.slug+"/shop/"+page, "", "Cookie: "+cookie+"\r\n", ""))
		}
		return []group{g}
	}},
	{"Waits, on 2,000", func(t *tenant) []group {
		t.once(toStuckBot(post(1, false, t.agentKeys, toolCall("stuckbot_create_ticket", ticket)))[0].Requests[0])
		return toStuckBot(post(2000, true, t.agentKeys, toolCall("stuckbot_wait_for_ticket", `{"ticket_id":"SB-1","timeout_seconds":600}`)))
	}},
	{"Agents that register and renew, on 256", func(t *tenant) []group {
		stuckbot := must(t.config.Endpoint("local", "stuckbot"))
		enrollment := must(t.realm.CreateKey(t.rig.ctx, stuckbot, realm.KeySpec{Team: t.slug, AllScopes: true, Enrollment: true}))
		register := request("POST", "/api/v1/agents/register", enrollment.Secret, "", `{"name":"agent FRESH"}`)
		g := group{Size: 256, Requests: [][]byte{register}}
		for range 10 {
			agent := must(t.realm.RegisterAgent(t.rig.ctx, stuckbot, enrollment.ID, sdk.AgentSpec{Lifetime: time.Hour}))
			g.Requests = append(g.Requests, request("POST", "/api/v1/agents/me/token", agent.Secret, "", "{}"))
		}
		return toStuckBot([]group{g})
	}},
}
