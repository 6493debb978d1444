package chassis

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// Code is a kind of failure: its HTTP status and the name that programs read.
type Code struct {
	Status int
	Name   string
}

// The codes that the chassis itself answers with. [Config.Rename] replaces them.
var (
	MissingToken      = Code{http.StatusUnauthorized, "missing_token"}
	InvalidToken      = Code{http.StatusUnauthorized, "invalid_token"}
	InsufficientScope = Code{http.StatusForbidden, "insufficient_scope"}
	Forbidden         = Code{http.StatusForbidden, "forbidden"}
	NotFound          = Code{http.StatusNotFound, "not_found"}
	MethodNotAllowed  = Code{http.StatusMethodNotAllowed, "method_not_allowed"}
	TooLarge          = Code{http.StatusRequestEntityTooLarge, "payload_too_large"}
	UnsupportedMedia  = Code{http.StatusUnsupportedMediaType, "unsupported_media_type"}
	InvalidRequest    = Code{http.StatusUnprocessableEntity, "invalid_request"}
	Internal          = Code{http.StatusInternalServerError, "internal_error"}
	Unavailable       = Code{http.StatusServiceUnavailable, "backend_unavailable"}
)

// Error is a failure that the caller may read. Any other error that a handler
// returns is logged, and answered with [Internal].
type Error struct {
	Code    Code
	Message string
	Details map[string]any
	Header  http.Header
}

// Errorf returns an error of this kind.
func (c Code) Errorf(format string, args ...any) *Error {
	return &Error{Code: c, Message: fmt.Sprintf(format, args...), Details: map[string]any{}, Header: http.Header{}}
}

func (e *Error) Error() string { return e.Code.Name + ": " + e.Message }

// With adds a detail to e and returns it.
func (e *Error) With(key string, value any) *Error {
	e.Details[key] = value
	return e
}

// WithHeader adds a reply header, such as Retry-After, to e and returns it.
func (e *Error) WithHeader(name, value string) *Error {
	e.Header.Set(name, value)
	return e
}

// Problem is one thing wrong with a request. Path is a parameter's name or a
// place in the body, such as "package.attempts[0].what".
type Problem struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

// maxProblems keeps a reply small however much is wrong with the request.
const maxProblems = 20

// Invalid is an [InvalidRequest] that lists problems under details.errors and
// repeats them in its message.
func Invalid(problems ...Problem) *Error {
	problems = problems[:min(len(problems), maxProblems)]
	lines := make([]string, len(problems))
	for i, problem := range problems {
		lines[i] = strings.TrimPrefix(problem.Path+": "+problem.Message, ": ")
	}
	return InvalidRequest.Errorf("%s", strings.Join(lines, "; ")).With("errors", problems)
}

// Invalidf is [Invalid] with one problem.
func Invalidf(path, format string, args ...any) *Error {
	return Invalid(Problem{Path: path, Message: fmt.Sprintf(format, args...)})
}

// errorReply is an [Error] as it is sent.
type errorReply struct {
	Body errorBody `json:"error"`

	status int
	header http.Header
}

type errorBody struct {
	Code      string         `json:"code"`
	Message   string         `json:"message"`
	RequestID string         `json:"request_id"`
	Details   map[string]any `json:"details,omitempty"`
}

func (r *errorReply) Error() string           { return r.Body.Message }
func (r *errorReply) GetStatus() int          { return r.status }
func (r *errorReply) GetHeaders() http.Header { return r.header }

func replyTo(ctx context.Context, err error) *errorReply {
	call := callFrom(ctx)
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		if ctx.Err() == nil {
			call.log.ErrorContext(ctx, "request failed", "request_id", call.id, "error", err)
		}
		failure = Internal.Errorf("The service failed. Its log has the cause under this request id.")
	}
	code, renamed := call.rename[failure.Code]
	if !renamed {
		code = failure.Code
	}
	return &errorReply{
		Body:   errorBody{Code: code.Name, Message: failure.Message, RequestID: call.id, Details: failure.Details},
		status: code.Status, header: failure.Header,
	}
}

// WriteError answers a request with err, for middleware. Handlers return theirs.
func WriteError(w http.ResponseWriter, r *http.Request, err error) {
	reply := replyTo(r.Context(), err)
	maps.Copy(w.Header(), reply.header)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.status)
	_ = json.NewEncoder(w).Encode(reply)
}

// fromHuma translates a failure that huma found before the handler ran.
func fromHuma(status int, message string, causes []error) error {
	if status >= http.StatusInternalServerError {
		return errors.Join(append(causes, errors.New(message))...)
	}
	var problems []Problem
	for _, cause := range causes {
		if own, ok := errors.AsType[*Error](cause); ok {
			return own
		}
		problem := Problem{Message: cause.Error()}
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			_, path, _ := strings.Cut(detail.Location, ".") // drops "body", "query" or "path"
			problem = Problem{Path: fmt.Sprintf("%.200s", path), Message: fmt.Sprintf("%.300s", detail.Message)}
		}
		problems = append(problems, problem)
	}
	if len(problems) == 0 {
		return Invalidf("", "%s", message)
	}
	return Invalid(problems...)
}
