package oauth

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"
	"golang.org/x/oauth2"

	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/grant"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

// readForm reads a token or revocation request. Some clients name themselves by
// Basic authentication, with no password.
func readForm(r *web.Request) (url.Values, error) {
	body, err := r.ReadBody()
	if err != nil {
		return nil, err
	}
	form, err := web.ParseValues(body)
	if err != nil {
		return nil, err
	}
	basic := http.Request{Header: http.Header{"Authorization": {r.Fiber.Get(fiber.HeaderAuthorization)}}}
	if name, _, ok := basic.BasicAuth(); ok {
		named, err := web.ParseValues("client_id=" + name)
		if err != nil {
			return nil, err
		}
		form.Add("client_id", named.Get("client_id"))
	}
	return form, unambiguous(form)
}

// checkHolder accepts the connections of this client to an endpoint that the form may mean.
func (s *Server) checkHolder(form url.Values, presented *grant.Presented) error {
	own := func(e *gateway.Endpoint) bool { return e.Plugin.Name == presented.Credential.Product }
	if form.Has("client_id") && form.Get("client_id") != presented.ClientID || !slices.ContainsFunc(s.site.Endpoints, own) {
		return refuse("invalid_grant", "This was issued to another client, or by another server.")
	}
	meant, err := targets(s.site.Endpoints, form.Get("resource"))
	if err == nil && !slices.ContainsFunc(meant, own) {
		return refuse("invalid_target", "This connection is to another resource.")
	}
	return err
}

func (s *Server) token(r *web.Request) error {
	form, err := readForm(r)
	if err != nil {
		return err
	}
	tokens, err := s.redeem(r, form)
	if err != nil {
		return err
	}
	return r.Fiber.JSON(fiber.Map{
		"access_token": tokens.Access, "token_type": "Bearer", "expires_in": int(grant.AccessLifetime.Seconds()),
		"refresh_token": tokens.Refresh, "scope": strings.Join(tokens.Scopes, " "),
	})
}

func (s *Server) redeem(r *web.Request, form url.Values) (*grant.Tokens, error) {
	switch form.Get("grant_type") {
	case "authorization_code":
		return s.exchange(r, form)
	case "refresh_token":
		return s.refresh(r, form)
	case "":
		return nil, needs(form, "grant_type")
	}
	return nil, refuse("unsupported_grant_type", "The grant_type is authorization_code or refresh_token.")
}

func (s *Server) exchange(r *web.Request, form url.Values) (*grant.Tokens, error) {
	if err := needs(form, "client_id", "code", "code_verifier"); err != nil {
		return nil, err
	}
	code, err := grant.In(r.Realm(door)).ByCode(r.Ctx, form.Get("code"))
	if err != nil {
		return nil, err
	}
	verifier := form.Get("code_verifier")
	if !verifierPattern.MatchString(verifier) || oauth2.S256ChallengeFromVerifier(verifier) != code.Challenge {
		return nil, refuse("invalid_grant", "The code_verifier does not match the code_challenge.")
	}
	if uri := form.Get("redirect_uri"); uri != "" && uri != code.RedirectURI {
		return nil, refuse("invalid_grant", "The redirect_uri is not the one that the code was sent to.")
	}
	if err := s.checkHolder(form, code); err != nil {
		return nil, err
	}
	return code.Exchange(r.Ctx)
}

func (s *Server) refresh(r *web.Request, form url.Values) (*grant.Tokens, error) {
	if err := needs(form, "client_id", "refresh_token"); err != nil {
		return nil, err
	}
	token, err := grant.In(r.Realm(door)).ByRefreshToken(r.Ctx, form.Get("refresh_token"))
	if err != nil {
		return nil, err
	}
	if err := s.checkHolder(form, token); err != nil {
		return nil, err
	}
	return token.Refresh(r.Ctx, time.Duration(s.site.OAuth.RefreshGrace))
}

func needs(form url.Values, names ...string) error {
	for _, name := range names {
		if form.Get(name) == "" {
			return refuse("invalid_request", "The form-encoded body has no %s.", name)
		}
	}
	return nil
}

// revoke is RFC 7009. Either of a connection's tokens ends the whole of it.
func (s *Server) revoke(r *web.Request) error {
	form, err := readForm(r)
	if err != nil {
		return err
	}
	if err := needs(form, "token"); err != nil {
		return err
	}
	token, err := grant.In(r.Realm(door)).ByToken(r.Ctx, form.Get("token"))
	if err == nil && token.Credential.RevokedAt == nil {
		if err = s.checkHolder(form, token); err == nil {
			err = token.Revoke(r.Ctx)
		}
	}
	if err != nil && !errors.Is(err, grant.ErrUnknown) { // any other secret, a key included, changes nothing
		return err
	}
	return r.Fiber.JSON(fiber.Map{})
}
