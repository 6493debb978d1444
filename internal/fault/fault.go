// Package fault makes the gateway's own errors. They are all an [sdk.Error]: a stable
// code, a message that is safe to show, details, an origin, and a cause that only the log sees.
package fault

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Error is public, since plugins return it too.
type Error = sdk.Error

// Code is likewise.
type Code = sdk.Code

// The platform's codes.
const (
	MissingToken         = sdk.MissingToken
	InvalidToken         = sdk.InvalidToken
	TokenExpired         = sdk.TokenExpired
	TokenRevoked         = sdk.TokenRevoked
	WrongTokenType       = sdk.WrongTokenType
	InsufficientScope    = sdk.InsufficientScope
	Forbidden            = sdk.Forbidden
	InvalidRequest       = sdk.InvalidRequest
	NotFound             = sdk.NotFound
	MethodNotAllowed     = sdk.MethodNotAllowed
	Conflict             = sdk.Conflict
	PayloadTooLarge      = sdk.PayloadTooLarge
	UnsupportedMediaType = sdk.UnsupportedMediaType
	RateLimited          = sdk.RateLimited
	Canceled             = sdk.Canceled
	Internal             = sdk.Internal
	BackendUnavailable   = sdk.BackendUnavailable
	Timeout              = sdk.Timeout
)

// origins are those of the codes that are not the caller's fault.
var origins = map[Code]sdk.Origin{
	InsufficientScope:  sdk.FromPolicy,
	Forbidden:          sdk.FromPolicy,
	RateLimited:        sdk.FromPolicy,
	Internal:           sdk.FromGateway,
	BackendUnavailable: sdk.FromBackend,
	Timeout:            sdk.FromBackend,
}

// New returns an error with its code's usual origin. The message tells the caller what to change.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), Origin: cmp.Or(origins[code], sdk.FromCaller)}
}

// Limited refuses a call because the named limit is used up.
func Limited(by string, retryAfter time.Duration, format string, args ...any) *Error {
	refusal := New(RateLimited, format, args...)
	refusal.RetryAfter = retryAfter
	return refusal.With("limited_by", by)
}

// Unavailable reports that the gateway cannot reach its own database.
func Unavailable(cause error) *Error {
	return &Error{
		Code: Internal, Origin: sdk.FromGateway, Status: http.StatusServiceUnavailable, RetryAfter: 5 * time.Second,
		Message: "The gateway cannot reach its database, so nothing was done. Try again shortly.", Cause: cause,
	}
}

// OrUnavailable is for the errors of work on the database: any that is not an [Error] is the database's.
func OrUnavailable(err error) error {
	if _, known := errors.AsType[*Error](err); known || err == nil {
		return err
	}
	return Unavailable(err)
}

// From returns the [Error] in err's chain, or an internal error that hides err. It returns nil for nil.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok || err == nil {
		return known
	}
	return New(Internal, "The gateway failed to handle this request.").Because(err)
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool { return sdk.CodeOf(err) == code }

// Clip returns valid UTF-8 of about size bytes at most, for a message or a record.
func Clip(text string, size int) string {
	if len(text) > size {
		text = text[:size] + "…"
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
}

// Reason returns the metric label of one of the gateway's own errors.
func Reason(refusal *Error) string {
	if name, ok := refusal.Details["limited_by"]; ok {
		return fmt.Sprint(name, "_limit")
	}
	if layer, ok := refusal.Details["layer"]; ok {
		return fmt.Sprint(layer, "_policy")
	}
	if refusal.Code == Internal && refusal.Status == http.StatusServiceUnavailable {
		return "database_unavailable"
	}
	return string(refusal.Code)
}
