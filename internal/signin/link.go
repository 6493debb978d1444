package signin

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/session"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

// Link returns a one-time URL that signs a member in at an endpoint's site, and
// then leads to next.
func Link(ctx context.Context, r realm.Realm, endpoint *config.Endpoint, email, next string, lifetime time.Duration) (string, error) {
	person, err := r.Person(ctx, email)
	if err != nil {
		return "", err
	}
	if len(person.At(endpoint)) == 0 {
		return "", fault.New(fault.NotFound, "%s is in no team that may use %s in %s; `gatehouse member set` adds them to one",
			person.Email, endpoint.Plugin.Name, endpoint.Environment)
	}
	secret, err := session.In(r).CreateLink(ctx, endpoint.AuthHost(), email, next, lifetime)
	return endpoint.AuthURL + linkPath + "?secret=" + secret, err
}

// openLink uses a link up only if a person opened it themselves. A preview in a
// chat, or another site that sends the browser here, gets a button instead.
func (auth *Authenticator) openLink(r *web.Request) error {
	link, c := r.Query.Get("secret"), r.Fiber
	person, err := session.In(r.Realm(door)).LinkHolder(r.Ctx, auth.site.Host, link)
	if err == nil && !r.Posted() && (c.Get("Sec-Fetch-Site") != "none" || c.Get("Sec-Purpose") != "") {
		return pages.Render(r, "link", "Sign in to "+auth.site.Name(), person)
	}
	var secret, next string
	if err == nil {
		secret, next, err = session.In(r.Realm(door)).UseLink(r.Ctx, auth.site.Host, link)
	}
	if errors.Is(err, session.ErrSignedOut) {
		return r.Tell(fiber.StatusForbidden, web.Message{
			Title: "This link no longer works", Text: "A sign-in link works once, and not for long.",
			Action: "Go to the sign-in page", Link: signInPath,
		})
	} else if err != nil {
		return err
	}
	return auth.enter(r, secret, next)
}

// awaitLink prints a link on the terminal, and has the page reload until it is opened.
func (auth *Authenticator) awaitLink(r *web.Request, next string) error {
	r.Fiber.Set("Refresh", "2; url="+signInPath+"?waiting=1&next="+url.QueryEscape(next))
	if r.Query.Has("waiting") {
		return nil
	}
	if err := r.Limit(auth.attempts); err != nil {
		return err
	}
	owner, err := r.Realm(door).FirstOwner(r.Ctx)
	if err != nil {
		return err
	}
	link, err := Link(r.Ctx, r.Realm(door), auth.site.Endpoints[0].Endpoint, owner.Email, next, attemptLifetime)
	if err == nil {
		fmt.Fprintf(auth.terminal,
			"\nA browser asks to sign in. If it is yours, open this link to carry on as %s:\n  %s\n\n", owner.Email, link)
	}
	return err
}
