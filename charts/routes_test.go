//go:build integration

package charts

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type claim struct {
	host, path string
	prefix     bool
}

func TestProxiesClaimExactlyTheGatewaysRoutes(t *testing.T) {
	t.Parallel()
	s := newSecret(t)
	for values := range valueSets {
		r := render(t, values,
			"--set", "ingress.enabled=true,httpRoute.enabled=true,httpRoute.parentRefs[0].name=public,config.trusted_proxies={10.0.0.0/8}")
		var served []claim
		for _, route := range decode[[]struct {
			Origin, Path string
			Prefix       bool
		}](t, newNode(t, r, s).exec("routes --json")) {
			origin, err := url.Parse(route.Origin)
			require.NoError(t, err)
			served = append(served, claim{origin.Hostname(), route.Path, route.Prefix})
		}
		require.NotEmpty(t, served)
		assert.ElementsMatch(t, served, ingressClaims(t, r), values)
		assert.ElementsMatch(t, served, httpRouteClaims(t, r), values)
	}
}

func ingressClaims(t *testing.T, r release) (claims []claim) {
	type path struct {
		Path string
		Type string `yaml:"pathType"`
	}
	type rule struct {
		Host string
		HTTP struct{ Paths []path }
	}
	for _, rule := range spec[struct{ Rules []rule }](t, r.one(t, "Ingress", "gatehouse")).Rules {
		for _, path := range rule.HTTP.Paths {
			claims = append(claims, claim{rule.Host, path.Path, path.Type != "Exact"})
		}
	}
	return claims
}

func httpRouteClaims(t *testing.T, r release) (claims []claim) {
	type match struct{ Path struct{ Type, Value string } }
	for _, o := range r.all("HTTPRoute") {
		route := spec[struct {
			Hostnames []string
			Rules     []struct{ Matches []match }
		}](t, o)
		require.Len(t, route.Hostnames, 1)
		for _, rule := range route.Rules {
			for _, match := range rule.Matches {
				claims = append(claims, claim{route.Hostnames[0], match.Path.Value, match.Path.Type != "Exact"})
			}
		}
	}
	return claims
}
