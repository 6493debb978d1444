package signin_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
)

type claims = map[string]any

const (
	begin    = "/console/sign-in/start?next=/console/usage"
	callback = "/console/sign-in/callback?"
)

func sign(t *testing.T, algorithm jose.SignatureAlgorithm, key any, base, changes claims) string {
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, nil)
	require.NoError(t, err)
	maps.Copy(base, changes)
	signed, err := jwt.Signed(signer).Claims(base).Serialize()
	require.NoError(t, err)
	return signed
}

func in(d time.Duration) int64 { return time.Now().Add(d).Unix() }

func TestTheProductsAppVouches(t *testing.T) {
	secret := strings.Repeat("s", 32)
	g := gatewaytest.New(t).StartSites(`sign_in: {login_url: "https://app.test/mcp-login?v=2", login_secret: ` + secret + `, contact: it@example.com}`)
	g.Member("live", "acme", email, policy.Member)
	g.Member("live", "acme", "kiosk@example.com", policy.Member)
	leave := func(key string, changes claims) (_ *gatewaytest.Browser, back string) {
		b := g.Browser(site)
		sent := b.Get(begin).Sent()
		require.Equal(t, []string{"2", site}, []string{sent.Get("v"), sent.Get("site")})
		assertion := sign(t, jose.HS256, []byte(key), claims{"aud": site, "email": "Member@acme.example.com", "nonce": sent.Get("state"), "exp": in(time.Minute)}, changes)
		return b, callback + gatewaytest.Values("state", sent.Get("state"), "assertion", assertion).Encode()
	}
	for message, changes := range map[string]claims{
		"aud is not": {"aud": "https://trial.test"}, "nonce is not": {"nonce": "another"}, "has expired": {"exp": in(-time.Minute)},
		"needs an exp": {"exp": nil}, "next 5 minutes": {"exp": in(time.Hour)}, "not an email": {"email": ""},
		"Ask it@example.com": {"email": "stranger@example.com"}, "in no team": {"email": "\u212aiosk@example.com"},
	} {
		b, back := leave(secret, changes)
		assert.Contains(t, b.Get(back).Body, message)
		assert.False(t, sees(b, "acme"), message)
	}
	b, back := leave(secret+"x", nil)
	assert.Contains(t, b.Get(back).Body, "not a JWT signed with")

	b, back = leave(secret, nil)
	attempt := cookie(b)
	b.Get(begin) // another tab
	assert.Contains(t, g.Browser(site).Get(back).Body, "another browser")
	assert.Equal(t, "/console/usage", b.Get(back).Header.Get("Location"))
	assert.True(t, sees(b, "acme"))
	assert.Contains(t, g.Browser(site).Get(back, "Cookie", attempt.String()).Body, "used already")
}

// The provider here hands back the code as the ID token, so each case can bend
// one claim. The browser test signs in through a real one.
func TestAProviderVouchesOnlyForAVerifiedEmail(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		issuer := "http://" + r.Host
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{
			"/.well-known/openid-configuration": claims{"issuer": issuer, "authorization_endpoint": issuer + "/auth", "token_endpoint": issuer + "/token", "jwks_uri": issuer + "/keys"},
			"/keys":                             jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public()}}},
			"/token":                            claims{"access_token": "a", "token_type": "Bearer", "id_token": r.FormValue("code")},
		}[r.URL.Path])
	}))
	defer provider.Close()
	g := gatewaytest.New(t).StartSites(fmt.Sprintf(`sign_in: {oidc: {issuer: %q, client_id: gatehouse}}`, provider.URL))
	g.Member("live", "acme", email, policy.Member)
	admits := func(changes claims) bool {
		b := g.Browser(site)
		sent := b.Get(begin).Sent()
		token := sign(t, jose.RS256, key, claims{
			"iss": provider.URL, "aud": "gatehouse", "sub": "1", "exp": in(time.Minute), "nonce": sent.Get("nonce"), "email": email, "email_verified": true,
		}, changes)
		b.Get(callback + gatewaytest.Values("state", sent.Get("state"), "code", token).Encode())
		return sees(b, "acme")
	}
	assert.True(t, admits(nil) && admits(claims{"email_verified": "true"}))
	for _, changes := range []claims{
		{"email_verified": false},
		{"email_verified": "false"},
		{"email_verified": nil},
		{"email_verified": []int{1}},
		{"nonce": "another"},
		{"aud": "another"},
		{"iss": "https://other.test"},
		{"exp": in(-time.Hour)},
	} {
		assert.False(t, admits(changes), changes)
	}
}
