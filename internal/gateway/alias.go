package gateway

import (
	"strings"

	"github.com/gofiber/fiber/v2"
)

// OriginAsAsked returns the endpoint's origin, with loopback spelled as the
// request spells it: clients refuse OAuth metadata that names another URL than theirs.
func (e *Endpoint) OriginAsAsked(c *fiber.Ctx) string {
	scheme, _, _ := strings.Cut(e.Origin, "://")
	if asked := scheme + "://" + string(c.Request().URI().Host()); strings.HasPrefix(e.Host, "localhost") && canonicalOrigin(asked) == canonicalOrigin(e.Origin) {
		return asked
	}
	return e.Origin
}
