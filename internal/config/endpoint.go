package config

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// An environment's name stands between underscores in every key, so it has none.
var environmentName = regexp.MustCompile(`^[a-z][a-z0-9-]{0,31}$`)

// Endpoint is one product in one environment.
type Endpoint struct {
	Product

	Environment string
	Plugin      *plugin.Plugin
	// Origin and Path are the two parts of URL. Host is what requests are routed by.
	Origin, Path, Host string
	// Place is where the file declares it.
	Place yamlfile.Place
}

// Admits reports whether a team may use the endpoint.
func (e *Endpoint) Admits(slug string) bool {
	return slices.Contains(e.Teams, "*") || slices.Contains(e.Teams, slug)
}

// RESTPath returns the path under which the REST door is open, or "".
func (e *Endpoint) RESTPath() string {
	if e.REST != nil && !*e.REST {
		return ""
	}
	return e.Plugin.Paths.REST
}

// MetadataPath returns where the endpoint's RFC 9728 metadata is, on its origin.
func (e *Endpoint) MetadataPath() string { return "/.well-known/oauth-protected-resource" + e.Path }

// CanonicalHost returns the form of a Host header that requests are routed by:
// lower case, without a default port, and with one name for loopback.
func CanonicalHost(host string) string {
	host = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(host), ":443"), ":80")
	for _, loopback := range [...]string{"127.0.0.1", "[::1]"} {
		if port, ok := strings.CutPrefix(host, loopback); ok && (port == "" || port[0] == ':') {
			return "localhost" + port
		}
	}
	return host
}

func (c *Config) resolveEndpoints(plugins map[string]*plugin.Plugin, at yamlfile.Place) error {
	if len(c.Environments) == 0 {
		return at.Errorf("add an environment with at least one product")
	}
	for _, environment := range c.EnvironmentNames() {
		products := c.Environments[environment].Products
		if !environmentName.MatchString(environment) {
			return at.At(environment).Errorf("an environment's name has up to 32 lower-case letters, digits and hyphens")
		}
		if len(products) == 0 {
			return at.At(environment).Errorf("add at least one product")
		}
		for _, name := range slices.Sorted(maps.Keys(products)) {
			at := at.At(environment, "products", name)
			e := &Endpoint{Product: products[name], Environment: environment, Plugin: plugins[name], Place: at}
			if e.Plugin == nil {
				return at.Errorf("no plugin has this name; there are: %s", strings.Join(slices.Sorted(maps.Keys(plugins)), ", "))
			}
			for _, step := range []func(yamlfile.Place) error{e.resolveURLs, e.resolveBackend, e.resolveAccess, e.checkExistingKeys} {
				if err := step(at); err != nil {
					return err
				}
			}
			if err := e.Backend.TLS.load(c.path); err != nil {
				return at.At("backend", "tls").Wrap(err)
			}
			if err := c.add(e, at.At("url")); err != nil {
				return err
			}
		}
	}
	return nil
}

// add refuses an endpoint that requests could confuse with an earlier one.
func (c *Config) add(e *Endpoint, at yamlfile.Place) error {
	for _, other := range c.Endpoints {
		switch mine, theirs := e.RESTPath()+"/", other.RESTPath()+"/"; {
		case other.Host != e.Host:
		case other.Environment != e.Environment:
			return at.Errorf("%s belongs to the environment %s; two environments never share an origin", e.Host, other.Environment)
		case other.Path == e.Path:
			return at.Errorf("%s already has this URL", other.Plugin.Name)
		case mine != "/" && theirs != "/" && (strings.HasPrefix(mine, theirs) || strings.HasPrefix(theirs, mine)):
			return at.Errorf(`its REST paths overlap those of %s on this origin; set "rest: false" on one of them`, other.Plugin.Name)
		}
	}
	c.Endpoints = append(c.Endpoints, e)
	return nil
}

