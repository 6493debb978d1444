// Package backend owns the request to a product's service: how arguments
// become HTTP, and the deadline, size cap and concurrency cap around it. It
// follows no redirect and sends a write at most once.
package backend

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

const (
	// MaxReply is the size of the largest reply that is not a download.
	MaxReply = 8 << 20
	// MaxFile is the size of the largest upload or download.
	MaxFile = 10 << 20
)

// Client calls one endpoint's backend.
type Client struct {
	config config.Backend
	http   *fasthttp.HostClient
	slots  *limit.Pool
	memory *limit.Budget
}

// New returns a client. It connects when it is first used. Large replies take
// their memory, in bytes, from the pool.
func New(backend config.Backend, memory *limit.Pool) (*Client, error) {
	base, err := url.Parse(backend.URL)
	if err != nil {
		return nil, err
	}
	settings, err := backend.TLS.Client()
	if err != nil {
		return nil, err
	}
	settings.ServerName = base.Hostname()
	secure := base.Scheme == "https"
	return &Client{
		config: backend,
		slots:  limit.NewPool(backend.MaxConcurrent),
		memory: limit.NewBudget(memory, smallReply, MaxReply, replyWeight),
		http: &fasthttp.HostClient{
			Addr:                      fasthttp.AddMissingPort(base.Host, secure),
			IsTLS:                     secure,
			Name:                      "gatehouse",
			DialTimeout:               dialer(secure, settings),
			MaxConns:                  math.MaxInt32, // slots is the cap
			MaxIdleConnDuration:       30 * time.Second,
			MaxIdemponentCallAttempts: 1, // send decides what is safe to repeat
			ReadBufferSize:            16 << 10,
			ConnPoolStrategy:          fasthttp.LIFO,
			DisablePathNormalizing:    true,
			SecureErrorLogMessage:     true,
		},
	}, nil
}

// Envelope is what goes to the backend besides the arguments. No other header
// of the caller's does.
type Envelope struct {
	TeamID, RequestID string
	Auth              Header
	Passed
}

// Header is one HTTP header. It is left out if its value is empty.
type Header struct{ Name, Value string }

// Passed is what a door hands on from the caller.
type Passed struct {
	TraceParent, TraceState     string
	IdempotencyKey, IfNoneMatch string
	Upload                      *Upload
}

// Do sends the request. Any HTTP answer is a reply, which the caller must
// close; an error is a [fault.Error] that says whether the request was sent.
func (c *Client) Do(request *Request, envelope *Envelope) (*Reply, error) {
	if !c.slots.Take(envelope.TeamID, 1, time.Time{}) {
		return nil, &fault.Error{
			Code: fault.RateLimited, RetryAfter: time.Second, Details: map[string]any{"limited_by": "concurrency"},
			Message: "Too many calls to the backend are in progress (backend.max_concurrent), so this one was not sent. Try again shortly.",
		}
	}
	reply := replies.Get().(*Reply)
	err := c.exchange(request, envelope, reply)
	if teamID := envelope.TeamID; err == nil && reply.response.IsBodyStream() {
		reply.slot = func() { c.slots.Give(teamID, 1) }
	} else {
		c.slots.Give(teamID, 1)
	}
	if err != nil {
		reply.Close()
		return nil, c.explain(request.operation, err)
	}
	return reply, nil
}

// Timeout returns an operation's deadline.
func (c *Client) Timeout(operation *plugin.Operation) time.Duration {
	return cmp.Or(operation.Timeout, time.Duration(c.config.Timeout))
}

