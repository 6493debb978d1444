package telemetry

import (
	"io"
	"log/slog"
	"time"

	"go.uber.org/zap/zapcore"
)

// Log is the JSON log.
type Log struct {
	*slog.Logger
	out io.Writer
}

// NewLog returns a log that writes to out ten times a second, since a system
// call for each line would cost more than the rest of the pipeline. Call flush
// before exiting.
func NewLog(out io.Writer) (log *Log, flush func()) {
	// Hiding out's Sync method keeps each flush from being an fsync.
	buffer := &zapcore.BufferedWriteSyncer{WS: zapcore.AddSync(struct{ io.Writer }{out}), FlushInterval: 100 * time.Millisecond}
	return NewDirectLog(buffer), func() { _ = buffer.Stop() }
}

// NewDirectLog returns a log that writes each line at once. Out must be safe
// for concurrent use.
func NewDirectLog(out io.Writer) *Log { return &Log{slog.New(slog.NewJSONHandler(out, nil)), out} }
