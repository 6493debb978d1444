// Package rest is the REST door. It reads a request back into an operation and
// its arguments, so the backend gets what the pipeline builds from those and
// never the caller's own path, query, headers or JSON.
package rest

import (
	"mime"
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
)

// replyHeaders are all that pass from the backend to the caller, besides the content type.
var replyHeaders = []string{fiber.HeaderETag, fiber.HeaderRetryAfter}

// Door serves one endpoint.
type Door struct {
	endpoint *gateway.Endpoint
	routes   *routes
}

// New returns the endpoint's door.
func New(endpoint *gateway.Endpoint) *Door { return &Door{endpoint, routesOf(endpoint)} }

// Serve answers one HTTP request.
func (d *Door) Serve(c *fiber.Ctx) error {
	e := d.endpoint
	call := gateway.Call{Request: e.Receive(c, policy.REST)}
	// The origin may be shared with the product's own pages, so a browser must
	// neither render nor keep anything that comes through here.
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	c.Set(fiber.HeaderContentSecurityPolicy, "sandbox; default-src 'none'")
	c.Set(fiber.HeaderCacheControl, "no-store")
	if answered, err := e.CheckOrigin(c, "GET, POST, PUT, PATCH, DELETE"); answered {
		return nil
	} else if err != nil {
		return e.Refuse(c, &call.Request, err)
	}
	if err := e.Admit(c, &call.Request); err != nil {
		return e.Refuse(c, &call.Request, err)
	}
	route, segments, err := d.match(c)
	if err != nil {
		return e.Refuse(c, &call.Request, err)
	}
	call.Operation = route.operation
	call.Malformed = d.read(c, &call, route.template, segments)
	result := e.Run(call.Context(), &call)
	return d.send(c, &call.Request, &result)
}

func (d *Door) send(c *fiber.Ctx, request *gateway.Request, result *gateway.Result) error {
	if limit := result.Limit; limit.First.Rate.Enforced() {
		c.Set("X-RateLimit-Limit", strconv.Itoa(limit.First.Rate.Count))
		c.Set("X-RateLimit-Remaining", strconv.Itoa(limit.Remaining))
		c.Set("X-RateLimit-Reset", strconv.FormatInt(request.Start.Add(limit.Reset+time.Second-1).Unix(), 10))
	}
	reply, response := result.Reply, c.Response()
	if reply == nil {
		return d.endpoint.SendError(c, request, result.Err)
	}
	response.SetStatusCode(reply.Status())
	response.Header.SetContentTypeBytes(reply.ContentType())
	for _, name := range replyHeaders {
		if value := reply.Header(name); len(value) > 0 {
			response.Header.SetBytesV(name, value)
		}
	}
	if result.Replayed {
		c.Set("Idempotent-Replayed", "true")
	}
	if result.Form == gateway.Binary || result.Form == gateway.Text {
		_, parameters, _ := mime.ParseMediaType(string(reply.Header(fiber.HeaderContentDisposition)))
		c.Set(fiber.HeaderContentDisposition, mime.FormatMediaType("attachment", parameters))
	}
	if reply.Streaming() {
		response.Header.SetContentEncodingBytes(reply.Header(fiber.HeaderContentEncoding))
		response.SetBodyStream(reply.Stream(), reply.Length()) // the server closes it
		return nil
	}
	request.SendReply(c, reply)
	return nil
}
