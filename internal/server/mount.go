package server

import (
	"context"
	"fmt"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/edge"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
)

// mounted is a configuration as it is served.
type mounted struct {
	config    *config.Config
	endpoints []*gateway.Endpoint
	router    edge.Router
}

// mount serves a configuration's endpoints in place of any before. Calls in
// progress finish on those that they began on.
func (s *Server) mount(ctx context.Context, c *config.Config) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	if err := c.Keyring.Check(ctx, s.db); err != nil {
		return err
	}
	var before []*gateway.Endpoint
	if served := s.mounted.Load(); served != nil {
		before = served.endpoints
	}
	endpoints, err := s.gateway.Endpoints(c, before)
	if err != nil {
		return err
	}
	routes, err := s.routes(c, endpoints)
	if err == nil {
		err = recordTools(ctx, endpoints)
	}
	if err != nil {
		gateway.Retire(endpoints, before)
		return err
	}
	s.mounted.Store(&mounted{c, endpoints, edge.NewRouter(routes)})
	gateway.Retire(before, endpoints)
	return nil
}

func recordTools(ctx context.Context, endpoints []*gateway.Endpoint) error {
	for _, e := range endpoints {
		if err := e.Callers.History.Record(ctx); err != nil {
			return fmt.Errorf("record the tools of %s: %w", e.Plugin.Name, err)
		}
	}
	return nil
}
