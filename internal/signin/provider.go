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
	"github.com/gatehouse-mcp/gatehouse/internal/session"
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
		ctx = oidc.ClientContext(ctx, providerHTTP)
		if template, shared := tenantIssuer(settings.Issuer, "{tenantid}"); shared {
			ctx = oidc.InsecureIssuerURLContext(ctx, template) // account checks each token's issuer
		}
		found, err := oidc.NewProvider(ctx, settings.Issuer)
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
	return fault.New(fault.BackendUnavailable, "Signing in through %s failed. If it happens again, tell whoever runs this site.", p.name()).
		Because(cause)
}

func (p *provider) address(ctx context.Context, a attempt) (string, error) {
	_, client, err := p.client(ctx)
	if err != nil {
		return "", err
	}
	return client.AuthCodeURL(a.state(), oidc.Nonce(a.state()), oauth2.S256ChallengeOption(a.verifier())), nil
}

func (p *provider) account(ctx context.Context, a attempt, answer url.Values) (none session.Account, _ error) {
	if answer.Has("error") {
		return none, refused("%s did not sign you in: %.40q.", p.name(), answer.Get("error"))
	}
	found, client, err := p.client(ctx)
	if err != nil {
		return none, err
	}
	ctx = oidc.ClientContext(ctx, providerHTTP)
	token, err := client.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(a.verifier()))
	if err != nil {
		return none, p.failed(err)
	}
	said, err := p.readIDToken(ctx, found, token, a)
	if err != nil {
		return none, p.failed(err)
	}
	issuer := p.site.SignIn.OIDC.Issuer
	if said.incomplete(issuer) && found.UserInfoEndpoint() != "" {
		info, err := found.UserInfo(ctx, oauth2.StaticTokenSource(token))
		if err != nil {
			return none, p.failed(err)
		} else if info.Subject != said.Subject {
			return none, p.failed(errors.New("the user info is another subject's"))
		}
		said.Email, said.Verified = info.Email, new(flag(info.EmailVerified))
	}
	if problem := said.doubt(issuer); problem != "" {
		return none, refused("%s %s", p.name(), problem)
	}
	return session.Account{Email: said.Email, Provider: issuer + " " + client.ClientID, Subject: said.Tenant + " " + said.Subject}, nil
}

func (p *provider) readIDToken(ctx context.Context, found *oidc.Provider, token *oauth2.Token, a attempt) (said claims, _ error) {
	settings := p.site.SignIn.OIDC
	_, shared := tenantIssuer(settings.Issuer, "")
	signed, _ := token.Extra("id_token").(string)
	identity, err := found.Verifier(&oidc.Config{ClientID: settings.ClientID, SkipIssuerCheck: shared}).Verify(ctx, signed)
	if err != nil {
		return said, err
	}
	if err := identity.Claims(&said); err != nil {
		return said, err
	}
	switch own, _ := tenantIssuer(settings.Issuer, said.Tenant); {
	case shared && (said.Tenant == "" || identity.Issuer != own):
		return said, errors.New("the ID token's issuer is not its tenant's")
	case identity.Nonce != a.state():
		return said, errors.New("the ID token has another sign-in's nonce")
	case said.Subject == "":
		return said, errors.New("the ID token has no subject")
	}
	return said, nil
}
