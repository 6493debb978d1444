package server

import (
	"cmp"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/console"
	"github.com/gatehouse-mcp/gatehouse/internal/edge"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/mcp"
	"github.com/gatehouse-mcp/gatehouse/internal/oauth"
	"github.com/gatehouse-mcp/gatehouse/internal/rest"
	"github.com/gatehouse-mcp/gatehouse/internal/signin"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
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
	handler  func(*handlers, *edge.Edge) (fiber.Handler, error)
}

// handlers builds the handlers of one configuration.
type handlers struct {
	*Server
	sites map[string]*site // by host
}

// site is what is served where people sign in.
type site struct {
	oauth   *oauth.Server
	console fiber.Handler
}

// Routes lists every public path of a configuration. The server answers these and no others.
func Routes(c *config.Config) []Route {
	var routes []Route
	hosts, sites := map[string]bool{}, map[string]bool{}
	for i, e := range c.Endpoints {
		add := func(route Route) {
			route.Environment, route.endpoint = e.Environment, i
			route.Origin, route.host = cmp.Or(route.Origin, e.Origin), cmp.Or(route.host, e.Host)
			routes = append(routes, route)
		}
		add(Route{Product: e.Plugin.Name, Serves: "mcp", Path: e.Path, handler: mcpDoor})
		if path := e.RESTPath(); path != "" {
			add(Route{Product: e.Plugin.Name, Serves: "rest", Path: path, Prefix: true, handler: restDoor})
		}
		add(Route{Product: e.Plugin.Name, Serves: "oauth", Path: e.MetadataPath(), handler: resourceMetadata})
		if !hosts[e.Host] {
			hosts[e.Host] = true
			add(Route{Serves: "jwks", Path: "/.well-known/jwks.json", handler: keySet})
		}
		if host := e.AuthHost(); !sites[host] {
			sites[host] = true
			for _, path := range oauth.Paths {
				add(Route{Serves: "oauth", Origin: e.AuthURL, host: host, Path: path, handler: oauthPath(path)})
			}
			add(Route{Serves: "console", Origin: e.AuthURL, host: host, Path: config.ConsolePath, Prefix: true, handler: consolePages})
		}
	}
	return routes
}

func mcpDoor(h *handlers, e *edge.Edge) (fiber.Handler, error) {
	door, err := mcp.New(e, h.Version)
	return door.Serve, err
}

func restDoor(_ *handlers, e *edge.Edge) (fiber.Handler, error) { return rest.New(e).Serve, nil }

func keySet(_ *handlers, e *edge.Edge) (fiber.Handler, error) {
	return func(c *fiber.Ctx) error { return c.Type("json").Send(e.Callers.Signer.KeySet()) }, nil
}

func resourceMetadata(h *handlers, e *edge.Edge) (fiber.Handler, error) {
	return h.sites[e.AuthHost()].oauth.ResourceMetadata(e.Endpoint), nil
}

func oauthPath(path string) func(*handlers, *edge.Edge) (fiber.Handler, error) {
	return func(h *handlers, e *edge.Edge) (fiber.Handler, error) {
		return h.sites[e.AuthHost()].oauth.Handler(path), nil
	}
}

func consolePages(h *handlers, e *edge.Edge) (fiber.Handler, error) {
	return h.sites[e.AuthHost()].console, nil
}

// routes builds the handler of each of the configuration's routes.
func (s *Server) routes(c *config.Config, endpoints []*gateway.Endpoint) ([]edge.Route, error) {
	h := &handlers{s, map[string]*site{}}
	var edges []*edge.Edge
	for _, e := range endpoints {
		edges = append(edges, edge.New(e))
		if host := e.AuthHost(); h.sites[host] == nil {
			origin := web.NewSite(c, s.gateway, s.db, endpoints, host)
			authenticator := signin.New(origin, s.Terminal)
			h.sites[host] = &site{oauth.New(origin, authenticator, s.Terminal != nil), console.New(origin, authenticator)}
		}
	}
	var routes []edge.Route
	for _, route := range Routes(c) {
		handler, err := route.handler(h, edges[route.endpoint])
		if err != nil {
			return nil, err
		}
		routes = append(routes, edge.Route{Host: route.host, Path: route.Path, Prefix: route.Prefix, Handler: handler})
	}
	return routes, nil
}
