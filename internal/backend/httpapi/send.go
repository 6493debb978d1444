package httpapi

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fasthttp"
	"go.opentelemetry.io/otel/trace"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

func (r *request) Send(ctx context.Context, envelope *backend.Envelope) (result *backend.Result, err error) {
	var span telemetry.Span
	if tracer := r.client.Tracer; tracer != nil && envelope.TraceParent != "" {
		method, path := r.operation.Method, r.operation.Path
		span = tracer.Start(method+" "+path, trace.SpanKindClient, envelope.TraceParent, envelope.TraceState,
			"http.request.method", method, "url.template", path)
		envelope.TraceParent, envelope.TraceState = span.Parent, span.State
	}
	result, err = r.exchange(ctx, envelope)
	span.End(spanOutcome(result, err))
	if err != nil || envelope.TestsAuth {
		return result, err
	}
	return r.readStatus(result, envelope)
}

// spanOutcome is that of one HTTP exchange, as OpenTelemetry names it.
func spanOutcome(result *backend.Result, err error) string {
	if err == nil && result.Status >= 400 {
		return strconv.Itoa(result.Status)
	}
	return cmp.Or(string(sdk.CodeOf(err)), "ok")
}

// exchange returns any HTTP answer as a result. Its error says whether the request was sent.
func (r *request) exchange(ctx context.Context, envelope *backend.Envelope) (*backend.Result, error) {
	c, team := r.client, envelope.Account.Team
	if !c.slots.Take(team) {
		return nil, fault.Limited("concurrency", time.Second,
			"Too many calls to the backend are in progress (backend.max_concurrent), so this one was not sent. Try again shortly.")
	}
	in := replies.Get().(*reply)
	in.exchange, in.client, in.slot, in.holdsSlot = exchange{pool: c.pool, team: envelope.Team}, c, team, true
	result := &backend.Result{}
	if err := r.fetch(ctx, envelope, in, result); err != nil {
		_ = in.Close()
		result.Release()
		return nil, c.explain(ctx, r.operation, err)
	}
	if result.Stream == nil {
		_ = in.Close()
	}
	return result, nil
}

func (r *request) fetch(ctx context.Context, envelope *backend.Envelope, in *reply, result *backend.Result) (err error) {
	operation, timeout := r.operation, r.client.TimeoutOf(r.operation)
	deadline := time.Now().Add(timeout)
	asker := limit.Asker{Context: ctx, Account: envelope.Account, Deadline: deadline.Add(-timeout / 10)}
	if operation.Upload || operation.Download {
		if result.Memory, err = r.client.Replies().Grow(asker, nil, fileBuffers); err != nil {
			return limit.Overloaded("files")
		}
	}
	out := fasthttp.AcquireRequest()
	defer fasthttp.ReleaseRequest(out)
	r.write(envelope, out)
	if err := r.start(ctx, out, in, deadline); err != nil {
		return err
	}
	in.readHead(result)
	result.Replayed = envelope.IdempotencyKey != "" && string(in.response.Header.Peek("Idempotent-Replayed")) == "true"
	if operation.Download && result.Status == fasthttp.StatusOK {
		return in.stream(result)
	}
	return in.readBody(asker, result)
}

// start repeats a request only if it is a read, once, after a failure that may be the connection's.
func (r *request) start(ctx context.Context, out *fasthttp.Request, in *reply, deadline time.Time) error {
	mayRepeat := r.operation.Access == plugin.Read && !out.IsBodyStream()
	err := in.exchange.start(ctx, out, &in.response, deadline)
	if !mayRepeat || !errors.Is(err, errNoReply) && !errors.Is(err, errOutOfStep) && !errors.Is(err, errGaveUp) {
		return err
	}
	in.exchange.finish()
	in.response.Reset()
	r.client.pool.closeIdle()
	return in.exchange.start(ctx, out, &in.response, deadline)
}

// write fills in the HTTP request.
func (r *request) write(envelope *backend.Envelope, out *fasthttp.Request) {
	out.Header.SetNoDefaultContentType(true)
	out.Header.SetUserAgent("gatehouse")
	out.Header.SetMethod(r.operation.Method)
	address := r.client.URL + r.path
	if len(r.query) > 0 {
		address += "?" + strings.ReplaceAll(r.query.Encode(), "+", "%20")
	}
	out.SetRequestURI(address)
	out.URI().DisablePathNormalizing = true
	for _, header := range r.headers {
		out.Header.Set(header[0], header[1])
	}
	if r.hasBody {
		out.Header.SetContentType(r.operation.BodyType)
		out.SetBodyRaw(r.encoded)
	}
	if !r.operation.Download {
		out.Header.Set("Accept", "application/json, */*;q=0.8")
	}
	for name, value := range r.client.Headers {
		out.Header.Set(name, value)
	}
	for _, header := range [...]backend.Header{
		envelope.Auth,
		{Name: requestIDHeader, Value: envelope.RequestID},
		{Name: "Traceparent", Value: envelope.TraceParent},
		{Name: "Tracestate", Value: envelope.TraceState},
		{Name: "Idempotency-Key", Value: envelope.IdempotencyKey},
		{Name: "If-None-Match", Value: envelope.IfNoneMatch},
	} {
		if header.Value != "" {
			out.Header.Set(header.Name, header.Value)
		}
	}
	if upload := envelope.Upload; upload != nil {
		out.Header.SetContentType(upload.ContentType)
		out.SetBodyStream(&capped{upload.Body, backend.MaxUpload, backend.ErrUploadTooLarge}, upload.Length)
	}
}
