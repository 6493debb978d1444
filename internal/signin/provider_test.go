package signin_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/session"
	"github.com/gatehouse-mcp/gatehouse/internal/signin"
)

// startProvider returns a gateway that trusts the issuer, and a function that signs
// in with an ID token. The provider hands back the code as that token, so each case
// can bend one claim. The browser test signs in through a real one.
func startProvider(t *testing.T, issuer string) (_ *gatewaytest.Gateway, admits func(claims) bool) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := "https://" + r.Host
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{
			"openid-configuration": claims{
				"issuer":                 strings.Replace(issuer, "organizations", "{tenantid}", 1),
				"authorization_endpoint": origin + "/auth", "token_endpoint": origin + "/token", "jwks_uri": origin + "/keys",
			},
			"keys":  jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public()}}},
			"token": claims{"access_token": "a", "token_type": "Bearer", "id_token": r.FormValue("code")},
		}[path.Base(r.URL.Path)])
	}))
	t.Cleanup(provider.Close)
	signin.ReachProvidersAt(t, provider.Listener.Addr().String())
	g := gatewaytest.New(t).StartSites(fmt.Sprintf(`sign_in: {oidc: {issuer: %q, client_id: gatehouse}}`, issuer))
	g.Member("live", "acme", email, policy.Member)
	return g, func(changes claims) bool {
		b := g.Browser(site)
		sent := b.Get(begin).Sent()
		token := sign(t, jose.RS256, key, claims{
			"iss": issuer, "aud": "gatehouse", "sub": "1", "exp": in(time.Minute), "nonce": sent.Get("nonce"), "email": email,
		}, changes)
		b.Get(callback + gatewaytest.Values("state", sent.Get("state"), "code", token).Encode())
		return sees(b, "acme")
	}
}

func TestAProviderVouchesOnlyForAVerifiedEmail(t *testing.T) {
	_, admits := startProvider(t, "https://id.test")
	assert.True(t, admits(claims{"email_verified": true}) && admits(claims{"email_verified": "true"}))
	for _, changes := range []claims{
		{"email_verified": false},
		{"email_verified": "false"},
		{"email_verified": nil},
		{"email_verified": []int{1}},
		{"email_verified": nil, "tid": "a tenant"},
		{"nonce": "another"},
		{"aud": "another"},
		{"iss": "https://other.test"},
		{"exp": in(-time.Hour)},
	} {
		token := claims{"email_verified": true}
		maps.Copy(token, changes)
		assert.False(t, admits(token), changes)
	}
}

func TestGoogleVouchesOnlyForItsOwnAddresses(t *testing.T) {
	g, admits := startProvider(t, "https://accounts.google.com")
	g.Member("live", "acme", "member@gmail.com", policy.Member)
	assert.False(t, admits(claims{"email_verified": true}))
	assert.True(t, admits(claims{"email_verified": true, "hd": "acme.example.com"}))
	assert.True(t, admits(claims{"email_verified": true, "email": "member@gmail.com", "sub": "2"}))
}

func TestEntraVouchesForItsDirectoryOrAVerifiedDomain(t *testing.T) {
	const own = "https://login.microsoftonline.com/acme/v2.0"
	_, admits := startProvider(t, own)
	assert.False(t, admits(claims{"tid": "acme", "xms_edov": false}))
	assert.False(t, admits(claims{"tid": "acme", "idp": "https://sts.windows.net/other/"}), "a guest")
	assert.True(t, admits(claims{"tid": "acme"}))

	_, admits = startProvider(t, "https://login.microsoftonline.com/organizations/v2.0")
	assert.False(t, admits(claims{"iss": own, "tid": "acme"}))
	assert.False(t, admits(claims{"iss": own, "tid": "acme", "email_verified": true}))
	assert.False(t, admits(claims{"iss": own, "tid": "other", "xms_edov": true}))
	assert.True(t, admits(claims{"iss": own, "tid": "acme", "xms_edov": true}))
	assert.True(t, admits(claims{"iss": own, "tid": "acme", "xms_edov": "1"}))
}

func TestAnAddressThatPassesToAnotherAccountOpensNothing(t *testing.T) {
	g, admits := startProvider(t, "https://id.test")
	as := func(subject string) bool { return admits(claims{"email_verified": true, "sub": subject}) }
	require.True(t, as("first"))
	assert.False(t, as("second"))
	g.Member("live", "later", email, policy.Member)
	assert.False(t, as("second"), "being added to another team does not help")
	assert.True(t, as("first"))

	for _, team := range []string{"acme", "later"} {
		require.NoError(t, g.Realm("live").RemoveMember(t.Context(), team, email, false))
	}
	g.Member("live", "acme", email, policy.Member)
	assert.True(t, as("second"), "the address has been given a membership of its own")
	assert.False(t, as("first"))

	require.NoError(t, session.In(g.Realm("live")).Unbind(t.Context(), email))
	assert.True(t, as("third"), "an operator has let it go")
	assert.False(t, as("second"))
}
