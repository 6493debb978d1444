package telemetry

import (
	"io"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// CallLog writes one credential's "call" lines. They are nearly all of the log,
// and most of each is known beforehand, so they are joined here from their parts.
type CallLog struct {
	out  io.Writer
	whom []byte
}

// Calls returns a credential's log.
func (l *Log) Calls(environment, product, team, credentialID string) CallLog {
	whom := line(nil).text("environment", environment).text("product", product).text("team", team).text("credential", credentialID)
	return CallLog{l.out, whom}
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

var lines = sync.Pool{New: func() any { return new(line) }}

// Write logs a call that ended at the given time.
func (l CallLog) Write(at time.Time, call *Call) {
	kept, level := lines.Get().(*line), "INFO"
	if call.Cause != nil {
		level = "ERROR"
	}
	out := line(at.AppendFormat(append((*kept)[:0], `{"time":"`...), time.RFC3339Nano))
	out = append(append(out, '"').text("level", level).text("msg", "call"), l.whom...)
	out = out.text("tool", call.Tool).text("outcome", call.Outcome).text("door", call.Door).text("request_id", call.RequestID)
	out = append(call.Address.WithZone("").AppendTo(append(out.name("address"), '"')), '"')
	out = strconv.AppendInt(out.name("duration_us"), call.Took.Microseconds(), 10)
	out = strconv.AppendInt(out.name("backend_us"), call.InBackend.Microseconds(), 10)
	if call.Replayed {
		out = append(out.name("replayed"), "true"...)
	}
	if call.TraceID != "" {
		out = out.text("trace_id", call.TraceID)
	}
	if call.Cause != nil {
		out = out.text("cause", call.Cause.Error())
	}
	out = append(out, "}\n"...)
	_, _ = l.out.Write(out) // there is nowhere to report that the log failed
	*kept = out
	lines.Put(kept)
}

// line is a JSON object that is open, and already has a field.
type line []byte

func (l line) name(name string) line { return append(append(append(l, `,"`...), name...), `":`...) }

func (l line) text(name, text string) line {
	quoted, _ := jsontext.AppendQuote(l.name(name), text) // invalid UTF-8 becomes U+FFFD
	return quoted
}
