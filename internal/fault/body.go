package fault

import (
	"cmp"
	"maps"
)

// Body is an error on the wire. Backends that use the same form keep their own codes.
type Body struct {
	Error struct {
		Code      string         `json:"code"`
		Message   string         `json:"message"`
		RequestID string         `json:"request_id"`
		Details   map[string]any `json:"details"`
	} `json:"error"`
}

// BodyOf returns an error's body, under the given code.
func BodyOf(code string, failure *Error, requestID string) (body Body) {
	details := map[string]any{}
	maps.Copy(details, failure.Details)
	if failure.RetryAfter > 0 {
		details["retry_after_seconds"] = failure.RetrySeconds()
	}
	body.Error.Code, body.Error.Message, body.Error.RequestID, body.Error.Details = code, failure.Message, requestID, details
	return body
}

// StatusOf returns an error's HTTP status.
func StatusOf(failure *Error) int { return cmp.Or(failure.Status, failure.Code.Status()) }
