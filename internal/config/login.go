package config

import (
	"cmp"
	"errors"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

// ConsolePath and OAuthPath are what a site claims of its origin.
const (
	ConsolePath = "/console"
	OAuthPath   = "/oauth"
)

const maxRefreshGrace = 5 * time.Minute

// Login is how people sign in. Each of a product's keys replaces its environment's.
type Login struct {
	// AuthURL is the origin of OAuth and the console: by default, the endpoint's own.
	AuthURL string `yaml:"auth_url"`
	SignIn  SignIn `yaml:"sign_in"`
	OAuth   OAuth  `yaml:"oauth"`
}

// SignIn says who vouches for people. One-time links work whatever it holds.
type SignIn struct {
	OIDC OIDC `yaml:"oidc"`
	// LoginURL is the page of the product's own app that signs a person in, and
	// LoginSecret the key with which it signs its assertion.
	LoginURL    string `yaml:"login_url"`
	LoginSecret string `yaml:"login_secret"`
	// Contact is whom a person with no team is told to ask.
	Contact string `yaml:"contact"`
}

// OIDC is an OpenID Connect provider.
type OIDC struct {
	Issuer       string `yaml:"issuer"`
	ClientID     string `yaml:"client_id"`
	ClientSecret string `yaml:"client_secret"`
}

// OAuth tunes the authorization server.
type OAuth struct {
	// RefreshGrace is how long a refresh token still works after its first use.
	RefreshGrace yamlfile.Duration `yaml:"refresh_grace"`
	// ClientDocuments, if false, stops the fetching of client ID metadata documents.
	ClientDocuments *bool `yaml:"client_metadata_documents"`
}

// AuthHost is the host by which the endpoint's OAuth and console requests are routed.
func (e *Endpoint) AuthHost() string {
	_, host, _ := strings.Cut(e.AuthURL, "://")
	return CanonicalHost(host)
}

func (c *Config) resolveLogins(at yamlfile.Place) error {
	for _, e := range c.Endpoints {
		shared := c.Environments[e.Environment].Login
		if err := cmp.Or(shared.check(at.At(e.Environment)), e.check(at.At(e.Environment, "products", e.Plugin.Name))); err != nil {
			return err
		}
		e.Login = Login{cmp.Or(e.AuthURL, shared.AuthURL, e.Origin), cmp.Or(e.SignIn, shared.SignIn), cmp.Or(e.OAuth, shared.OAuth)}
	}
	for i, e := range c.Endpoints {
		for j, other := range c.Endpoints {
			if err := e.shareSite(other, j < i); err != nil {
				return at.At(e.Environment, "products", e.Plugin.Name).Wrap(err)
			}
		}
	}
	return nil
}

// shareSite refuses another endpoint that is in the way of this one's site. A
// site has one spelling, that of its earliest endpoint, since it is an issuer.
func (e *Endpoint) shareSite(other *Endpoint, earlier bool) error {
	host := e.AuthHost()
	claimed := func(path string) bool {
		return strings.HasPrefix(path+"/", ConsolePath+"/") || strings.HasPrefix(path+"/", OAuthPath+"/")
	}
	switch {
	case other.Environment != e.Environment && (other.Host == host || other.AuthHost() == host):
		return errors.New(host + " belongs to the environment " + other.Environment +
			"; two environments never share an origin, auth_url included")
	case other.Host == host && slices.ContainsFunc([]string{other.Path, other.RESTPath()}, claimed):
		return errors.New("/console and /oauth are taken on " + host + "; move " + other.Plugin.Name + ", or set auth_url")
	case !earlier || other.AuthHost() != host:
		return nil
	case other.SignIn != e.SignIn || !reflect.DeepEqual(other.OAuth, e.OAuth):
		return errors.New("it signs people in at " + host + " as " + other.Plugin.Name +
			" does, so they need the same sign_in and oauth; or give one its own auth_url")
	}
	e.AuthURL = other.AuthURL
	return nil
}

func (l *Login) check(at yamlfile.Place) error {
	if l.AuthURL != "" {
		parsed, err := parseURL(l.AuthURL)
		if err != nil || parsed.Path != "" {
			return at.At("auth_url").Errorf("expected an origin, such as https://auth.example.com")
		}
		l.AuthURL = parsed.String()
	}
	if time.Duration(l.OAuth.RefreshGrace) > maxRefreshGrace {
		return at.At("oauth", "refresh_grace").Errorf("expected at most 5m")
	}
	return l.SignIn.check(at.At("sign_in"))
}

func (s *SignIn) check(at yamlfile.Place) error {
	for _, value := range []*string{&s.OIDC.Issuer, &s.OIDC.ClientID, &s.LoginURL, &s.Contact} {
		*value = strings.TrimSpace(*value)
	}
	const wanted = "expected a URL that starts with https:// (or http:// on localhost)"
	provider, app := s.OIDC != OIDC{}, s.LoginURL != "" || s.LoginSecret != ""
	switch {
	case provider && app:
		return at.Errorf("choose either oidc or login_url")
	case provider && !protected(s.OIDC.Issuer):
		return at.At("oidc", "issuer").Errorf(wanted)
	case provider && s.OIDC.ClientID == "":
		return at.At("oidc").Errorf("client_id is missing")
	case app && !protected(s.LoginURL):
		return at.At("login_url").Errorf(wanted)
	case app && len(s.LoginSecret) < minSecret:
		return at.At("login_secret").Errorf("expected a secret of %d or more characters; `openssl rand -hex 32` makes one", minSecret)
	}
	return nil
}

func protected(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && Protected(parsed)
}

// Protected reports whether what is sent to an address is safe from the
// network: it is https, or http on loopback.
func Protected(address *url.URL) bool {
	return address.Scheme == "https" && address.Hostname() != "" || address.Scheme == "http" && Loopback(address)
}

// Loopback reports whether an address names localhost, 127.0.0.1 or [::1].
func Loopback(address *url.URL) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, strings.ToLower(address.Hostname()))
}
