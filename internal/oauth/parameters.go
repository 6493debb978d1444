package oauth

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
)

const maxRedirectURI = 512

var (
	challengePattern = regexp.MustCompile(`^[\w-]{43}$`)
	verifierPattern  = regexp.MustCompile(`^[\w.~-]{43,128}$`)
	// uriPattern leaves out what browsers and url.Parse read differently: spaces,
	// backslashes and all that is not ASCII. It also leaves out a fragment.
	uriPattern = regexp.MustCompile(`^[\w.~:/?@!$&'()*+,;=%\[\]-]+$`)

	// browserSchemes run, show or fetch something in place of opening an app.
	browserSchemes = []string{
		"", "about", "blob", "data", "file", "filesystem", "ftp", "intent", "javascript", "vbscript", "view-source", "ws", "wss",
	}
)

// unambiguous refuses a parameter that is given twice with different values.
func unambiguous(values url.Values) error {
	for name, given := range values {
		if slices.ContainsFunc(given, func(value string) bool { return value != given[0] }) {
			return refuse("invalid_request", "The parameter %.40q is given twice.", name)
		}
	}
	return nil
}

// parseRedirect reads an address to which a code may be sent, or returns nil.
func parseRedirect(uri string) *url.URL {
	parsed, err := url.Parse(uri)
	switch {
	case err != nil || len(uri) > maxRedirectURI || !uriPattern.MatchString(uri) || parsed.User != nil:
		return nil
	case slices.Contains(browserSchemes, parsed.Scheme) || parsed.Opaque != "" ||
		strings.Contains(parsed.Host, "%") || !uriPattern.MatchString("/"+parsed.Host):
		return nil
	case (parsed.Scheme == "http" || parsed.Scheme == "https") && !config.Protected(parsed):
		return nil
	}
	return parsed
}

// sameRedirect is an exact match, but for the port of a loopback address: a
// program takes whichever is free.
func sameRedirect(registered, given string) bool {
	a, b := parseRedirect(registered), parseRedirect(given)
	if a == nil || b == nil {
		return false
	}
	if config.Protected(a) && config.Loopback(a) && a.Hostname() == b.Hostname() {
		registered, given = strings.Replace(registered, a.Host, "", 1), strings.Replace(given, b.Host, "", 1)
	}
	return registered == given
}

// targets returns the endpoints that a resource parameter may mean. Clients send
// the endpoint's URL in several spellings, or only its start, or nothing.
func targets(endpoints []*gateway.Endpoint, resource string) (meant []*gateway.Endpoint, _ error) {
	if resource == "" {
		return endpoints, nil
	}
	if parsed, err := url.Parse(resource); err == nil && parsed.User == nil {
		path := strings.TrimRight(parsed.Path, "/")
		for _, e := range endpoints {
			if !strings.HasPrefix(e.Origin, parsed.Scheme+"://") || config.CanonicalHost(parsed.Host) != e.Host {
				continue
			}
			if path == e.Path {
				return []*gateway.Endpoint{e}, nil
			} else if strings.HasPrefix(e.Path, path+"/") {
				meant = append(meant, e)
			}
		}
	}
	if meant == nil {
		return nil, refuse("invalid_target", "The resource is not an endpoint that this server issues tokens for.")
	}
	return meant, nil
}
