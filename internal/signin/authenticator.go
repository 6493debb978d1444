// Package signin owns how a person proves who they are: through an OpenID
// Connect provider, through the product's own app, or with a one-time link.
// There are no passwords.
package signin

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"embed"
	"encoding/base64"
	"errors"
	"io"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/session"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

const (
	signInPath   = config.ConsolePath + "/sign-in"
	startPath    = signInPath + "/start"
	callbackPath = signInPath + "/callback"
	linkPath     = signInPath + "/link"
	signOutPath  = config.ConsolePath + "/sign-out"

	// MaxNext is the length of the longest address that a sign-in can lead back
	// to. It waits in a cookie.
	MaxNext = 3800
	door    = "console"
)

var (
	//go:embed pages
	files embed.FS
	pages = web.ParsePages(files)

	ownPage = regexp.MustCompile(`^/(console(/[\w-]+)*|oauth/authorize)(\?[\w=&%+.~-]*)?$`)
)

// Authenticator signs people in at one site.
type Authenticator struct {
	site *web.Site
	// identityProvider is nil where there are only links.
	identityProvider identityProvider
	terminal         io.Writer
	attempts         *limit.Addresses
}

// New returns a site's authenticator. If there is a terminal, the sign-in page prints a link on it.
func New(site *web.Site, terminal io.Writer) *Authenticator {
	auth := &Authenticator{site: site, terminal: terminal, attempts: limit.NewAddresses(limit.Rate{Count: 60, Per: time.Minute}, 0)}
	if settings := site.SignIn; settings.LoginURL != "" {
		auth.identityProvider = app{site}
	} else if settings.OIDC.Issuer != "" {
		auth.identityProvider = &provider{site: site}
	}
	return auth
}

// Pages returns its own pages, by path.
func (auth *Authenticator) Pages() map[string]web.Handler {
	limited := func(handle web.Handler) web.Handler {
		return func(r *web.Request) error {
			if err := r.Limit(auth.attempts); err != nil {
				return err
			}
			return handle(r)
		}
	}
	return map[string]web.Handler{
		signInPath: auth.welcome, startPath: limited(auth.start), callbackPath: limited(auth.callback),
		linkPath: limited(auth.openLink), signOutPath: auth.signOut,
	}
}

// Identify sets the request's person, if it has a live session. A form that is
// posted in a session must carry that session's token.
func (auth *Authenticator) Identify(r *web.Request) error {
	secret := r.Fiber.Cookies(auth.cookieName(""))
	person, err := session.In(r.Realm(door)).Person(r.Ctx, auth.site.Host, secret)
	if errors.Is(err, session.ErrSignedOut) {
		return nil
	} else if err != nil {
		return err
	}
	r.Person, r.Token = person, derive("form", secret)
	if r.Posted() && subtle.ConstantTimeCompare([]byte(r.Form.Get("token")), []byte(r.Token)) != 1 {
		return web.ErrForeignForm
	}
	return nil
}

// Ask sends the browser to sign in, and from there to next.
func Ask(r *web.Request, next string) error {
	return r.Redirect(signInPath + "?next=" + url.QueryEscape(next))
}

// NoTeam tells a person who has nowhere to go whom to ask.
func NoTeam(r *web.Request, email, next string) error {
	r.Fiber.Status(fiber.StatusForbidden)
	return pages.Render(r, "no-team", "You have no team here yet", struct{ Email, Contact, Here string }{
		email, cmp.Or(r.Site.SignIn.Contact, "an owner or admin of your team"), next,
	})
}

// welcome is the sign-in page.
func (auth *Authenticator) welcome(r *web.Request) error {
	next := destination(r.Query.Get("next"))
	if err := auth.Identify(r); err != nil {
		return err
	} else if r.Person != nil {
		return r.Redirect(next)
	}
	page := struct {
		Next, Provider string
		Terminal       bool
	}{Next: next, Terminal: auth.terminal != nil && auth.identityProvider == nil}
	if auth.identityProvider != nil {
		page.Provider = auth.identityProvider.name()
	} else if page.Terminal {
		if err := auth.awaitLink(r, next); err != nil {
			return err
		}
	}
	return pages.Render(r, "sign-in", "Sign in to "+auth.site.Name(), page)
}

// enter gives the browser its new session, in place of any that it had.
func (auth *Authenticator) enter(r *web.Request, secret, next string) error {
	if old := r.Fiber.Cookies(auth.cookieName("")); old != "" {
		if err := session.In(r.Realm(door)).SignOut(r.Ctx, old); err != nil {
			return err
		}
	}
	auth.setCookie(r, "", secret, session.Lifetime)
	return r.Redirect(destination(next))
}

func (auth *Authenticator) signOut(r *web.Request) error {
	if !r.Posted() {
		return web.ErrNoPage
	}
	if err := auth.Identify(r); err != nil {
		return err
	}
	if err := session.In(r.Realm(door)).SignOut(r.Ctx, r.Fiber.Cookies(auth.cookieName(""))); err != nil {
		return err
	}
	auth.setCookie(r, "", "", 0)
	return Ask(r, destination(r.Form.Get("next")))
}

// destination returns next if it is one of the site's own pages, else the console.
func destination(next string) string {
	if len(next) > MaxNext || !ownPage.MatchString(next) || strings.HasPrefix(next, signInPath) {
		return config.ConsolePath
	}
	return next
}

func (auth *Authenticator) secure() bool { return strings.HasPrefix(auth.site.AuthURL, "https:") }

// cookieName differs by site, since browsers share cookies between ports. The
// prefix keeps other hosts of the same domain from setting it.
func (auth *Authenticator) cookieName(suffix string) string {
	name := "gatehouse-" + derive("cookie", auth.site.Host)[:6] + suffix
	if auth.secure() {
		return "__Host-" + name
	}
	return name
}

// setCookie with no lifetime deletes the cookie.
func (auth *Authenticator) setCookie(r *web.Request, suffix, value string, lifetime time.Duration) {
	r.Fiber.Cookie(&fiber.Cookie{
		Name: auth.cookieName(suffix), Value: value, Path: "/", MaxAge: int(lifetime.Seconds()), Expires: time.Unix(1, 0),
		Secure: auth.secure(), HTTPOnly: true, SameSite: fiber.CookieSameSiteLaxMode,
	})
}

// derive returns a value for one purpose, from which the secret cannot be had.
func derive(purpose, secret string) string {
	sum := sha256.Sum256([]byte(purpose + " " + secret))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}
