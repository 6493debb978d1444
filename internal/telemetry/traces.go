package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// Tracer exports spans over OTLP.
type Tracer struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
}

// NewTracer returns nil unless OpenTelemetry's standard variables ask for traces.
func NewTracer(ctx context.Context, version string, log *slog.Logger) (*Tracer, error) {
	setting := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	chosen := strings.ToLower(os.Getenv("OTEL_TRACES_EXPORTER"))
	if setting("ENDPOINT") == "" && chosen != "otlp" || chosen == "none" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		return nil, nil
	}
	var exporter sdk.SpanExporter
	var err error
	switch protocol := cmp.Or(setting("PROTOCOL"), "http/protobuf"); protocol {
	case "http/protobuf":
		exporter, err = otlptracehttp.New(ctx)
	case "grpc":
		exporter, err = otlptracegrpc.New(ctx)
	default:
		err = fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q; expected http/protobuf or grpc", protocol)
	}
	if err != nil {
		return nil, err
	}
	service, err := resource.New(ctx, resource.WithTelemetrySDK(),
		resource.WithAttributes(attribute.String("service.name", "gatehouse"),
			attribute.String("service.version", version)), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("cannot export traces", "error", err) }))
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))
	return &Tracer{provider, provider.Tracer("gatehouse")}, nil
}

// Close exports the spans that are left.
func (t *Tracer) Close(ctx context.Context) error { return t.provider.Shutdown(ctx) }

// Span is a step of a trace.
type Span struct {
	// Parent and State are the W3C headers that continue the trace below it.
	Parent, State string
	span          trace.Span
}

// Start opens a span under the W3C headers parent and state, which may be
// empty. The attributes are pairs of name and value.
func (t *Tracer) Start(name string, kind trace.SpanKind, parent, state string, attributes ...string) Span {
	headers := propagation.MapCarrier{"traceparent": parent, "tracestate": state}
	ctx, span := t.tracer.Start(propagation.TraceContext{}.Extract(context.Background(), headers), name, trace.WithSpanKind(kind))
	for i := 0; i < len(attributes); i += 2 {
		span.SetAttributes(attribute.String(attributes[i], attributes[i+1]))
	}
	clear(headers)
	propagation.TraceContext{}.Inject(ctx, headers)
	return Span{headers["traceparent"], headers["tracestate"], span}
}

// TraceID returns the trace's id, or "" for the zero Span.
func (s Span) TraceID() string {
	if s.span == nil {
		return ""
	}
	return s.span.SpanContext().TraceID().String()
}

// End closes the span, if it is not the zero Span.
func (s Span) End(outcome string) {
	if s.span == nil {
		return
	}
	if outcome != "ok" {
		s.span.SetAttributes(attribute.String("error.type", outcome))
		s.span.SetStatus(codes.Error, outcome)
	}
	s.span.End()
}
