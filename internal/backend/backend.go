// Package backend is what the pipeline asks of anything that answers calls. Each
// kind of backend is a package below this one, with a function of the type [Open].
package backend

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Backend answers one endpoint's calls. It may also be a [Prober], and an [io.Closer],
// which is closed when it gets no new calls. Those in progress must still finish,
// also one that has yet to be prepared or sent.
type Backend interface {
	// Prepare turns an operation and its validated arguments into a request. It sends nothing.
	Prepare(operation *plugin.Operation, arguments sdk.Arguments) (Request, error)
}

// Request is one call, ready to be sent.
type Request interface {
	// Targets names what it acts on, such as ids. They are all that its audit row keeps of the arguments.
	Targets() []string
	// Send sends it, a write at most once, and gives up when ctx ends. The failure of a
	// write that may have taken effect must pass through [Uncertain]. If the backend
	// refuses the call in words that the caller may read, they are a result beside the error.
	Send(ctx context.Context, envelope *Envelope) (*Result, error)
}

// Prober is a backend that can be tested without a call.
type Prober interface {
	// Probe returns why the backend is of no use now, or nil.
	Probe(ctx context.Context) error
}

// Open makes a backend of one kind. It must not wait for the network.
type Open func(Setup) (Backend, error)

// Kinds are the kinds of backend that a binary has, by the name that a plugin gives under backend_kind.
type Kinds map[string]Open

// Check refuses a plugin whose kind of backend is not among them.
func (k Kinds) Check(p *plugin.Plugin) error {
	if k[p.BackendKind] == nil {
		return fmt.Errorf("the backend_kind of %s is %q, but this gateway has only: %s",
			p.Name, p.BackendKind, strings.Join(slices.Sorted(maps.Keys(k)), ", "))
	}
	return nil
}

// Setup is an endpoint's settings for its backend, and what the backend shares with its process.
type Setup struct {
	config.Backend
	Shares *limit.Shares
	Log    *slog.Logger
	// Tracer is nil when traces are off.
	Tracer *telemetry.Tracer
}

// Envelope is what goes with a request. Nothing else of the caller's does.
type Envelope struct {
	RequestID string
	// Auth tells the backend who calls.
	Auth Header
	// Team is the id of the team that the reply is for, or "" if that is not known.
	Team string
	// Account says whose shares of memory and connections the request takes.
	Account *limit.Account
	// Large says that the arguments are large enough for work on them to wait its turn.
	Large bool
	// Host lets Go code act as the caller.
	Host sdk.Host
	// TestsAuth says that the request asks whether Auth is any good, so any answer is a result, whatever its status.
	TestsAuth bool
	Passed
}

// Header is a name and a value. It is left out if its value is empty.
type Header struct{ Name, Value string }

// Passed is what is handed on from the caller.
type Passed struct {
	TraceParent, TraceState     string
	IdempotencyKey, IfNoneMatch string
	Upload                      *Upload
}

// Upload is a file on its way to the backend. Length is -1 if it is unknown.
type Upload struct {
	ContentType string
	Length      int
	Body        io.Reader
}

// Uncertain adds to the failure of a write that it may have taken effect.
func Uncertain(operation *plugin.Operation, failure *fault.Error) *fault.Error {
	if operation.Access != plugin.Read {
		failure.Message += " The outcome is unknown: the change may have been made, so check before trying again."
		return failure.With("outcome", "unknown")
	}
	return failure
}

// ClientLeft is the failure of a call whose context was canceled.
func ClientLeft() *fault.Error {
	return fault.New(fault.Canceled, "The client left before the answer.")
}
