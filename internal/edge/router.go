package edge

import (
	"net"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
)

// Route is a path, or all the paths under one, on a host.
type Route struct {
	Host, Path string
	Prefix     bool
	Handler    fiber.Handler
}

// Router finds a request's route by its host and path.
type Router map[string][]Route

// NewRouter indexes routes. Exact paths win over prefixes.
func NewRouter(routes []Route) Router {
	router := Router{}
	for _, route := range routes {
		if route.Prefix {
			router[route.Host] = append(router[route.Host], route)
		} else {
			router[route.Host] = slices.Insert(router[route.Host], 0, route)
		}
	}
	return router
}

// Find returns the request's handler, or nil. A final slash makes no
// difference, and a host that is configured without a port matches on any.
func (r Router) Find(host, path string) fiber.Handler {
	host, path = config.CanonicalHost(host), strings.TrimSuffix(path, "/")
	routes, ok := r[host]
	if !ok {
		host, _, _ = net.SplitHostPort(host)
		routes = r[host]
	}
	for _, route := range routes {
		if rest, ok := strings.CutPrefix(path, route.Path); ok && (rest == "" || route.Prefix && rest[0] == '/') {
			return route.Handler
		}
	}
	return nil
}
