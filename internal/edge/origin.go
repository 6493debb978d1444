package edge

import (
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

const exposedHeaders = "WWW-Authenticate, X-Request-Id, Retry-After, ETag, " +
	"Idempotent-Replayed, X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset"

// CheckOrigin refuses a request from a web page of an origin that is neither
// the endpoint's own nor configured. It answers a CORS preflight itself.
func (e *Edge) CheckOrigin(c *fiber.Ctx, methods string) (answered bool, _ error) {
	origin := c.Get(fiber.HeaderOrigin)
	if origin == "" {
		return false, nil
	}
	same := func(allowed string) bool { return canonicalOrigin(allowed) == canonicalOrigin(origin) }
	if !same(e.Origin) && !slices.ContainsFunc(e.AllowedOrigins, same) {
		return false, fault.New(fault.Forbidden, "Pages of this origin may not call the endpoint; its allowed_origins says which may.").
			With("layer", "origin")
	}
	c.Set(fiber.HeaderAccessControlAllowOrigin, origin)
	c.Set(fiber.HeaderAccessControlExposeHeaders, exposedHeaders)
	c.Vary(fiber.HeaderOrigin)
	if c.Method() != fiber.MethodOptions {
		return false, nil
	}
	c.Set(fiber.HeaderAccessControlAllowMethods, methods)
	c.Set(fiber.HeaderAccessControlAllowHeaders, c.Get(fiber.HeaderAccessControlRequestHeaders))
	c.Set(fiber.HeaderAccessControlMaxAge, "3600")
	c.Status(fiber.StatusNoContent)
	return true, nil
}

func canonicalOrigin(origin string) string {
	scheme, host, _ := strings.Cut(origin, "://")
	return strings.ToLower(scheme) + "://" + config.CanonicalHost(host)
}

// OriginAsAsked returns an endpoint's origin, with loopback spelled as the
// request spells it: clients refuse OAuth metadata that names another URL than theirs.
func OriginAsAsked(c *fiber.Ctx, e *config.Endpoint) string {
	scheme, _, _ := strings.Cut(e.Origin, "://")
	asked := scheme + "://" + string(c.Request().URI().Host())
	if strings.HasPrefix(e.Host, "localhost") && canonicalOrigin(asked) == canonicalOrigin(e.Origin) {
		return asked
	}
	return e.Origin
}
