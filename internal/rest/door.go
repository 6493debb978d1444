// Package rest is the REST door. It reads a request back into an operation and
// its arguments, so the backend gets what the pipeline builds from those and
// never the caller's own path, query, headers or JSON.
package rest

import (
	"mime"
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/edge"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
)

// Door serves one endpoint.
type Door struct {
	endpoint *edge.Edge
	routes   *routes
}

// New returns the endpoint's door.
func New(endpoint *edge.Edge) *Door { return &Door{endpoint, routesOf(endpoint.Endpoint)} }

// Serve answers one HTTP request.
func (d *Door) Serve(c *fiber.Ctx) error {
	e := d.endpoint
	request := e.Receive(c, policy.REST)
	// The origin may be shared with the product's own pages, so a browser must
	// neither render nor keep anything that comes through here.
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	c.Set(fiber.HeaderContentSecurityPolicy, "sandbox; default-src 'none'")
	c.Set(fiber.HeaderCacheControl, "no-store")
	if answered, err := e.CheckOrigin(c, "GET, POST, PUT, PATCH, DELETE"); answered {
		return nil
	} else if err != nil {
		return e.Refuse(c, request, err)
	}
	if err := e.Admit(c, request); err != nil {
		return e.Refuse(c, request, err)
	}
	route, segments, err := d.match(c)
	if err != nil {
		return e.Refuse(c, request, err)
	}
	call := gateway.Call{Operation: route.operation}
	call.Malformed = d.read(c, request, &call, route.template, segments)
	result, failure := e.Call(request.Context(), request, &call)
	setLimitHeaders(c, call.Limit, request.Start)
	if result == nil {
		return e.SendError(c, request, failure)
	}
	setResultHeaders(c, result)
	request.SendResult(c, result)
	return nil
}

func setLimitHeaders(c *fiber.Ctx, verdict limit.Verdict, start time.Time) {
	if verdict.First.Rate.Enforced() {
		c.Set("X-RateLimit-Limit", strconv.Itoa(verdict.First.Rate.Count))
		c.Set("X-RateLimit-Remaining", strconv.Itoa(verdict.Remaining))
		c.Set("X-RateLimit-Reset", strconv.FormatInt(start.Add(verdict.Reset+time.Second-1).Unix(), 10))
	}
}

// setResultHeaders sets all that passes from the backend to the caller, but for the body.
func setResultHeaders(c *fiber.Ctx, result *backend.Result) {
	header := &c.Response().Header
	header.SetStatusCode(result.StatusCode())
	header.SetContentType(result.ContentType)
	header.SetContentEncoding(result.Encoding)
	if result.ETag != "" {
		header.Set(fiber.HeaderETag, result.ETag)
	}
	if result.RetryAfter != "" {
		header.Set(fiber.HeaderRetryAfter, result.RetryAfter)
	}
	if result.Replayed {
		header.Set("Idempotent-Replayed", "true")
	}
	if result.Form == backend.Binary || result.Form == backend.Text {
		_, parameters, _ := mime.ParseMediaType(result.Disposition)
		c.Set(fiber.HeaderContentDisposition, mime.FormatMediaType("attachment", parameters))
	}
}
