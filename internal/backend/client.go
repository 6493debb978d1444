// Package backend owns the request to a product's service: how arguments
// become HTTP, and the deadline, size cap and concurrency cap around it. It
// follows no redirect and sends a write at most once.
package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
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

	requestIDHeader = "X-Request-Id"
	// fileBuffers is the size of a reply that weighs as much as a streamed file's socket buffers.
	fileBuffers = 256 << 10
)

// Client calls one endpoint's backend.
type Client struct {
	config config.Backend
	pool   *pool
	slots  *limit.Pool
	memory limit.Budget
	cores  *limit.Lanes
}

// Shared is what a client shares with the rest of its process.
type Shared struct {
	Memory *limit.Memory
	Cores  *limit.Lanes
	Log    *slog.Logger
}

// New returns a client. It connects when it is first used.
func New(backend config.Backend, shared Shared) (*Client, error) {
	base, err := url.Parse(backend.URL)
	if err != nil {
		return nil, err
	}
	secure := base.Scheme == "https"
	connections := &pool{
		address: fasthttp.AddMissingPort(base.Host, secure), idle: map[string][]*conn{},
		most: backend.MaxConcurrent, rest: usualRest, log: shared.Log,
	}
	if secure {
		if connections.settings, err = backend.TLS.Client(); err != nil {
			return nil, err
		}
		connections.settings.ServerName = base.Hostname()
	}
	return &Client{
		config: backend, pool: connections, slots: limit.NewPool(backend.MaxConcurrent), cores: shared.Cores,
		memory: limit.Budget{Memory: shared.Memory, Free: freeReply, Most: MaxReply, Weight: replyWeight},
	}, nil
}

// Envelope is what goes to the backend besides the arguments. No other header
// of the caller's does.
type Envelope struct {
	// Account says whose shares of memory and slots the request takes.
	Account *limit.Account
	// Team says whose reply it is. Without one, the request shares a connection
	// with others only if the backend echoes request ids.
	Team      string
	RequestID string
	Auth      Header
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

// Do sends the request, and gives up when ctx ends. Any HTTP answer is a reply,
// which the caller must close; an error is a [fault.Error] that says whether the
// request was sent.
func (c *Client) Do(ctx context.Context, request *Request, envelope *Envelope) (*Reply, error) {
	if !c.slots.Take(envelope.Account.Team) {
		return nil, &fault.Error{
			Code: fault.RateLimited, RetryAfter: time.Second, Details: map[string]any{"limited_by": "concurrency"},
			Message: "Too many calls to the backend are in progress (backend.max_concurrent), so this one was not sent. Try again shortly.",
		}
	}
	reply := replies.Get().(*Reply)
	reply.exchange = exchange{pool: c.pool, team: envelope.Team}
	reply.slots, reply.team = c.slots, envelope.Account.Team
	if err := c.fetch(ctx, request, envelope, reply); err != nil {
		reply.Close()
		return nil, c.explain(ctx, request.operation, err)
	}
	return reply, nil
}

// Reserve returns memory for a reply of this size that the gateway makes itself.
func (c *Client) Reserve(ctx context.Context, account *limit.Account, size int) (*limit.Hold, error) {
	asker := limit.Asker{Context: ctx, Account: account, Deadline: time.Now().Add(time.Duration(c.config.Timeout))}
	hold, err := c.memory.Grow(asker, nil, min(size, MaxReply))
	if err != nil {
		return nil, Overloaded("replies")
	}
	return hold, nil
}

// Timeout returns an operation's deadline.
func (c *Client) Timeout(operation *plugin.Operation) time.Duration {
	return cmp.Or(operation.Timeout, time.Duration(c.config.Timeout))
}

func (c *Client) fetch(ctx context.Context, request *Request, envelope *Envelope, reply *Reply) (err error) {
	operation, timeout := request.operation, c.Timeout(request.operation)
	deadline := time.Now().Add(timeout)
	asker := limit.Asker{Context: ctx, Account: envelope.Account, Deadline: deadline.Add(-timeout / 10)}
	if operation.Upload || operation.Download {
		if reply.Memory, err = c.memory.Grow(asker, nil, fileBuffers); err != nil {
			return Overloaded("files")
		}
	}
	out := fasthttp.AcquireRequest()
	defer fasthttp.ReleaseRequest(out)
	c.write(request, envelope, out)
	if err := c.send(ctx, operation, out, reply, deadline); err != nil {
		return err
	}
	reply.response.Header.SetNoDefaultContentType(true)
	if !operation.Download || reply.Status() != fasthttp.StatusOK {
		return reply.read(asker, c.memory, c.cores)
	}
	if reply.response.Header.ContentLength() > MaxFile {
		return errDownloadTooLarge
	}
	reply.streaming = true
	return nil
}

func (c *Client) write(request *Request, envelope *Envelope, out *fasthttp.Request) {
	out.Header.SetNoDefaultContentType(true)
	out.Header.SetUserAgent("gatehouse")
	request.write(c.config.URL, out)
	if !request.operation.Download {
		out.Header.Set("Accept", "application/json, */*;q=0.8")
	}
	for name, value := range c.config.Headers {
		out.Header.Set(name, value)
	}
	for _, header := range [...]Header{
		envelope.Auth,
		{requestIDHeader, envelope.RequestID},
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
}

// send repeats a request only if it is a read, once, after a failure that may be the connection's.
func (c *Client) send(ctx context.Context, operation *plugin.Operation, out *fasthttp.Request, reply *Reply, deadline time.Time) error {
	mayRepeat := operation.Access == plugin.Read && !out.IsBodyStream()
	err := reply.exchange.start(ctx, out, &reply.response, deadline)
	if !mayRepeat || !errors.Is(err, errNoReply) && !errors.Is(err, errOutOfStep) && !errors.Is(err, errGaveUp) {
		return err
	}
	reply.exchange.finish()
	reply.response.Reset()
	c.pool.closeIdle()
	return reply.exchange.start(ctx, out, &reply.response, deadline)
}

// Probe reports whether the backend answers HTTP at all.
func Probe(ctx context.Context, backend config.Backend) error {
	c, err := New(backend, Shared{limit.NewMemory(8 * MaxReply), limit.NewCores(), slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	root := &plugin.Operation{Method: "GET", Access: plugin.Read, Timeout: 5 * time.Second}
	reply, err := c.Do(ctx, &Request{operation: root, path: "/"}, &Envelope{Account: &limit.Account{}})
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err)
	}
	defer reply.Close()
	if status := reply.Status(); status >= fasthttp.StatusInternalServerError {
		return fmt.Errorf("it answers with status %d", status)
	}
	return nil
}
