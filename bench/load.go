//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"
)

const (
	legacy = "2025-06-18"
	modern = "2026-07-28"
	// plain stands for no MCP: the request that a tool call becomes.
	plain = "REST"
)

// call is one request, before it is put into a protocol.
type call struct {
	kind, secret, id string
	variant          int
	// noteSize is how much text a write carries.
	noteSize int
}

// wire returns the call as HTTP.
func (c call) wire(protocol string) []byte {
	status, limit := []string{"open", "paid", "shipped"}[c.variant%3], 1+c.variant%50
	method, target := "GET", fmt.Sprintf("/api/%s/%d/%s", c.kind, c.variant%10, c.id)
	fields := fmt.Sprintf(`"status":%q,"limit":%d`, status, limit)
	if c.kind == "write" {
		method, fields = "POST", fmt.Sprintf(`"note":"%s","lines":[%s{"sku":"last"}]`,
			strings.Repeat(`Call the buyer \"today\". `, c.noteSize*3/4/26),
			strings.Repeat(`{"sku":"A-1001","quantity":12},`, c.noteSize/4/31))
	}
	headers, body := "", ""
	switch {
	case protocol == plain && method == "GET":
		target += fmt.Sprintf("?status=%s&limit=%d", status, limit)
	case protocol == plain:
		body = "{" + fields + "}"
	default:
		rpc, params := "tools/list", []string{}
		method, target = "POST", "/mcp"
		if c.kind != "list" {
			tool := fmt.Sprintf("%s_%d", c.kind, c.variant%10)
			rpc, params = "tools/call", append(params, fmt.Sprintf(`"name":%q,"arguments":{"id":%q,%s}`, tool, c.id, fields))
			headers = map[string]string{modern: "Mcp-Name: " + tool + "\r\n"}[protocol]
		}
		headers += "MCP-Protocol-Version: " + protocol + "\r\n"
		if protocol == modern {
			headers += "Mcp-Method: " + rpc + "\r\n"
			params = append(params, `"_meta":{"io.modelcontextprotocol/protocolVersion":"`+modern+
				`","io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":{"name":"bench","version":"1"}}`)
		}
		body = fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{%s}}`, c.variant, rpc, strings.Join(params, ","))
	}
	return request(method, target, c.secret, headers, body)
}

func request(method, target, secret, headers, body string) []byte {
	return fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n"+
		"Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n"+
		"%sContent-Length: %d\r\n\r\n%s", method, target, secret, headers, len(body), body)
}

// workload is requests that vary in key, tool and arguments, and what their replies must be.
type workload struct {
	requests [][]byte
	// verify reads a reply in full. Under load, a reply need only be about as long as a verified one.
	verify func(status int, body []byte) error
}

func newWorkload(kind, protocol string, secrets []string, noteSize int) workload {
	w := workload{verify: func(status int, body []byte) error { return verify(kind, protocol, status, body) }}
	for i := range max(len(secrets), min(200, 8<<20/max(noteSize, 1))) {
		c := call{kind, secrets[i%len(secrets)], fmt.Sprintf("ord_%x", rand.Uint64()), i, noteSize}
		w.requests = append(w.requests, c.wire(protocol))
	}
	return w
}

func verify(kind, protocol string, status int, body []byte) error {
	var reply struct {
		Result struct {
			Tools             []json.RawMessage
			Content           []struct{ Text string }
			StructuredContent struct{ Items json.RawMessage }
		}
	}
	want := documents[strings.Replace(kind, "write", "small", 1)]
	switch result := &reply.Result; {
	case status != fasthttp.StatusOK || json.Unmarshal(body, &reply) != nil:
	case protocol == plain && bytes.Equal(body, want), kind == "list" && len(result.Tools) == tools:
		return nil
	case len(result.Content) == 1 && strings.HasSuffix(result.Content[0].Text, string(want[1:])) &&
		len(result.StructuredContent.Items) > len(want)/2 && bytes.Contains(want, result.StructuredContent.Items):
		return nil
	}
	return fmt.Errorf("a wrong reply to %s over %s: %d %.300s", kind, protocol, status, body)
}

// connection makes one request after another.
type connection struct {
	net.Conn
	reader   *bufio.Reader
	response fasthttp.Response
}

func dial(address string) (*connection, error) {
	conn, err := net.Dial("tcp", address)
	return &connection{Conn: conn, reader: bufio.NewReaderSize(conn, 16<<10)}, err
}

// do returns a body that is valid until the next request.
func (c *connection) do(request []byte) (status int, body []byte, err error) {
	if _, err = c.Write(request); err == nil {
		err = c.response.Read(c.reader)
	}
	return c.response.StatusCode(), c.response.Body(), err
}

// sample is one measurement.
type sample struct{ cpu, rate, p99, memory float64 } // µs a request, requests a second, ms, MB

// measure keeps connections busy for the span, and fails on any wrong reply.
func measure(ctx context.Context, s server, w workload, connections int, span time.Duration) (sample, error) {
	first, err := dial(s.address)
	if err != nil {
		return sample{}, err
	}
	defer first.Close()
	wantStatus, body, err := first.do(w.requests[0])
	if err = errors.Join(err, w.verify(wantStatus, body)); err != nil {
		return sample{}, err
	}
	group, ctx := errgroup.WithContext(ctx)
	latencies := make([][]time.Duration, connections)
	start, before := time.Now(), s.cpu()
	for i := range connections {
		group.Go(func() error {
			conn, err := dial(s.address)
			if err != nil {
				return err
			}
			defer conn.Close()
			for next, sent := i*len(w.requests)/connections, time.Now(); ctx.Err() == nil && sent.Sub(start) < span; next++ {
				status, got, err := conn.do(w.requests[next%len(w.requests)])
				if err == nil && (status != wantStatus || len(got) < len(body)-8) {
					err = w.verify(status, got)
				}
				if err != nil {
					return err
				}
				now := time.Now()
				latencies[i], sent = append(latencies[i], now.Sub(sent)), now
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return sample{}, err
	}
	all, used, took := slices.Sorted(slices.Values(slices.Concat(latencies...))), s.cpu()-before, time.Since(start)
	count, p99 := float64(len(all)), all[len(all)*99/100]
	return sample{float64(used.Microseconds()) / count, count / took.Seconds(), p99.Seconds() * 1000, s.memory("VmRSS")}, nil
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
