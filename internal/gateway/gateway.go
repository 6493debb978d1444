// Package gateway is the pipeline. Every call, from every door and to every kind
// of backend, goes through [Endpoint.Run]. It knows nothing of HTTP.
package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/backend/handler"
	"github.com/gatehouse-mcp/gatehouse/internal/caller"
	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/idempotency"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
)

// longCall is below the 60 s after which common clients and proxies give up.
const longCall = 45 * time.Second

// Gateway is what all endpoints share.
type Gateway struct {
	Backends    backend.Kinds
	DB          *store.DB
	Realms      *realm.Store
	Feed        *realm.Feed
	Limiter     *limit.Limiter
	Shares      *limit.Shares
	Idempotency *idempotency.Store
	Records     *audit.Recorder
	Metrics     *telemetry.Metrics
	// Tracer is nil when traces are off.
	Tracer *telemetry.Tracer
	Log    *telemetry.Log
	// Draining ends when the process begins to shut down.
	Draining context.Context
}

// Endpoint serves one product in one environment.
type Endpoint struct {
	*config.Endpoint
	Gateway *Gateway
	Config  *config.Config
	// Operations are in the order of [plugin.Plugin.Callable].
	Operations []*Operation
	Callers    *caller.Cache
	Addresses  *limit.Addresses
	Metrics    *telemetry.Endpoint
	Log        *slog.Logger

	byName map[string]*Operation
	// server answers the operations that have no Go code, and handlers those that have.
	server   backend.Backend
	handlers *handler.Backend
	polls    *limit.Polls
	// successors, once set, are the endpoints that a reload put in its place.
	successors atomic.Pointer[[]*Endpoint]
}

// Operation is a plugin's operation at one endpoint.
type Operation struct {
	*plugin.Operation
	// Long says that a call may stay silent for longer than clients and proxies wait.
	Long bool

	index   int
	metrics *telemetry.Tool
}

// Endpoints builds a configuration's endpoints, in its order. They inherit the state of those before, if any.
func (g *Gateway) Endpoints(c *config.Config, before []*Endpoint) ([]*Endpoint, error) {
	var endpoints []*Endpoint
	for _, settings := range c.Endpoints {
		e := &Endpoint{Endpoint: settings, Gateway: g, Config: c, byName: map[string]*Operation{}}
		e.inheritState(e.sameEndpoint(before))
		endpoints = append(endpoints, e)
		if err := e.build(); err != nil {
			Retire(endpoints, before)
			return nil, fmt.Errorf("%s in %s: %w", e.Plugin.Name, e.Environment, err)
		}
	}
	return endpoints, nil
}

// build makes all that the endpoint has not inherited.
func (e *Endpoint) build() (err error) {
	g := e.Gateway
	e.Metrics = g.Metrics.Endpoint(e.Environment, e.Plugin.Name)
	e.Log = g.Log.With("environment", e.Environment, "product", e.Plugin.Name)
	setup := backend.Setup{Backend: e.Backend, Shares: g.Shares, Log: e.Log, Tracer: g.Tracer}
	e.handlers = &handler.Backend{Setup: setup}
	if e.Addresses == nil {
		e.Addresses = limit.NewAddresses(e.Limits.Address, e.Limits.AddressBurst)
	}
	if e.server == nil {
		if err := g.Backends.Check(e.Plugin); err != nil {
			return err
		}
		if e.server, err = g.Backends[e.Plugin.BackendKind](setup); err != nil {
			return err
		}
		e.polls = limit.NewPolls(e.Backend.PollsPerSecond)
	}
	for i, declared := range e.Plugin.Callable() {
		operation := &Operation{
			Operation: declared, index: i, metrics: e.Metrics.Tool(declared.Name),
			Long: declared.MaxWaits > 0 || setup.TimeoutOf(declared) > longCall && !declared.IsPrompt(),
		}
		e.Operations = append(e.Operations, operation)
		e.byName[declared.Name] = operation
	}
	e.Callers, err = caller.NewCache(caller.Setup{
		Endpoint: e.Endpoint, Config: e.Config, Server: e.server,
		Realms: g.Realms, Feed: g.Feed, Shares: g.Shares, Metrics: e.Metrics, Log: g.Log,
	})
	return err
}

// Operation returns the operation with this name, or nil.
func (e *Endpoint) Operation(name string) *Operation { return e.byName[name] }

// Probe returns why the backend is of no use now. It returns nil if there is none, or it cannot tell.
func (e *Endpoint) Probe(ctx context.Context) error {
	if prober, ok := e.server.(backend.Prober); ok && e.Plugin.NeedsBackend() {
		return prober.Probe(ctx)
	}
	return nil
}
