package server

import (
	"context"
	"fmt"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
)

// mounted is a configuration as it is served.
type mounted struct {
	config    *config.Config
	endpoints []*gateway.Endpoint
	router    gateway.Router
}

// mount serves a configuration's endpoints in place of any before. Calls in
// progress finish on those that they began on.
func (s *Server) mount(ctx context.Context, c *config.Config) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	if err := c.Keyring.Check(ctx, s.db); err != nil {
		return err
	}
	endpoints, err := s.gateway.Endpoints(c)
	if err != nil {
		return err
	}
	routes, err := s.routes(c, endpoints)
	if err != nil {
		return err
	}
	for _, e := range endpoints {
		if err := e.History.Record(ctx); err != nil {
			return fmt.Errorf("record the tools of %s: %w", e.Plugin.Name, err)
		}
	}
	if before := s.mounted.Load(); before != nil {
		gateway.Succeed(before.endpoints, endpoints)
	}
	s.mounted.Store(&mounted{c, endpoints, gateway.NewRouter(routes)})
	return nil
}
