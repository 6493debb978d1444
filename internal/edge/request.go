package edge

import (
	"bytes"
	"context"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/inbound"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
)

// maxHeavyJobs is how many of a team's calls may wait for a core before it is refused more.
const maxHeavyJobs = 64

// Request is an HTTP request, with all that it holds until its response has been
// sent. Nothing in it points into Fiber's buffers.
type Request struct {
	gateway.Request

	conn   *inbound.Conn
	shares *limit.Shares
	// damped says that it has been held back, as part of a flood.
	damped bool
	// These are given back by Close.
	memory   []*limit.Hold
	result   *backend.Result
	response []byte
}

// Receive gives a request its id and finds whom it comes from.
func Receive(c *fiber.Ctx, settings *config.Config, shares *limit.Shares) *Request {
	r := &Request{conn: inbound.Of(c.Context().Conn()), shares: shares}
	r.ID, r.Address, r.Start = RequestID(c), clientAddress(c, settings.TrustedProxies), c.Context().Time()
	c.Set(fiber.HeaderXRequestID, r.ID)
	return r
}

// Context ends when the request's client has left.
func (r *Request) Context() context.Context { return r.conn.Context() }

type heldKey struct{}

// Hold gives the request one of a team's places among the open connections, and opens its account.
func (r *Request) Hold(c *fiber.Ctx, team string) error {
	r.shares.Pacer.Saw(team, r.Start)
	if r.shares.Cores.Jobs(team) >= maxHeavyJobs {
		return fault.Limited("cpu", 5*time.Second,
			"Many of the team's calls are waiting their turn for heavy work (heavy_percent). Try again shortly.")
	}
	if !r.shares.Requests.Take(team) {
		return fault.Limited("connections", time.Second,
			"The team has its share of the gateway's connections in use (max_connections). Try again shortly.")
	}
	r.Account = &limit.Account{Team: team}
	c.Context().SetUserValue(heldKey{}, r) // fasthttp closes a request's values after its response
	if !r.conn.Pin() {
		return fault.New(fault.Canceled, "The connection was closed to make room for another.")
	}
	return nil
}

// Close gives back all that a held request has. The server calls it.
func (r *Request) Close() error {
	for _, memory := range r.memory {
		memory.Release()
	}
	limit.Recycle(r.response)
	r.shares.Requests.Give(r.Account.Team)
	r.conn.Unpin()
	r.result.Release()
	return nil
}

// Keep releases memory once a held request's response has been sent.
func (r *Request) Keep(memory *limit.Hold) {
	if memory != nil {
		r.memory = append(r.memory, memory)
	}
}

// Send makes a buffer a held request's response, and then recycles it.
func (r *Request) Send(c *fiber.Ctx, buffer []byte) {
	r.response = buffer
	c.Response().SetBodyRaw(buffer)
}

// SendResult makes a result's body, or its stream, a held request's response, and then releases the result.
func (r *Request) SendResult(c *fiber.Ctx, result *backend.Result) {
	r.result = result
	if result.Stream != nil {
		c.Response().SetBodyStream(result.Stream, result.Length)
		result.Stream = nil // the server closes it
	} else {
		c.Response().SetBodyRaw(result.Body)
	}
}

// RequestID returns the caller's X-Request-Id if it is safe to repeat, else a new one.
func RequestID(c *fiber.Ctx) string {
	given := c.Request().Header.Peek(fiber.HeaderXRequestID)
	unsafe := func(b byte) bool {
		return (b < 'a' || b > 'z') && (b < 'A' || b > 'Z') && (b < '0' || b > '9') && b != '_' && b != '-'
	}
	if len(given) < 8 || len(given) > 64 || slices.ContainsFunc(given, unsafe) {
		return telemetry.NewRequestID()
	}
	return string(given)
}

// clientAddress returns the peer's address or, behind trusted proxies, the
// nearest address in X-Forwarded-For that is not one of them.
func clientAddress(c *fiber.Ctx, proxies config.Networks) netip.Addr {
	address, _ := netip.AddrFromSlice(c.Context().RemoteIP())
	address = address.Unmap()
	if !proxies.Contains(address) {
		return address
	}
	hops := strings.Split(string(bytes.Join(c.Request().Header.PeekAll(fiber.HeaderXForwardedFor), []byte(","))), ",")
	for _, hop := range slices.Backward(hops) {
		hop = strings.TrimSpace(hop)
		forwarded, err := netip.ParseAddr(hop)
		if err != nil {
			withPort, err := netip.ParseAddrPort(hop)
			if err != nil {
				break
			}
			forwarded = withPort.Addr()
		}
		address = forwarded.Unmap().WithZone("")
		if !proxies.Contains(address) {
			break
		}
	}
	return address
}
