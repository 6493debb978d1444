package signin_test

import (
	"maps"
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
	g := gatewaytest.New(t).
		StartSites(`sign_in: {login_url: "https://app.test/mcp-login?v=2", login_secret: ` + secret + `, contact: it@example.com}`)
	g.Member("live", "acme", email, policy.Member)
	g.Member("live", "acme", "kiosk@example.com", policy.Member)
	leave := func(key string, changes claims) (_ *gatewaytest.Browser, back string) {
		b := g.Browser(site)
		sent := b.Get(begin).Sent()
		require.Equal(t, []string{"2", site}, []string{sent.Get("v"), sent.Get("site")})
		assertion := sign(t, jose.HS256, []byte(key), claims{
			"aud": site, "email": "Member@acme.example.com", "nonce": sent.Get("state"), "exp": in(time.Minute),
		}, changes)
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
