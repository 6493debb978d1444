package edge

import (
	"cmp"
	"log/slog"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// Refuse answers a request that never became a call, and counts it.
func (e *Edge) Refuse(c *fiber.Ctx, request *Request, err error) error {
	refusal := fault.From(err)
	e.Refused(request, fault.Reason(refusal), refusal.Cause)
	e.damper.damp(request, refusal)
	return e.SendError(c, request, refusal)
}

// Refused counts a request that never became a call. The reason is a label, so
// it must be the gateway's own word.
func (e *Edge) Refused(request *Request, reason string, cause error) {
	e.Metrics.Refused(reason)
	if e.refusalLog.Allow() {
		attributes := []any{"request_id", request.ID, "door", request.Door, "address", request.Address, "reason", reason}
		if cause != nil {
			attributes = append(attributes, slog.Any("cause", cause))
		}
		e.Log.Info("refused", attributes...)
	}
}

// SendError answers with an error's HTTP status, headers and body.
func (e *Edge) SendError(c *fiber.Ctx, request *Request, failure *fault.Error) error {
	status := cmp.Or(failure.Status, e.Plugin.Errors[failure.Code].Status, failure.Code.Status())
	if status == fiber.StatusUnauthorized {
		// It names no scope: clients would then ask for only those.
		challenge := `Bearer resource_metadata="` + OriginAsAsked(c, e.Endpoint.Endpoint) + e.MetadataPath() + `"`
		if failure.Code != fault.MissingToken {
			challenge += `, error="invalid_token"`
		}
		c.Set(fiber.HeaderWWWAuthenticate, challenge)
	}
	if failure.RetryAfter > 0 {
		c.Set(fiber.HeaderRetryAfter, strconv.Itoa(failure.RetrySeconds()))
	}
	c.Set(fiber.HeaderContentType, fiber.MIMEApplicationJSON)
	return c.Status(status).Send(ErrorJSON(e.Plugin, failure, request.ID))
}

// ErrorJSON returns an error's body, under the product's name for its code. The product may be nil.
func ErrorJSON(product *plugin.Plugin, failure *fault.Error, requestID string) []byte {
	code := string(failure.Code)
	if product != nil {
		code = cmp.Or(failure.Name, product.Errors[failure.Code].Code, code)
	}
	return []byte(schema.JSON(fault.BodyOf(code, failure, requestID)))
}
