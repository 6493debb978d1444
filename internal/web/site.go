// Package web owns what the sign-in pages, the OAuth server and the console
// share: the site that they are served on, the reading of a request, the guards
// on every page, and the look.
package web

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/edge"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// requestTimeout bounds a request's own work on the database and elsewhere.
const requestTimeout = 20 * time.Second

// Site is one origin at which people sign in. It is one OAuth issuer and one
// console, for some of the endpoints of one environment.
type Site struct {
	config.Login
	Environment, Host string
	Endpoints         []*gateway.Endpoint
	Gateway           *gateway.Gateway
	DB                *store.DB

	config   *config.Config
	requests *limit.Addresses
}

// NewSite returns the site of a host, which is the AuthHost of some of the endpoints.
func NewSite(c *config.Config, g *gateway.Gateway, db *store.DB, endpoints []*gateway.Endpoint, host string) *Site {
	own := slices.DeleteFunc(slices.Clone(endpoints), func(e *gateway.Endpoint) bool { return e.AuthHost() != host })
	return &Site{
		Login: own[0].Login, Environment: own[0].Environment, Host: host, Endpoints: own, Gateway: g, DB: db,
		config: c, requests: limit.NewAddresses(limit.Rate{Count: 50, Per: time.Second}, 300),
	}
}

// Name is what people know the site by: its product, if it has only one.
func (s *Site) Name() string {
	if len(s.Endpoints) == 1 {
		return s.Endpoints[0].Plugin.Title
	}
	return "Gatehouse"
}

// TeamEndpoint is one product, for one of a person's teams.
type TeamEndpoint struct {
	realm.Membership
	Endpoint *gateway.Endpoint
}

// Suspension returns why the team gets no new secrets, or nil.
func (p TeamEndpoint) Suspension() error {
	if p.Team.SuspendedAt == nil {
		return nil
	}
	return fault.New(fault.Forbidden, "The team %s is suspended: its calls are refused, and it gets no new keys or connections.",
		p.Team.Slug).With("field", "team")
}

// TeamEndpoints returns where a person may act among some endpoints, their oldest membership first.
func TeamEndpoints(person *realm.Person, endpoints []*gateway.Endpoint) (found []TeamEndpoint) {
	for _, e := range endpoints {
		for _, membership := range person.At(e.Endpoint) {
			found = append(found, TeamEndpoint{membership, e})
		}
	}
	slices.SortStableFunc(found, func(a, b TeamEndpoint) int { return a.Compare(b.Membership) })
	return found
}

// Request is one request to a site. Only Fiber points into Fiber's buffers.
type Request struct {
	*edge.Request
	Site  *Site
	Fiber *fiber.Ctx
	Ctx   context.Context
	// Path has no final slash. Query is the URL's parameters, and Form a POST's.
	Path        string
	Query, Form url.Values
	// Person and Token are set once the request is known to be signed in. Token
	// goes into every form, to prove that the form is this site's own.
	Person *realm.Person
	Token  string
	// Problems say what is wrong with the form, by field. The form's own is under "".
	Problems map[string]string
}

// Handler answers a request, or returns why not.
type Handler func(*Request) error

// Serve limits a request, reads its query and hands it on. Fail answers errors.
// One that is not a fault is taken for the database's: nothing else fails here.
func (s *Site) Serve(handle Handler, fail func(*Request, *fault.Error) error) fiber.Handler {
	return func(c *fiber.Ctx) (err error) {
		ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
		defer cancel()
		r := &Request{
			Request: edge.Receive(c, s.config, s.Gateway.Shares), Site: s, Fiber: c, Ctx: ctx,
			Path: strings.Clone(strings.TrimSuffix(c.Path(), "/")), Problems: map[string]string{},
		}
		c.Set(fiber.HeaderCacheControl, "no-store")
		c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
		if err = r.Limit(s.requests); err == nil {
			r.Query, err = ParseValues(string(c.Request().URI().QueryString()))
		}
		if err == nil {
			err = handle(r)
		}
		if err == nil {
			return nil
		}
		failure := fault.From(fault.OrUnavailable(err))
		if failure.Cause != nil {
			s.Gateway.Log.Error("request failed", "environment", s.Environment, "request_id", r.ID, "cause", failure.Cause.Error())
		}
		if failure.RetryAfter > 0 {
			c.Set(fiber.HeaderRetryAfter, strconv.Itoa(failure.RetrySeconds()))
		}
		c.Status(fault.StatusOf(failure))
		return fail(r, failure)
	}
}

// Limit counts the request against a limit on its address.
func (r *Request) Limit(addresses *limit.Addresses) error {
	if r.Site.config.UnlimitedAddresses.Contains(r.Address) {
		return nil
	}
	verdict := addresses.Take(r.Address, r.Start)
	if verdict.Allowed() {
		return nil
	}
	refusal := fault.New(fault.RateLimited, "Your address has used up its limit of %s here. Try again shortly.", verdict.Refused.Rate)
	refusal.RetryAfter = verdict.RetryAfter
	return refusal
}

// Posted reports whether the request is a POST.
func (r *Request) Posted() bool { return r.Fiber.Method() == fiber.MethodPost }

// ReadBody returns the request's body, which must be small.
func (r *Request) ReadBody() (string, error) { return r.ReadForm(r.Fiber) }

// ParseValues reads a query or a form. What it returns any database can hold.
func ParseValues(encoded string) (url.Values, error) {
	values, err := url.ParseQuery(encoded)
	for name, given := range values {
		if text := name + " " + strings.Join(given, " "); !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			err = errors.New("not text")
		}
	}
	if err != nil {
		return nil, fault.New(fault.InvalidRequest, "The request's parameters are not URL-encoded text.")
	}
	return values, nil
}

// Realm returns the site's realm, in which changes are made by whoever is signed in.
func (r *Request) Realm(door string) realm.Realm {
	actor := realm.Actor{Name: "visitor", Door: door, Address: r.Address.String(), RequestID: r.ID}
	actor.Tenant = actor.Address
	if r.Person != nil {
		actor.Name, actor.Tenant = r.Person.Email, r.Person.Email
	}
	return r.Site.Gateway.Realms.Realm(r.Site.Environment, actor)
}

// Redirect sends the browser on.
func (r *Request) Redirect(location string) error {
	return r.Fiber.Redirect(location, fiber.StatusSeeOther)
}
