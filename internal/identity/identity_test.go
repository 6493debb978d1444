package identity_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/identity"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

var caller = &sdk.Caller{
	Credential: sdk.Credential{ID: "c1", Name: "ci", Kind: "key"},
	Team:       sdk.Team{ID: "t1", Slug: "acme", Attributes: map[string]string{"plan": "free"}},
	Role:       "service",
	Scopes:     []string{"notes:read"},
}

func newSigner(t *testing.T, environment string, secrets ...string) *identity.Signer {
	signer, err := identity.NewSigner(environment, secrets)
	require.NoError(t, err)
	return signer
}

func sign(t *testing.T, signer *identity.Signer, product string, at time.Time) string {
	token, err := signer.Sign(product, caller, at)
	require.NoError(t, err)
	return token
}

func TestOnlyATokenForThisEndpointIsTrusted(t *testing.T) {
	production := newSigner(t, "production", "secret")
	keys := httptest.NewServer(production)
	defer keys.Close()
	verifier := sdk.NewVerifier(keys.URL, "production", "notes")

	good := sign(t, production, "notes", time.Now())
	got, err := verifier.Verify(t.Context(), good)
	require.NoError(t, err)
	require.Equal(t, caller, got)

	other := sign(t, production, "mail", time.Now())
	for name, token := range map[string]string{
		"another environment": sign(t, newSigner(t, "staging", "secret"), "notes", time.Now()),
		"another product":     other,
		"another secret":      sign(t, newSigner(t, "production", "guess"), "notes", time.Now()),
		"expired":             sign(t, production, "notes", time.Now().Add(-6*time.Minute)),
		"another signature":   good[:strings.LastIndex(good, ".")] + other[strings.LastIndex(other, "."):],
		"not a token":         "key_production_abc",
	} {
		_, err := verifier.Verify(t.Context(), token)
		require.ErrorIs(t, err, sdk.ErrInvalidToken, name)
	}
}

func TestANewKeyIsFetchedWhenFirstSeen(t *testing.T) {
	var current atomic.Pointer[identity.Signer]
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { current.Load().ServeHTTP(w, r) }))
	verifier := sdk.NewVerifier(keys.URL, "local", "notes")
	for _, secrets := range [][]string{{"old"}, {"new", "old"}} {
		current.Store(newSigner(t, "local", secrets...))
		_, err := verifier.Verify(t.Context(), sign(t, current.Load(), "notes", time.Now()))
		require.NoError(t, err)
	}

	keys.Close()
	_, err := verifier.Verify(t.Context(), sign(t, newSigner(t, "local", "newer"), "notes", time.Now()))
	require.Error(t, err)
	require.NotErrorIs(t, err, sdk.ErrInvalidToken, "an outage is not the caller's fault")
}
