package telemetry

import (
	"context"
	"log/slog"
	"net/netip"
	"time"
)

// CallLog writes one credential's "call" lines.
type CallLog struct{ handler slog.Handler }

// Calls returns a credential's log.
func (l *Log) Calls(environment, product, team, credentialID string) CallLog {
	return CallLog{l.With("environment", environment, "product", product, "team", team, "credential", credentialID).Handler()}
}

// Call is what the log says of one call.
type Call struct {
	Tool, Outcome, Door, RequestID string
	Address                        netip.Addr
	Took, InBackend                time.Duration
	Replayed                       bool
	TraceID                        string
	// Cause makes the line an error.
	Cause error
}

// Write logs a call that ended at the given time.
func (l CallLog) Write(at time.Time, call *Call) {
	line := slog.NewRecord(at, slog.LevelInfo, "call", 0)
	line.AddAttrs(
		slog.String("tool", call.Tool), slog.String("outcome", call.Outcome), slog.String("door", call.Door),
		slog.String("request_id", call.RequestID), slog.String("address", call.Address.WithZone("").String()),
		slog.Int64("duration_us", call.Took.Microseconds()), slog.Int64("backend_us", call.InBackend.Microseconds()),
	)
	if call.Replayed {
		line.AddAttrs(slog.Bool("replayed", true))
	}
	if call.TraceID != "" {
		line.AddAttrs(slog.String("trace_id", call.TraceID))
	}
	if call.Cause != nil {
		line.Level = slog.LevelError
		line.AddAttrs(slog.String("cause", call.Cause.Error()))
	}
	_ = l.handler.Handle(context.Background(), line) // there is nowhere to report that the log failed
}
