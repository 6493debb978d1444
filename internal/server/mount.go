package server

import (
	"cmp"
	"context"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// mounted is a configuration as it is served.
type mounted struct {
	config    *config.Config
	endpoints []*gateway.Endpoint
	router    gateway.Router
}

// mount serves a configuration's endpoints in place of any before. Calls in
// progress finish on those that they began on.
func (s *Server) mount(c *config.Config) error {
	endpoints, err := s.gateway.Endpoints(c)
	if err != nil {
		return err
	}
	routes, err := s.routes(c, endpoints)
	if err != nil {
		return err
	}
	if before := s.mounted.Load(); before != nil {
		gateway.Succeed(before.endpoints, endpoints)
	}
	s.mounted.Store(&mounted{c, endpoints, gateway.NewRouter(routes)})
	return nil
}

// CheckStored refuses a configuration that does not fit what the database
// holds: one that would strand encrypted rows, or disarm a stored rule.
func CheckStored(ctx context.Context, c *config.Config, db *store.DB) error {
	realms, err := realm.Open(ctx, db)
	if err != nil {
		return err
	}
	return cmp.Or(c.Keyring.Check(ctx, db), realms.CheckRules(ctx, c))
}
