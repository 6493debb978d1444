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
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

const (
	// attemptLifetime is how long a person has at the identityProvider.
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
	account(context.Context, attempt, url.Values) (realm.Account, error)
}

// attempt is the secret of one visit to the identityProvider. It is kept in a cookie, so
// only the browser that left can come back, and strangers fill no table.
type attempt string

func (a attempt) state() string    { return derive("state", string(a)) }
func (a attempt) verifier() string { return derive("verifier", string(a)) }

// attemptCookie lets several tabs sign in at once.
func attemptCookie(state string) string { return fmt.Sprintf("-%.8s", state) }

func refused(format string, args ...any) *fault.Error {
	return fault.New(fault.Forbidden, format, args...)
}

func (g *Authenticator) start(r *web.Request) error {
	if g.identityProvider == nil {
		return web.ErrNoPage
	}
	a := attempt(rand.Text())
	address, err := g.identityProvider.address(r.Ctx, a)
	if err != nil {
		return err
	}
	suffix, value := attemptCookie(a.state()), string(a)+":"+destination(r.Query.Get("next"))
	g.dropAttempts(r, maxAttemptBytes-len(g.cookieName(suffix))-len(value))
	g.setCookie(r, suffix, value, attemptLifetime)
	return r.Redirect(address)
}

// dropAttempts deletes the earlier attempts that do not fit in room. Browsers send the oldest first.
func (g *Authenticator) dropAttempts(r *web.Request, room int) {
	for _, cookie := range slices.Backward(strings.Split(r.Fiber.Get("Cookie"), "; ")) {
		name, value, _ := strings.Cut(cookie, "=")
		if state, own := strings.CutPrefix(name, g.cookieName(attemptCookie(""))); own {
			room -= len(name) + len(value)
			if room < 0 {
				g.setCookie(r, attemptCookie(state), "", 0)
			}
		}
	}
}

func (g *Authenticator) callback(r *web.Request) error {
	state := r.Query.Get("state")
	secret, next, _ := strings.Cut(strings.Clone(r.Fiber.Cookies(g.cookieName(attemptCookie(state)))), ":")
	a := attempt(secret)
	if g.identityProvider == nil || a == "" || a.state() != state {
		return tryAgain(r, refused("This sign-in began in another browser, or took too long."), config.ConsolePath)
	}
	g.setCookie(r, attemptCookie(state), "", 0)
	account, err := g.identityProvider.account(r.Ctx, a, r.Query)
	if err != nil {
		return tryAgain(r, fault.From(err), next)
	}
	session, err := r.Realm(door).SignIn(r.Ctx, g.site.Host, account, state)
	switch {
	case errors.Is(err, realm.ErrNoTeam):
		return NoTeam(r, account.Email, destination(next))
	case errors.Is(err, realm.ErrOtherAccount):
		const message = "Another account at %s has signed in with this email before. If the address is now yours, tell whoever runs this site."
		cause := fmt.Errorf("%.200q came with another subject; `gatehouse member unbind` accepts it", account.Email)
		return tryAgain(r, refused(message, g.identityProvider.name()).Because(cause), next)
	case errors.Is(err, realm.ErrSignedOut):
		return tryAgain(r, refused("This sign-in has been used already."), next)
	case err != nil:
		return err
	}
	return g.enter(r, session, next)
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
