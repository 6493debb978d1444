package rest

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

type route struct {
	template  plugin.Template
	operation *gateway.Operation
}

// routes is a tree of the plain segments with which paths begin, so that a
// request's cost does not grow with the number of operations.
type routes struct {
	next map[string]*routes // by [fold]
	here []route            // those that end or have a blank next, in the order in which they are tried
}

func routesOf(endpoint *gateway.Endpoint) *routes {
	root := &routes{next: map[string]*routes{}}
	for _, operation := range endpoint.Operations {
		if path := endpoint.Plugin.RESTPath(operation.Operation); path != "" {
			root.add(route{plugin.ParseTemplate(strings.TrimSuffix(path, "/")), operation})
		}
	}
	return root
}

func (r *routes) add(added route) {
	for _, parts := range added.template {
		if len(parts) > 1 {
			break
		}
		name := fold(parts[0])
		if r.next[name] == nil {
			r.next[name] = &routes{next: map[string]*routes{}}
		}
		r = r.next[name]
	}
	r.here = append(r.here, added)
	slices.SortStableFunc(r.here, func(a, b route) int { return a.template.Compare(b.template) })
}

// fold makes one text of those that differ only in letter case.
func fold(segment string) string {
	return strings.Map(func(letter rune) rune { return unicode.ToLower(unicode.ToUpper(letter)) }, segment)
}

// find returns the plainest route that fits or, if none does, the methods of
// those that fit but for their method.
func (r *routes) find(method string, segments []string, depth int) (found *route, others []string) {
	if depth < len(segments) {
		if next := r.next[fold(segments[depth])]; next != nil {
			found, others = next.find(method, segments, depth+1)
		}
	}
	for i := 0; i < len(r.here) && found == nil; i++ {
		switch route := &r.here[i]; {
		case !route.template.Match(segments, nil):
		case route.operation.Method == method:
			found = route
		default:
			others = append(others, route.operation.Method)
		}
	}
	return found, others
}

// match returns the request's route and its path's decoded segments.
func (d *Door) match(c *fiber.Ctx) (_ *route, segments []string, err error) {
	segments = strings.Split(strings.TrimSuffix(string(c.Request().URI().PathOriginal()[1:]), "/"), "/")
	for i := range segments {
		segments[i], err = url.PathUnescape(segments[i])
		if err != nil || !utf8.ValidString(segments[i]) {
			return nil, nil, fault.New(fault.InvalidRequest, "The path is not properly percent-encoded UTF-8.")
		}
	}
	found, others := d.routes.find(c.Method(), segments, 0)
	if found != nil {
		return found, segments, nil
	}
	if len(others) == 0 {
		return nil, nil, fault.New(fault.NotFound, "%s has no operation at this path.", d.endpoint.Plugin.Title)
	}
	slices.Sort(others)
	allowed := strings.Join(slices.Compact(others), ", ")
	c.Set(fiber.HeaderAllow, allowed)
	return nil, nil, fault.New(fault.MethodNotAllowed, "This path takes %s.", allowed)
}