func (e *Endpoint) resolveURLs(at yamlfile.Place) error {
	public, err := parseURL(e.URL)
	if err != nil {
		return at.At("url").Wrap(err)
	}
	e.URL, e.Origin, e.Path, e.Host = public.String(), public.Scheme+"://"+public.Host, public.Path, CanonicalHost(public.Host)
	for i, origin := range e.AllowedOrigins {
		parsed, err := parseURL(origin)
		if err != nil || parsed.Path != "" {
			return at.At("allowed_origins", i).Errorf("expected an origin, such as https://app.example.com")
		}
		e.AllowedOrigins[i] = parsed.String()
	}
	return nil
}

func (e *Endpoint) resolveBackend(at yamlfile.Place) error {
	b, at := &e.Backend, at.At("backend")
	if base, err := parseURL(b.URL); err == nil {
		b.URL = base.String()
	} else if b.URL != "" || e.Plugin.NeedsBackend() {
		return at.At("url").Wrap(err)
	}
	b.Auth = Auth(strings.ToLower(string(cmp.Or(b.Auth, defaultBackend.Auth))))
	b.Timeout = cmp.Or(b.Timeout, defaultBackend.Timeout)
	b.MaxConcurrent = cmp.Or(b.MaxConcurrent, defaultBackend.MaxConcurrent)
	b.PollsPerSecond = cmp.Or(b.PollsPerSecond, defaultBackend.PollsPerSecond)
	if err := cmp.Or(
		at.At("auth").Require(slices.Contains([]Auth{AuthIdentity, AuthShared, AuthStored}, b.Auth),
			"expected %s, %s or %s", AuthIdentity, AuthShared, AuthStored),
		at.At("secret_header").Require(b.SecretHeader == "" || b.Auth == AuthStored && httpguts.ValidHeaderFieldName(b.SecretHeader),
			`expected a header's name, together with "auth: stored"`),
		at.At("tls").Require(b.TLS.CA+b.TLS.Cert+b.TLS.Key == "" || strings.HasPrefix(b.URL, "https:"),
			"the backend's url must start with https://"),
		at.Require(b.MaxConcurrent >= 0 && b.PollsPerSecond >= 0, "max_concurrent and polls_per_second cannot be negative"),
	); err != nil {
		return err
	}
	for name, value := range b.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return at.At("headers", name).Errorf("not a valid HTTP header")
		}
		if b.Auth != AuthShared && strings.EqualFold(name, "Authorization") {
			return at.At("headers", name).Errorf(`the gateway sets this header unless "auth: shared"`)
		}
	}
	return nil
}

func (e *Endpoint) resolveAccess(at yamlfile.Place) error {
	if e.Teams == nil && e.Plugin.MultiTenant && e.Backend.Auth != AuthShared {
		e.Teams = []string{"*"}
	}
	if e.Teams == nil {
		return at.Errorf(`this backend does not keep teams apart, so list who may share its data: "teams: [ops]", or ["*"] for all`)
	}
	for i, slug := range e.Teams {
		e.Teams[i] = strings.ToLower(strings.TrimSpace(slug))
	}
	e.Limits = e.Limits.Or(e.Plugin.Limits).Or(limit.Defaults)
	return at.At("limits", "address_burst").Require(e.Limits.AddressBurst >= 0, "cannot be negative")
}

func (e *Endpoint) checkExistingKeys(at yamlfile.Place) error {
	if !e.ExistingKeys {
		return nil
	}
	declared := e.Plugin.ExistingKeys
	if declared == nil || declared.Org == "" || declared.Scopes == "" {
		return at.At("existing_keys").Errorf("the plugin must first say, under its own existing_keys, how to find a key's org and scopes")
	}
	who := e.Plugin.Operation(declared.Operation)
	usable := who != nil && who.Access == plugin.Read && who.Handler == nil && who.Input.Check(sdk.Arguments{}) == nil
	return at.At("existing_keys").
		Require(usable, "the plugin's who-am-I operation %q must be a backend read with no required argument", declared.Operation)
}

// parseURL reads an absolute URL and drops its final slash.
func parseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimRight(strings.TrimSpace(text), "/"))
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("expected a URL that starts with http:// or https://")
	}
	if parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" {
		return nil, errors.New("a URL here has no password, query or fragment")
	}
	parsed.Host = strings.ToLower(parsed.Host)
	return parsed, nil
}
