package telemetry

import (
	"io"
	"log/slog"
	"time"

	"go.uber.org/zap/zapcore"
)

// NewLog returns a JSON log that writes to out ten times a second, since a
// system call for each line would cost more than the rest of the pipeline.
// Call flush before exiting.
func NewLog(out io.Writer) (log *slog.Logger, flush func()) {
	// Hiding out's Sync method keeps each flush from being an fsync.
	buffer := &zapcore.BufferedWriteSyncer{WS: zapcore.AddSync(struct{ io.Writer }{out}), FlushInterval: 100 * time.Millisecond}
	return slog.New(slog.NewJSONHandler(buffer, nil)), func() { _ = buffer.Stop() }
}
