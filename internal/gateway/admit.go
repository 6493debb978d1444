package gateway

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"log/slog"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/inbound"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
)

// Request is what the gateway knows of an HTTP request before a door reads it.
// Nothing in it points into Fiber's buffers.
type Request struct {
	ID      string
	Door    policy.Door
	Address netip.Addr
	Start   time.Time
	Caller  *Caller
	// Damped says that it has been held back, as part of a flood.
	Damped bool

	conn *inbound.Conn
	held *held // set once it is admitted
}

// Receive gives a request its id and finds whom it comes from.
func (e *Endpoint) Receive(c *fiber.Ctx, door policy.Door) Request {
	request := Request{ID: RequestID(c), Door: door, Address: ClientAddress(c, e.config.TrustedProxies), Start: c.Context().Time()}
	request.conn = inbound.Of(c.Context().Conn())
	c.Set(fiber.HeaderXRequestID, request.ID)
	return request
}

// Admit is the pipeline up to a door's own parsing: the address limit, then
// authentication, then the team's share of connections. It sets the request's caller.
func (e *Endpoint) Admit(c *fiber.Ctx, request *Request) (err error) {
	if err := e.LimitAddress(request); err != nil {
		return err
	}
	scheme, secret, _ := bytes.Cut(c.Request().Header.Peek(fiber.HeaderAuthorization), []byte(" "))
	if secret = bytes.TrimSpace(secret); len(secret) == 0 || !bytes.EqualFold(scheme, []byte("Bearer")) {
		return fault.New(fault.MissingToken, `Send a key in the header "Authorization: Bearer …".`)
	}
	if request.Caller, err = e.authenticate(secret, request.Start); err != nil {
		return err
	}
	if err := checkDoor(request.Caller, request.Door); err != nil {
		return err
	}
	return e.Hold(c, request, request.Caller.Team.ID)
}

func checkDoor(caller *Caller, door policy.Door) error {
	switch kind := caller.Credential.Kind; {
	case kind == plugin.Enrollment && door == policy.MCP:
		return fault.New(fault.WrongTokenType, "An enrollment secret only registers agents, over REST. Use the agent's token here.")
	case kind == plugin.OAuth && door == policy.REST:
		return fault.New(fault.WrongTokenType, "An OAuth token works only on its MCP endpoint. Use a key here.")
	}
	return nil
}

// LimitAddress counts one request, or one more entry of a batch.
func (e *Endpoint) LimitAddress(request *Request) error {
	if e.config.UnlimitedAddresses.Contains(request.Address) {
		return nil
	}
	return OverLimit(e.addresses.Take(request.Address, request.Start))
}

// LimitListing counts a request for what the endpoint offers, such as its tools.
// Those have the same rates as calls, and windows of their own.
func (e *Endpoint) LimitListing(request *Request) *fault.Error {
	refusal := fault.From(OverLimit(e.gateway.Limiter.Take(request.Context(), request.Caller.listings)))
	e.refusals.damp(request, refusal)
	return refusal
}

// Refuse answers a request that never became a call, and counts it.
func (e *Endpoint) Refuse(c *fiber.Ctx, request *Request, err error) error {
	refusal := fault.From(err)
	e.Refused(request, RefusalReason(refusal), refusal.Cause)
	e.refusals.damp(request, refusal)
	return e.SendError(c, request, refusal)
}

// Refused counts a request that never became a call. The reason is a label, so
// it must be the gateway's own word.
func (e *Endpoint) Refused(request *Request, reason string, cause error) {
	e.metrics.Refused(reason)
	if e.refusalLog.Allow() {
		attributes := []any{"request_id", request.ID, "door", request.Door, "address", request.Address, "reason", reason}
		if cause != nil {
			attributes = append(attributes, slog.Any("cause", cause))
		}
		e.log.Info("refused", attributes...)
	}
}

// RequestID returns the caller's X-Request-Id if it is safe to repeat, else a new one.
func RequestID(c *fiber.Ctx) string {
	given := c.Request().Header.Peek(fiber.HeaderXRequestID)
	if len(given) >= 8 && len(given) <= 64 && !slices.ContainsFunc(given, func(b byte) bool {
		return (b < 'a' || b > 'z') && (b < 'A' || b > 'Z') && (b < '0' || b > '9') && b != '_' && b != '-'
	}) {
		return string(given)
	}
	return newRequestID()
}

func newRequestID() string {
	var random [16]byte
	binary.LittleEndian.PutUint64(random[:], rand.Uint64())
	binary.LittleEndian.PutUint64(random[8:], rand.Uint64())
	return string(hex.AppendEncode(append(make([]byte, 0, 32), "req_"...), random[:12]))
}

// ClientAddress returns the peer's address or, behind trusted proxies, the
// nearest address in X-Forwarded-For that is not one of them.
func ClientAddress(c *fiber.Ctx, proxies config.Networks) netip.Addr {
	address, _ := netip.AddrFromSlice(c.Context().RemoteIP())
	if address = address.Unmap(); !proxies.Contains(address) {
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
		if address = forwarded.Unmap().WithZone(""); !proxies.Contains(address) {
			break
		}
	}
	return address
}
