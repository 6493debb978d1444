package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
)

// loadLogins loads a file with more keys for an environment and for one of its two products.
func loadLogins(t *testing.T, environment, product string) (*config.Config, error) {
	path := filepath.Join(t.TempDir(), "gatehouse.yaml")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, `secrets: [%q]
environments:
  live:
    %s
    products:
      notes: {url: "https://live.test/notes", backend: {url: "http://notes"}}
      shop: {url: "https://live.test/shop", backend: {url: "http://shop"}, %s}
  trial:
    auth_url: https://auth.trial.test
    products:
      notes: {url: "https://trial.test/console", backend: {url: "http://notes"}}
`, gatewaytest.Secret, environment, product), 0o600))
	return config.Load(path, append(gatewaytest.Notes(), gatewaytest.Shop()))
}

func TestAProductsLoginKeysReplaceItsEnvironments(t *testing.T) {
	c, err := loadLogins(t, `Sign_In: {oidc: {issuer: " https://id.test/ ", client_id: a}}`,
		`auth_url: "HTTPS://Shop.test/", sign_in: {contact: Support}`)
	require.NoError(t, err)
	assert.Equal(t, config.Login{
		AuthURL: "https://live.test", SignIn: config.SignIn{OIDC: config.OIDC{Issuer: "https://id.test/", ClientID: "a"}},
	}, c.Endpoints[0].Login)
	assert.Equal(t, config.Login{AuthURL: "https://shop.test", SignIn: config.SignIn{Contact: "Support"}}, c.Endpoints[1].Login)
}

func TestBadLoginsAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"auth_url: https://auth.test/login", "", ":4: environments.live.auth_url: expected an origin"},
		{"auth_url: https://trial.test", "", "never share an origin"},
		{"", "auth_url: https://auth.trial.test:443", "never share an origin"},
		{"", "sign_in: {contact: Support}", ":7: environments.live.products.shop: it signs people in at live.test as notes does"},
		{"oauth: {refresh_grace: 6m}", "", "at most 5m"},
		{"sign_in: {oidc: {issuer: http://id.test, client_id: a}}", "", "https://"},
		{"sign_in: {oidc: {issuer: https://id.test}}", "", "client_id is missing"},
		{"sign_in: {login_url: https://app.test, login_secret: hunter2}", "", "32 or more"},
		{"sign_in: {login_url: https://app.test, oidc: {client_id: a}}", "", "either oidc or login_url"},
	} {
		_, err := loadLogins(t, c[0], c[1])
		require.ErrorContains(t, err, c[2])
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