func (c *Client) exchange(request *Request, envelope *Envelope, reply *Reply) error {
	out := fasthttp.AcquireRequest()
	defer fasthttp.ReleaseRequest(out)
	out.Header.SetNoDefaultContentType(true)
	if err := request.write(c.config.URL, out); err != nil {
		return unsentError{err}
	}
	if !request.operation.Download {
		out.Header.Set("Accept", "application/json, */*;q=0.8")
	}
	for name, value := range c.config.Headers {
		out.Header.Set(name, value)
	}
	for _, header := range [...]Header{
		envelope.Auth,
		{"X-Request-Id", envelope.RequestID},
		{"Traceparent", envelope.TraceParent},
		{"Tracestate", envelope.TraceState},
		{"Idempotency-Key", envelope.IdempotencyKey},
		{"If-None-Match", envelope.IfNoneMatch},
	} {
		if header.Value != "" {
			out.Header.Set(header.Name, header.Value)
		}
	}
	if upload := envelope.Upload; upload != nil {
		out.Header.SetContentType(upload.ContentType)
		out.SetBodyStream(&capped{Reader: upload.Body, left: maxUpload, tooLarge: errUploadTooLarge}, upload.Length)
	}
	reply.response.StreamBody = true
	deadline := time.Now().Add(c.Timeout(request.operation))
	if err := c.send(request.operation, out, &reply.response, deadline); err != nil {
		return err
	}
	reply.response.Header.SetNoDefaultContentType(true)
	if !request.operation.Download || reply.Status() != fasthttp.StatusOK {
		return reply.read(c.memory, envelope.TeamID, deadline.Add(-c.Timeout(request.operation)/10))
	} else if reply.response.Header.ContentLength() > MaxFile {
		return errDownloadTooLarge
	}
	return nil
}

// send repeats a request only if that cannot repeat its effect: when the
// connection was found dead before sending, or, once, for a read.
func (c *Client) send(operation *plugin.Operation, out *fasthttp.Request, in *fasthttp.Response, deadline time.Time) error {
	for mayRepeat := operation.Access == plugin.Read && !out.IsBodyStream(); ; {
		err := c.http.DoDeadline(out, in, deadline)
		switch {
		case err == nil:
			return nil
		case errors.Is(err, errStale):
		case mayRepeat && (errors.Is(err, fasthttp.ErrConnectionClosed) || errors.Is(err, syscall.ECONNRESET)):
			mayRepeat = false
			c.http.CloseIdleConnections()
		default:
			return err
		}
	}
}

func (c *Client) explain(operation *plugin.Operation, err error) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return refusal
	}
	if _, unsent := errors.AsType[unsentError](err); unsent {
		return fault.New(fault.BackendUnavailable, "The backend cannot be reached, so nothing was sent. Try again later.").Because(err)
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() || errors.Is(err, fasthttp.ErrTimeout) {
		return Uncertain(operation, fault.New(fault.Timeout, "The backend did not answer within %s.", c.Timeout(operation)).Because(err))
	}
	if errors.Is(err, limit.ErrNoMemory) && operation.Access == plugin.Read {
		return Overloaded("replies")
	} else if errors.Is(err, limit.ErrNoMemory) { // clients repeat a 429 by themselves
		return Uncertain(operation, fault.New(fault.BackendUnavailable, "The gateway had no room for the backend's large reply (buffer_mib)."))
	}
	if errors.Is(err, limit.ErrTooLarge) || errors.Is(err, fasthttp.ErrBodyTooLarge) {
		return Uncertain(operation, fault.New(fault.BackendUnavailable, "The backend's reply is over the limit of %d MiB. Ask for less.", MaxReply>>20))
	}
	return Uncertain(operation, fault.New(fault.BackendUnavailable, "The backend's reply broke off or was not HTTP.").Because(err))
}

// Overloaded sheds a call for which there is no memory.
func Overloaded(what string) *fault.Error {
	return &fault.Error{
		Code: fault.RateLimited, RetryAfter: 5 * time.Second, Details: map[string]any{"limited_by": "memory"},
		Message: "The gateway is busy with other large " + what + " (buffer_mib). Try again shortly, or with less.",
	}
}

// Uncertain adds to the failure of a write that it may have taken effect.
func Uncertain(operation *plugin.Operation, failure *fault.Error) *fault.Error {
	if operation.Access != plugin.Read {
		failure.Message += " The outcome is unknown: the change may have been made, so check before trying again."
		return failure.With("outcome", "unknown")
	}
	return failure
}

// Probe reports whether the backend answers HTTP at all.
func (c *Client) Probe() error {
	reply, err := c.Do(&Request{operation: &plugin.Operation{Method: "GET", Access: plugin.Read, Timeout: 5 * time.Second}, path: "/"}, &Envelope{})
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err)
	}
	defer reply.Close()
	if status := reply.Status(); status >= fasthttp.StatusInternalServerError {
		return fmt.Errorf("it answers with status %d", status)
	}
	return nil
}
