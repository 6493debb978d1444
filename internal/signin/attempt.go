package signin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/session"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

const (
	// attemptLifetime is how long a person has at the identity provider.
	attemptLifetime = 15 * time.Minute
	// maxAttemptBytes bounds a browser's attempt cookies, which go with its every
	// request to the origin. The longest one fits.
	maxAttemptBytes = 4 << 10
)

// identityProvider is another site that knows who a person is.
type identityProvider interface {
	name() string
	// address returns where the browser goes to be vouched for.
	address(context.Context, attempt) (string, error)
	// account checks what the browser came back with.
	account(context.Context, attempt, url.Values) (session.Account, error)
}

// attempt is the secret of one visit to the identity provider. It is kept in a cookie, so
// only the browser that left can come back, and strangers fill no table.
type attempt string

func (a attempt) state() string    { return derive("state", string(a)) }
func (a attempt) verifier() string { return derive("verifier", string(a)) }

// attemptCookie lets several tabs sign in at once.
func attemptCookie(state string) string { return fmt.Sprintf("-%.8s", state) }

func refused(format string, args ...any) *fault.Error {
	return fault.New(fault.Forbidden, format, args...)
}

func (auth *Authenticator) start(r *web.Request) error {
	if auth.identityProvider == nil {
		return web.ErrNoPage
	}
	a := attempt(rand.Text())
	address, err := auth.identityProvider.address(r.Ctx, a)
	if err != nil {
		return err
	}
	suffix, value := attemptCookie(a.state()), string(a)+":"+destination(r.Query.Get("next"))
	auth.dropAttempts(r, maxAttemptBytes-len(auth.cookieName(suffix))-len(value))
	auth.setCookie(r, suffix, value, attemptLifetime)
	return r.Redirect(address)
}

// dropAttempts deletes the earlier attempts that do not fit in room. Browsers send the oldest first.
func (auth *Authenticator) dropAttempts(r *web.Request, room int) {
	for _, cookie := range slices.Backward(strings.Split(r.Fiber.Get("Cookie"), "; ")) {
		name, value, _ := strings.Cut(cookie, "=")
		if state, own := strings.CutPrefix(name, auth.cookieName(attemptCookie(""))); own {
			room -= len(name) + len(value)
			if room < 0 {
				auth.setCookie(r, attemptCookie(state), "", 0)
			}
		}
	}
}

func (auth *Authenticator) callback(r *web.Request) error {
	state := r.Query.Get("state")
	secret, next, _ := strings.Cut(strings.Clone(r.Fiber.Cookies(auth.cookieName(attemptCookie(state)))), ":")
	a := attempt(secret)
	if auth.identityProvider == nil || a == "" || a.state() != state {
		return tryAgain(r, refused("This sign-in began in another browser, or took too long."), config.ConsolePath)
	}
	auth.setCookie(r, attemptCookie(state), "", 0)
	account, err := auth.identityProvider.account(r.Ctx, a, r.Query)
	if err != nil {
		return tryAgain(r, fault.From(err), next)
	}
	signedIn, err := session.In(r.Realm(door)).SignIn(r.Ctx, auth.site.Host, account, state)
	switch {
	case errors.Is(err, session.ErrNoTeam):
		return NoTeam(r, account.Email, destination(next))
	case errors.Is(err, session.ErrOtherAccount):
		const message = "Another account at %s has signed in with this email before. " +
			"If the address is now yours, tell whoever runs this site."
		cause := fmt.Errorf("%.200q came with another subject; `gatehouse member unbind` accepts it", account.Email)
		return tryAgain(r, refused(message, auth.identityProvider.name()).Because(cause), next)
	case errors.Is(err, session.ErrSignedOut):
		return tryAgain(r, refused("This sign-in has been used already."), next)
	case err != nil:
		return err
	}
	return auth.enter(r, signedIn, next)
}

func tryAgain(r *web.Request, failure *fault.Error, next string) error {
	if failure.Cause != nil {
		r.Site.Gateway.Log.Warn("sign-in failed", "environment", r.Site.Environment, "request_id", r.ID, "cause", failure.Cause.Error())
	}
	return r.Tell(failure.Code.Status(), web.Message{
		Title: "You are not signed in", Text: failure.Message, Action: "Try again",
		Link: template.URL(signInPath + "?next=" + url.QueryEscape(destination(next))), // the site's own path
	})
}
