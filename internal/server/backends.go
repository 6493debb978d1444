package server

import (
	"io"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/backend/httpapi"
	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
)

// Backends are the kinds of backend that a plugin may name. A new kind is a package under backend/, and a line here.
var Backends = backend.Kinds{
	plugin.HTTPBackend: httpapi.Open,
}

// newGateway returns one that has all that needs no database.
func newGateway(c *config.Config, log *telemetry.Log, version string) *gateway.Gateway {
	return &gateway.Gateway{
		Backends: Backends, Log: log, Metrics: telemetry.NewMetrics(version),
		Shares: limit.NewShares(c.BufferMiB<<20, c.MaxConnections, c.HeavyPercent),
	}
}

// Offline builds a configuration's endpoints for a command. They can explain a call
// and probe their backends, but not serve. Only explaining needs realms.
func Offline(c *config.Config, realms *realm.Store) ([]*gateway.Endpoint, error) {
	g := newGateway(c, telemetry.NewDirectLog(io.Discard), "")
	g.Realms = realms
	return g.Endpoints(c, nil)
}
