package server

import (
	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
)

// mounted is a configuration as it is served.
type mounted struct {
	config    *config.Config
	endpoints []*gateway.Endpoint
	router    gateway.Router
}

// mount serves a configuration's endpoints.
func (s *Server) mount(c *config.Config) error {
	endpoints, err := s.gateway.Endpoints(c)
	if err != nil {
		return err
	}
	routes, err := s.routes(c, endpoints)
	if err != nil {
		return err
	}
	s.mounted.Store(&mounted{c, endpoints, gateway.NewRouter(routes)})
	return nil
}
