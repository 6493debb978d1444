// Package edge owns what HTTP needs before and after a call: finding its endpoint, the
// address limit, the origin check, authentication, reading the body, and error replies.
package edge

import (
	"bytes"
	"context"

	"github.com/gofiber/fiber/v2"
	"golang.org/x/time/rate"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
)

// Edge is one endpoint, as its doors use it.
type Edge struct {
	*gateway.Endpoint
	// refusalLog keeps strangers from filling the log.
	refusalLog *rate.Limiter
	damper     *damper
}

// New returns the edge that an endpoint's doors share.
func New(endpoint *gateway.Endpoint) *Edge {
	return &Edge{Endpoint: endpoint, refusalLog: rate.NewLimiter(10, 100), damper: newDamper()}
}

// Receive is the package's [Receive], for a request at one of the endpoint's doors.
func (e *Edge) Receive(c *fiber.Ctx, door policy.Door) *Request {
	request := Receive(c, e.Config, e.Gateway.Shares)
	request.Door = door
	return request
}

// Admit does all that comes before a door's own parsing: the address limit, then
// authentication, then the team's share of connections. It sets the request's caller.
func (e *Edge) Admit(c *fiber.Ctx, request *Request) (err error) {
	if err := e.LimitAddress(request); err != nil {
		return err
	}
	scheme, secret, _ := bytes.Cut(c.Request().Header.Peek(fiber.HeaderAuthorization), []byte(" "))
	secret = bytes.TrimSpace(secret)
	if len(secret) == 0 || !bytes.EqualFold(scheme, []byte("Bearer")) {
		return fault.New(fault.MissingToken, `Send a key in the header "Authorization: Bearer …".`)
	}
	if request.Caller, err = e.Callers.Authenticate(secret, request.Start); err != nil {
		return err
	}
	if err := request.Caller.CheckDoor(request.Door); err != nil {
		return err
	}
	return request.Hold(c, request.Caller.Team.ID)
}

// LimitAddress counts one request, or one more entry of a batch.
func (e *Edge) LimitAddress(request *Request) error {
	if e.Config.UnlimitedAddresses.Contains(request.Address) {
		return nil
	}
	return e.Addresses.Take(request.Address, request.Start).Err()
}

// LimitListing counts a request for what the endpoint offers, such as its tools.
func (e *Edge) LimitListing(request *Request) error {
	err := e.Gateway.Limiter.Take(request.Context(), request.Caller.Listings).Err()
	e.damper.damp(request, fault.From(err))
	return err
}

// Call runs one of the request's calls through the pipeline: see [gateway.Endpoint.Run].
func (e *Edge) Call(ctx context.Context, request *Request, call *gateway.Call) (*backend.Result, *fault.Error) {
	call.Request = request.Request
	result, err := e.Run(ctx, call)
	failure := fault.From(err)
	e.damper.damp(request, failure)
	return result, failure
}
