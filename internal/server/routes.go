package server

import (
	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/mcp"
	"github.com/gatehouse-mcp/gatehouse/internal/rest"
)

// Route is a path that the gateway answers on its public listener.
type Route struct {
	Environment string `json:"environment"`
	Product     string `json:"product,omitempty"`
	Serves      string `json:"serves"`
	Origin      string `json:"origin"`
	Path        string `json:"path"`
	// Prefix says that the paths under Path are answered too.
	Prefix bool `json:"prefix"`

	host     string
	endpoint int // its index in the configuration
	handler  func(*Server, *gateway.Endpoint) (fiber.Handler, error)
}

// Routes lists every public path of a configuration. The server answers these and no others.
func Routes(c *config.Config) []Route {
	var routes []Route
	hosts := map[string]bool{}
	for i, e := range c.Endpoints {
		add := func(route Route) {
			route.Environment, route.Origin, route.host, route.endpoint = e.Environment, e.Origin, e.Host, i
			routes = append(routes, route)
		}
		add(Route{Product: e.Plugin.Name, Serves: "mcp", Path: e.Path, handler: mcpDoor})
		if path := e.RESTPath(); path != "" {
			add(Route{Product: e.Plugin.Name, Serves: "rest", Path: path, Prefix: true, handler: restDoor})
		}
		if !hosts[e.Host] {
			hosts[e.Host] = true
			add(Route{Serves: "jwks", Path: "/.well-known/jwks.json", handler: keySet})
		}
	}
	return routes
}

func mcpDoor(s *Server, e *gateway.Endpoint) (fiber.Handler, error) {
	door, err := mcp.New(e, s.Version)
	return door.Serve, err
}

func restDoor(_ *Server, e *gateway.Endpoint) (fiber.Handler, error) { return rest.New(e).Serve, nil }

func keySet(_ *Server, e *gateway.Endpoint) (fiber.Handler, error) {
	return func(c *fiber.Ctx) error { return c.Type("json").Send(e.Signer.KeySet()) }, nil
}

// routes builds the handler of each of the configuration's routes.
func (s *Server) routes(c *config.Config, endpoints []*gateway.Endpoint) ([]gateway.Route, error) {
	var routes []gateway.Route
	for _, route := range Routes(c) {
		handler, err := route.handler(s, endpoints[route.endpoint])
		if err != nil {
			return nil, err
		}
		routes = append(routes, gateway.Route{Host: route.host, Path: route.Path, Prefix: route.Prefix, Handler: handler})
	}
	return routes, nil
}
