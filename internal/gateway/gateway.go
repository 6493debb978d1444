// Package gateway is the routing core. It owns the endpoints, finds the one
// that a request is for, and runs every call, from every door, through one
// pipeline: see [Endpoint.Run].
package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/identity"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/replay"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
)

// Gateway is what all endpoints share.
type Gateway struct {
	DB      *store.DB
	Realms  *realm.Store
	Feed    *realm.Feed
	Limiter *limit.Limiter
	// Teams share these: the bytes of bodies and replies, turns at heavy work, and
	// places for requests in progress.
	Memory   *limit.Memory
	Cores    *limit.Lanes
	Pacer    *limit.Pacer
	Requests *limit.Pool
	// Arriving is for teams' bodies until they are whole, and Strangers for those of unknown senders.
	Arriving, Strangers *limit.Memory

	Replays *replay.Store
	Records *audit.Recorder
	Metrics *telemetry.Metrics
	// Tracer is nil when traces are off.
	Tracer *telemetry.Tracer
	Log    *telemetry.Log
	// Draining ends when the process begins to shut down.
	Draining context.Context

	Waits *Waits
}

// Endpoint serves one product in one environment.
type Endpoint struct {
	*config.Endpoint
	// Operations are in the plugin's order.
	Operations []*Operation
	Signer     *identity.Signer
	History    *realm.History

	gateway   *Gateway
	config    *config.Config
	byName    map[string]*Operation
	policy    *policy.Policy
	backend   *backend.Client
	addresses *limit.Addresses
	callers   *otter.Cache[realm.Ref, *Caller]
	polls     *pollBudget
	metrics   *telemetry.Endpoint
	log       *slog.Logger
	// refusalLog keeps strangers from filling the log.
	refusalLog *rate.Limiter
	refusals   *damper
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

// longCall is below the 60 s after which common clients and proxies give up.
const longCall = 45 * time.Second

// Endpoints builds a configuration's endpoints, in its order.
func (g *Gateway) Endpoints(c *config.Config) ([]*Endpoint, error) {
	var endpoints []*Endpoint
	for _, settings := range c.Endpoints {
		endpoint, err := g.endpoint(c, settings)
		if err != nil {
			return nil, fmt.Errorf("%s in %s: %w", settings.Plugin.Name, settings.Environment, err)
		}
		endpoints = append(endpoints, endpoint)
	}
	return endpoints, nil
}

func (g *Gateway) endpoint(c *config.Config, settings *config.Endpoint) (_ *Endpoint, err error) {
	e := &Endpoint{
		Endpoint: settings, gateway: g, config: c,
		byName:     map[string]*Operation{},
		addresses:  limit.NewAddresses(settings.Limits.Address, settings.Limits.AddressBurst),
		callers:    newCallerCache(len(c.Endpoints)),
		polls:      newPollBudget(settings.Backend.PollsPerSecond),
		metrics:    g.Metrics.Endpoint(settings.Environment, settings.Plugin.Name),
		log:        g.Log.With("environment", settings.Environment, "product", settings.Plugin.Name),
		refusalLog: rate.NewLimiter(10, 100),
		refusals:   newDamper(),
	}
	e.History = e.realm().History(e.Plugin)
	if e.Signer, err = identity.NewSigner(e.Environment, c.Secrets); err != nil {
		return nil, err
	}
	if e.policy, err = policy.New(c.Platform, e.Environment, e.Plugin); err != nil {
		return nil, err
	}
	if e.backend, err = backend.New(e.Backend, backend.Shared{Memory: g.Memory, Cores: g.Cores, Log: e.log}); err != nil {
		return nil, err
	}
	for i, declared := range e.Plugin.Operations {
		operation := &Operation{
			Operation: declared, index: i, metrics: e.metrics.Tool(declared.Name),
			Long: declared.MaxWaits > 0 || e.backend.Timeout(declared) > longCall,
		}
		e.Operations, e.byName[declared.Name] = append(e.Operations, operation), operation
	}
	return e, nil
}

// Operation returns the operation with this name, or nil.
func (e *Endpoint) Operation(name string) *Operation { return e.byName[name] }
