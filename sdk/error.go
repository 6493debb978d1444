package sdk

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

// Origin says where an error arose.
type Origin uint8

// The origins.
const (
	FromPlugin  Origin = iota // a handler made it
	FromCaller                // the request or its credential is at fault
	FromPolicy                // a scope, a rule or a limit refused the call
	FromGateway               // the gateway failed, or has no room
	FromBackend               // the backend refused the call, or failed
)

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
	Origin     Origin
	// Cause goes to the log and never to the caller.
	Cause error
}

// Errorf returns an error for a handler's caller. The message should say what to change.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the code of the [*Error] in err's chain. That of any other
// error is [Internal], and that of nil is "".
func CodeOf(err error) Code {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Code
	}
	if err != nil {
		return Internal
	}
	return ""
}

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

// Error returns the message.
func (e *Error) Error() string { return e.Message }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }
