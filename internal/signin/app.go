package signin

import (
	"context"
	"net/url"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/gatehouse-mcp/gatehouse/internal/session"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

const (
	// maxAssertionLife is how far ahead an assertion may expire.
	maxAssertionLife = 5 * time.Minute
	clockSkew        = 10 * time.Second
)

// app is the product's own app, which signs a person in at login_url and sends
// them back with an assertion: a JWT signed with login_secret.
type app struct{ site *web.Site }

func (p app) name() string {
	login, _ := url.Parse(p.site.SignIn.LoginURL) // the configuration has checked it
	return login.Hostname()
}

func (p app) address(_ context.Context, a attempt) (string, error) {
	login, err := url.Parse(p.site.SignIn.LoginURL)
	if err != nil {
		return "", err
	}
	query := login.Query()
	query.Set("state", a.state())
	query.Set("site", p.site.AuthURL)
	login.RawQuery = query.Encode()
	return login.String(), nil
}

func (p app) account(_ context.Context, a attempt, answer url.Values) (session.Account, error) {
	email, err := p.email(a, answer)
	return session.Account{Email: email}, err
}

func (p app) email(a attempt, answer url.Values) (string, error) {
	var claims struct {
		jwt.Claims
		Email string `json:"email"`
		Nonce string `json:"nonce"`
	}
	assertion, err := jwt.ParseSigned(answer.Get("assertion"), []jose.SignatureAlgorithm{jose.HS256})
	if err != nil || assertion.Claims([]byte(p.site.SignIn.LoginSecret), &claims) != nil {
		return "", refused("The assertion from %s is not a JWT signed with HS256 and this site's login_secret.", p.name())
	}
	switch now := time.Now(); {
	case !claims.Audience.Contains(p.site.AuthURL):
		return "", refused("The assertion's aud is not %s.", p.site.AuthURL)
	case claims.Nonce != a.state():
		return "", refused("The assertion's nonce is not this sign-in's state.")
	case claims.Expiry == nil || claims.Expiry.Time().After(now.Add(maxAssertionLife+clockSkew)):
		return "", refused("The assertion needs an exp within the next 5 minutes.")
	case claims.ValidateWithLeeway(jwt.Expected{Time: now}, clockSkew) != nil:
		return "", refused("The assertion has expired, or is not valid yet.")
	}
	return claims.Email, nil
}
