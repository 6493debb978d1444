package gateway

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// ErrorBody is an error on the wire, at both doors. Backends that use the same
// form keep their own codes.
type ErrorBody struct {
	Error struct {
		Code      string         `json:"code"`
		Message   string         `json:"message"`
		RequestID string         `json:"request_id"`
		Details   map[string]any `json:"details"`
	} `json:"error"`
}

// ErrorJSON returns an error's body under the given code.
func ErrorJSON(code string, failure *fault.Error, requestID string) []byte {
	var body ErrorBody
	body.Error.Code, body.Error.Message, body.Error.RequestID, body.Error.Details = code, failure.Message, requestID, map[string]any{}
	maps.Copy(body.Error.Details, failure.Details)
	if failure.RetryAfter > 0 {
		body.Error.Details["retry_after_seconds"] = failure.RetrySeconds()
	}
	var encoded bytes.Buffer
	_ = schema.Encode(&encoded, body) // details hold only JSON values
	return bytes.TrimSpace(encoded.Bytes())
}

// ErrorJSON returns an error's body, under the product's name for its code.
func (e *Endpoint) ErrorJSON(request *Request, failure *fault.Error) []byte {
	return ErrorJSON(cmp.Or(failure.Name, e.Plugin.Errors[failure.Code].Code, string(failure.Code)), failure, request.ID)
}

// SendError answers with an error's HTTP status, headers and body.
func (e *Endpoint) SendError(c *fiber.Ctx, request *Request, failure *fault.Error) error {
	status := cmp.Or(failure.Status, e.Plugin.Errors[failure.Code].Status, failure.Code.Status())
	if status == fiber.StatusUnauthorized {
		// It names no scope: clients would then ask for only those.
		challenge := `Bearer resource_metadata="` + e.OriginAsAsked(c) + e.MetadataPath() + `"`
		if failure.Code != fault.MissingToken {
			challenge += `, error="invalid_token"`
		}
		c.Set(fiber.HeaderWWWAuthenticate, challenge)
	}
	if failure.RetryAfter > 0 {
		c.Set(fiber.HeaderRetryAfter, strconv.Itoa(failure.RetrySeconds()))
	}
	c.Set(fiber.HeaderContentType, fiber.MIMEApplicationJSON)
	return c.Status(status).Send(e.ErrorJSON(request, failure))
}

// OverLimit returns the error that names a used-up limit, or nil.
func OverLimit(verdict limit.Verdict) error {
	if verdict.Allowed() {
		return nil
	}
	quota := verdict.Refused
	refusal := &fault.Error{Code: fault.RateLimited, RetryAfter: verdict.RetryAfter}
	refusal.Message = fmt.Sprintf("The %s limit of %s is used up. Try again in %d s.", quota.Name, quota.Rate, refusal.RetrySeconds())
	return refusal.With("limited_by", quota.Name).With("limit", quota.Rate.Count).With("window_seconds", int(quota.Rate.Per.Seconds()))
}

// RefusalReason returns the metric label of one of the gateway's own errors.
func RefusalReason(refusal *fault.Error) string {
	if name, ok := refusal.Details["limited_by"]; ok {
		return fmt.Sprint(name, "_limit")
	}
	if layer, ok := refusal.Details["layer"]; ok {
		return fmt.Sprint(layer, "_policy")
	}
	if refusal.Code == fault.Internal && refusal.Status == fiber.StatusServiceUnavailable {
		return "database_unavailable"
	}
	return string(refusal.Code)
}
