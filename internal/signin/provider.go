package signin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

var providerHTTP = &http.Client{Timeout: 10 * time.Second}

// provider is an OpenID Connect provider. It is discovered at the first
// sign-in, so that its outage never keeps the gateway from starting.
type provider struct {
	site       *web.Site
	discovered atomic.Pointer[oidc.Provider]
}

func (p *provider) name() string {
	issuer, _ := url.Parse(p.site.SignIn.OIDC.Issuer) // the configuration has checked it
	return issuer.Hostname()
}

func (p *provider) client(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	settings := p.site.SignIn.OIDC
	if p.discovered.Load() == nil {
		found, err := oidc.NewProvider(oidc.ClientContext(ctx, providerHTTP), settings.Issuer)
		if err != nil {
			return nil, nil, p.failed(err)
		}
		p.discovered.Store(found)
	}
	found := p.discovered.Load()
	return found, &oauth2.Config{
		ClientID: settings.ClientID, ClientSecret: settings.ClientSecret, Endpoint: found.Endpoint(),
		RedirectURL: p.site.AuthURL + callbackPath, Scopes: []string{oidc.ScopeOpenID, "email"},
	}, nil
}

func (p *provider) failed(cause error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](cause); ok { // its body may repeat what was sent
		cause = fmt.Errorf("the token endpoint answered %d %.40q", refusal.Response.StatusCode, refusal.ErrorCode)
	}
	return fault.New(fault.BackendUnavailable, "Signing in through %s failed. If it happens again, tell whoever runs this site.", p.name()).Because(cause)
}

func (p *provider) address(ctx context.Context, a attempt) (string, error) {
	_, client, err := p.client(ctx)
	if err != nil {
		return "", err
	}
	return client.AuthCodeURL(a.state(), oidc.Nonce(a.state()), oauth2.S256ChallengeOption(a.verifier())), nil
}

func (p *provider) email(ctx context.Context, a attempt, answer url.Values) (string, error) {
	if answer.Has("error") {
		return "", refused("%s did not sign you in: %.40q.", p.name(), answer.Get("error"))
	}
	found, client, err := p.client(ctx)
	if err != nil {
		return "", err
	}
	ctx = oidc.ClientContext(ctx, providerHTTP)
	token, err := client.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(a.verifier()))
	if err != nil {
		return "", p.failed(err)
	}
	signed, _ := token.Extra("id_token").(string)
	identity, err := found.Verifier(&oidc.Config{ClientID: client.ClientID}).Verify(ctx, signed)
	if err != nil {
		return "", p.failed(err)
	} else if identity.Nonce != a.state() {
		return "", p.failed(errors.New("the ID token has another sign-in's nonce"))
	}
	// Providers differ on where they put the email, and on the type of email_verified.
	var claims struct {
		Email    string `json:"email"`
		Verified any    `json:"email_verified"`
	}
	if err := identity.Claims(&claims); err != nil {
		return "", p.failed(err)
	}
	if (claims.Email == "" || claims.Verified == nil) && found.UserInfoEndpoint() != "" {
		info, err := found.UserInfo(ctx, oauth2.StaticTokenSource(token))
		if err != nil {
			return "", p.failed(err)
		} else if info.Subject != identity.Subject {
			return "", p.failed(errors.New("the user info is another subject's"))
		}
		claims.Email, claims.Verified = info.Email, info.EmailVerified
	}
	if claims.Email == "" || claims.Verified != true && claims.Verified != "true" {
		return "", refused("%s has not verified your email address. Verify it there first.", p.name())
	}
	return claims.Email, nil
}
