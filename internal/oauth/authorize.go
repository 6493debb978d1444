package oauth

import (
	"html/template"
	"net/url"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/signin"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

// authorization is a client's request, once its redirect address is known to be
// the client's own. It stays in the URL until it is approved, and is checked
// afresh at every step, so strangers store nothing.
type authorization struct {
	*web.Request
	Client   *client
	Return   *url.URL
	returnTo string
	// endpoints are those that the client may mean.
	endpoints []*gateway.Endpoint
}

func (s *Server) authorize(r *web.Request) error {
	if err := unambiguous(r.Query); err != nil {
		return err
	}
	if err := s.authenticator.Identify(r); err != nil {
		return err
	}
	c, err := s.client(r, r.Query.Get("client_id"))
	if err != nil {
		return err
	}
	a := &authorization{Request: r, Client: c, returnTo: r.Query.Get("redirect_uri")}
	if a.returnTo == "" && len(c.RedirectURIs) == 1 {
		a.returnTo = c.RedirectURIs[0]
	}
	if !slices.ContainsFunc(c.RedirectURIs, func(registered string) bool { return sameRedirect(registered, a.returnTo) }) {
		return refuse("invalid_request", "The app asks to send you to an address that it has not registered.")
	}
	a.Return = parseRedirect(a.returnTo)
	if err := a.check(); err != nil {
		return a.fail(fault.From(err))
	}
	if r.Person == nil {
		return signin.Ask(r, a.Here())
	}
	return s.consent(a)
}

func (a *authorization) check() (err error) {
	switch query := a.Query; {
	case query.Get("response_type") != "code":
		return refuse("unsupported_response_type", "The only response_type is code.")
	case query.Get("code_challenge_method") != "S256" || !challengePattern.MatchString(query.Get("code_challenge")):
		return refuse("invalid_request", "PKCE is required: send a code_challenge, with the code_challenge_method S256.")
	case len(a.Here()) > signin.MaxNext:
		return refuse("invalid_request", "The request is over the limit of %d characters.", signin.MaxNext)
	}
	a.endpoints, err = targets(a.Site.Endpoints, a.Query.Get("resource"))
	return err
}

// Here returns the request's own address, less the person's choice of a place.
func (a *authorization) Here() string {
	query := url.Values{}
	for _, name := range []string{
		"response_type", "client_id", "redirect_uri", "code_challenge", "code_challenge_method", "scope", "resource", "state",
	} {
		if a.Query.Has(name) {
			query.Set(name, a.Query.Get(name))
		}
	}
	return AuthorizePath + "?" + query.Encode()
}

// Local reports whether the answer goes to a program on the person's own device.
func (a *authorization) Local() bool { return !a.App() && config.Loopback(a.Return) }

// App reports whether the answer goes to whatever handles a scheme, which may pass it on to the web.
func (a *authorization) App() bool { return !config.Protected(a.Return) }

// Destination names where the answer goes. An app's scheme is shown, since what
// follows it is not a host that anyone vouches for.
func (a *authorization) Destination() string {
	if !a.App() {
		return a.Return.Host
	}
	return a.Return.Scheme + "://" + a.Return.Host
}

// answer returns the address that takes an answer to the client.
func (a *authorization) answer(values url.Values) string {
	values.Set("iss", a.Site.AuthURL)
	if a.Query.Has("state") {
		values.Set("state", a.Query.Get("state"))
	}
	if strings.Contains(a.returnTo, "?") {
		return a.returnTo + "&" + values.Encode()
	}
	return a.returnTo + "?" + values.Encode()
}

// refusal returns the address that tells the client why not.
func (a *authorization) refusal(failure *fault.Error) string {
	return a.answer(url.Values{"error": {codeOf(failure)}, "error_description": {describe(failure)}})
}

// fail answers a faulty request. Anyone can register any address, so a browser
// is sent unasked only to loopback: the rest would be an open redirect.
func (a *authorization) fail(failure *fault.Error) error {
	if a.Local() {
		return a.Redirect(a.refusal(failure))
	}
	return a.Tell(fiber.StatusBadRequest, web.Message{
		Title: "The app's request is not valid", Text: failure.Message, Action: "Tell " + a.Destination(),
		Link: template.URL(a.refusal(failure)), // parseRedirect has refused the schemes that run script
	})
}
