package telemetry

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/pause"
)

const (
	// flushInterval lets lines share a system call, which would cost more than the rest of the pipeline.
	flushInterval = 100 * time.Millisecond
	// Past eagerSize, lines are written at once. Past maxUnwritten, they are dropped.
	eagerSize, maxUnwritten = 256 << 10, 4 << 20
	// lastFlush is how long a process that is ending waits for its log to be read.
	lastFlush = 2 * time.Second
)

// Log is the JSON log.
type Log struct {
	*slog.Logger
	out io.Writer
}

// NewLog returns a log that never makes anyone wait: while out is not read, it
// drops lines. Call flush before exiting.
func NewLog(out io.Writer) (log *Log, flush func()) {
	q := &queue{eager: make(chan struct{}, 1)}
	log = NewDirectLog(q)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		q.drain(ctx, out, log.Logger)
	}()
	return log, func() {
		stop()
		pause.For(lastFlush, stopped)
	}
}

// NewDirectLog returns a log that writes each line at once. Out must be safe
// for concurrent use.
func NewDirectLog(out io.Writer) *Log { return &Log{slog.New(slog.NewJSONHandler(out, nil)), out} }

// CountDropped has count called for each line that is dropped from now on.
func (l *Log) CountDropped(count func()) {
	if q, ok := l.out.(*queue); ok {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.count = count
	}
}

// queue holds whole lines until they are written.
type queue struct {
	eager chan struct{}

	mu      sync.Mutex
	lines   []byte
	dropped int // since the log last said so
	count   func()
}

func (q *queue) Write(line []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.lines)+len(line) > maxUnwritten {
		q.drop(1)
		return len(line), nil
	}
	q.lines = append(q.lines, line...)
	if len(q.lines) > eagerSize && len(q.eager) == 0 {
		q.eager <- struct{}{}
	}
	return len(line), nil
}

func (q *queue) drop(lines int) {
	q.dropped += lines
	for i := 0; i < lines && q.count != nil; i++ {
		q.count()
	}
}

// drain writes until ctx ends, and then once more.
func (q *queue) drain(ctx context.Context, out io.Writer, log *slog.Logger) {
	var taken []byte
	for last := false; !last; {
		select {
		case <-ctx.Done():
			last = true
		case <-q.eager:
		case <-time.After(flushInterval):
		}
		q.mu.Lock()
		taken, q.lines = q.lines, taken[:0]
		q.mu.Unlock()
		if len(taken) == 0 {
			continue
		}
		written, err := out.Write(taken)
		if dropped := q.settle(taken[written:]); dropped > 0 && err == nil {
			log.Warn("log lines were dropped, since they were not read in time", "lines", dropped)
		}
	}
}

// settle counts what could not be written. After a write that was whole, it
// returns how many lines have been dropped since the one before.
func (q *queue) settle(unwritten []byte) (dropped int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(unwritten) > 0 {
		q.drop(bytes.Count(unwritten, []byte("\n")))
		return 0
	}
	dropped, q.dropped = q.dropped, 0
	return dropped
}
