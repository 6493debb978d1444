// Package fault owns the one error type that crosses the doors: a stable code,
// a message that is safe to show, details, and a cause that only the log sees.
package fault

import (
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Code is the platform's name for a kind of failure. A plugin may rename codes
// for its callers; metrics and records always use these.
type Code string

// The platform's codes.
const (
	MissingToken         Code = "missing_token"
	InvalidToken         Code = "invalid_token"
	TokenExpired         Code = "token_expired"
	TokenRevoked         Code = "token_revoked"
	WrongTokenType       Code = "wrong_token_type"
	InsufficientScope    Code = "insufficient_scope"
	Forbidden            Code = "forbidden"
	InvalidRequest       Code = "invalid_request"
	NotFound             Code = "not_found"
	MethodNotAllowed     Code = "method_not_allowed"
	Conflict             Code = "conflict"
	PayloadTooLarge      Code = "payload_too_large"
	UnsupportedMediaType Code = "unsupported_media_type"
	RateLimited          Code = "rate_limited"
	Canceled             Code = "canceled"
	Internal             Code = "internal_error"
	BackendUnavailable   Code = "backend_unavailable"
	Timeout              Code = "api_timeout"
)

var statuses = map[Code]int{
	MissingToken:         http.StatusUnauthorized,
	InvalidToken:         http.StatusUnauthorized,
	TokenExpired:         http.StatusUnauthorized,
	TokenRevoked:         http.StatusUnauthorized,
	WrongTokenType:       http.StatusUnauthorized,
	InsufficientScope:    http.StatusForbidden,
	Forbidden:            http.StatusForbidden,
	InvalidRequest:       http.StatusBadRequest,
	NotFound:             http.StatusNotFound,
	MethodNotAllowed:     http.StatusMethodNotAllowed,
	Conflict:             http.StatusConflict,
	PayloadTooLarge:      http.StatusRequestEntityTooLarge,
	UnsupportedMediaType: http.StatusUnsupportedMediaType,
	RateLimited:          http.StatusTooManyRequests,
	Canceled:             http.StatusRequestTimeout,
	Internal:             http.StatusInternalServerError,
	BackendUnavailable:   http.StatusBadGateway,
	Timeout:              http.StatusGatewayTimeout,
}

// Status returns the code's usual HTTP status, or 0 if it is not a platform code.
func (c Code) Status() int { return statuses[c] }

// Error is a failure as a caller is told of it.
type Error struct {
	Code    Code
	Message string
	Details map[string]any
	// Name, if set, is a product's own code, shown in place of Code.
	Name string
	// Status, if set, replaces the code's usual HTTP status.
	Status int
	// RetryAfter, if set, is when trying again may work.
	RetryAfter time.Duration
	// Cause goes to the log and never to the caller.
	Cause error
}

// New returns an error whose message tells the caller what to change.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unavailable reports that the gateway cannot reach its own database.
func Unavailable(cause error) *Error {
	return &Error{
		Code: Internal, Status: http.StatusServiceUnavailable, RetryAfter: 5 * time.Second, Cause: cause,
		Message: "The gateway cannot reach its database, so nothing was done. Try again shortly.",
	}
}

// From returns the [Error] in err's chain, or an internal error that hides err.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok || err == nil {
		return known
	}
	return New(Internal, "The gateway failed to handle this request.").Because(err)
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool { return err != nil && From(err).Code == code }

// With adds a detail.
func (e *Error) With(key string, value any) *Error {
	if e.Details == nil {
		e.Details = map[string]any{}
	}
	e.Details[key] = value
	return e
}

// Because sets the private cause.
func (e *Error) Because(cause error) *Error {
	e.Cause = cause
	return e
}

// RetrySeconds is RetryAfter in whole seconds, rounded up.
func (e *Error) RetrySeconds() int { return int((e.RetryAfter + time.Second - 1) / time.Second) }

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Cause }
