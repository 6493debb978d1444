package gateway

import (
	"context"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/inbound"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
)

// held is all that an admitted request holds until its response has been sent:
// its connection, one of its team's places, and memory.
type held struct {
	conn     *inbound.Conn
	places   *limit.Pool
	account  *limit.Account
	memory   []*limit.Hold
	reply    *backend.Reply
	response []byte
	large    bool
}

// maxHeavyJobs is how many of a team's calls may wait for a core before it is refused more.
const maxHeavyJobs = 64

type heldKey struct{}

var helds = sync.Pool{New: func() any { return new(held) }}

// Hold gives a request one of a team's places among the open connections.
func (e *Endpoint) Hold(c *fiber.Ctx, request *Request, team string) error {
	request.conn = inbound.Of(c.Context().Conn())
	e.gateway.Pacer.Saw(team, request.Start)
	if e.gateway.Cores.Jobs(team) >= maxHeavyJobs {
		return &fault.Error{
			Code: fault.RateLimited, RetryAfter: 5 * time.Second, Details: map[string]any{"limited_by": "cpu"},
			Message: "Many of the team's calls are waiting their turn for heavy work (heavy_percent). Try again shortly.",
		}
	}
	if !e.gateway.Requests.Take(team) {
		return &fault.Error{
			Code: fault.RateLimited, RetryAfter: time.Second, Details: map[string]any{"limited_by": "connections"},
			Message: "The team has its share of the gateway's connections in use (max_connections). Try again shortly.",
		}
	}
	h := helds.Get().(*held)
	h.conn, h.places, h.account = request.conn, e.gateway.Requests, &limit.Account{Team: team}
	request.held = h
	c.Context().SetUserValue(heldKey{}, h) // fasthttp closes a request's values after its response
	if !request.conn.Pin() {
		return fault.New(fault.Canceled, "The connection was closed to make room for another.")
	}
	return nil
}

// Close implements [io.Closer].
func (h *held) Close() error {
	for _, memory := range h.memory {
		memory.Release()
	}
	h.reply.Close()
	limit.Recycle(h.response)
	h.places.Give(h.account.Team)
	h.conn.Unpin()
	clear(h.memory)
	*h = held{memory: h.memory[:0]}
	helds.Put(h)
	return nil
}

// Context ends when the request's client has left.
func (r *Request) Context() context.Context { return r.conn.Context() }

// account is the request's own or, for a call that no HTTP request holds, a new one.
func (r *Request) account() *limit.Account {
	if r.held == nil {
		return &limit.Account{Team: r.Caller.Team.ID}
	}
	return r.held.account
}

// Large reports whether the request's body is large enough for work on it to wait its turn.
func (r *Request) Large() bool { return r.held != nil && r.held.large }

// Keep releases memory once an admitted request's response has been sent.
func (r *Request) Keep(memory *limit.Hold) {
	if memory != nil {
		r.held.memory = append(r.held.memory, memory)
	}
}

// Send makes a buffer an admitted request's response, and then recycles it.
func (r *Request) Send(c *fiber.Ctx, buffer []byte) {
	r.held.response = buffer
	c.Response().SetBodyRaw(buffer)
}

// SendReply makes a reply's body an admitted request's response, and then closes the reply.
func (r *Request) SendReply(c *fiber.Ctx, reply *backend.Reply) {
	r.held.reply = reply
	c.Response().SetBodyRaw(reply.Body())
}

// Reserve returns the team's memory for a reply of this size that the gateway makes itself.
func (e *Endpoint) Reserve(ctx context.Context, request *Request, size int) (*limit.Hold, error) {
	return e.backend.Reserve(ctx, request.account(), size)
}

// InTurn does work at once or, if it is heavy, in the team's turn on a core that
// ordinary calls can spare. The work must not wait for memory or for another turn.
func (e *Endpoint) InTurn(request *Request, heavy bool, work func()) {
	if heavy {
		leave, _ := e.gateway.Cores.Enter(context.Background(), request.account().Team) // only its context could fail it
		defer leave()
	}
	work()
}
