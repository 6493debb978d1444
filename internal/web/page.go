package web

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

//go:embed pages
var shared embed.FS

// ContentPolicy lets a page load only the site's own assets, and nobody frame it.
const ContentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'"

var (
	crossOrigin = http.NewCrossOriginProtection()
	common      = ParsePages(shared)

	// ErrForeignForm refuses a POST that the person may not have meant.
	ErrForeignForm = fault.New(fault.Forbidden,
		"This form did not come from this site, or is from an earlier sign-in. Go back, reload the page and try again.")
	// ErrNoPage is also the answer for what belongs to someone else.
	ErrNoPage = fault.New(fault.NotFound, "There is no such page, or it is not yours to see.")
)

// Page serves HTML. A POST must come from the site's own pages, and has its form read.
func (s *Site) Page(handle Handler) fiber.Handler {
	return s.Serve(func(r *Request) error {
		c := r.Fiber
		switch c.Method() {
		case fiber.MethodGet, fiber.MethodHead:
			return handle(r)
		case fiber.MethodPost:
		default:
			c.Set(fiber.HeaderAllow, "GET, POST")
			return fault.New(fault.MethodNotAllowed, "This page takes GET and POST.")
		}
		if crossOrigin.Check(&http.Request{Method: http.MethodPost, Host: string(c.Request().URI().Host()), Header: http.Header{
			"Origin": {c.Get(fiber.HeaderOrigin)}, "Sec-Fetch-Site": {c.Get("Sec-Fetch-Site")},
		}}) != nil {
			return ErrForeignForm
		}
		body, err := r.ReadBody()
		if err != nil {
			return err
		}
		if r.Form, err = ParseValues(body); err != nil {
			return err
		}
		return handle(r)
	}, func(r *Request, failure *fault.Error) error {
		return r.Tell(r.Fiber.Response().StatusCode(), Message{Text: failure.Message})
	})
}

// Message is a page that only says something, and offers one way on.
type Message struct {
	Title, Text, Action string
	// Link may have an app's own scheme, so whoever sets it has checked it.
	Link template.URL
}

// Tell answers with a message.
func (r *Request) Tell(status int, message Message) error {
	r.Fiber.Status(status)
	return common.Render(r, "message", cmp.Or(message.Title, http.StatusText(status)), message)
}

// Pages are templates by name. They are read when one is first shown, which
// spares every command the time.
type Pages func() map[string]*template.Template

// ParsePages reads pages/*.html. A file whose name ends in .part.html holds
// parts that all pages may use, besides this package's own.
func ParsePages(files fs.FS) Pages {
	return sync.OnceValue(func() map[string]*template.Template { return parsePages(files) })
}

func parsePages(files fs.FS) map[string]*template.Template {
	parts := template.Must(template.New("").Funcs(functions).ParseFS(shared, "pages/*.part.html"))
	if own, _ := fs.Glob(files, "pages/*.part.html"); len(own) > 0 {
		template.Must(parts.ParseFS(files, own...))
	}
	pages := map[string]*template.Template{}
	names, _ := fs.Glob(files, "pages/*.html") // the pattern is well formed
	for _, name := range names {
		pages[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(parts.Clone()).ParseFS(files, name)).
			Lookup(path.Base(name))
	}
	return pages
}

// view is what a template sees.
type view struct {
	*Request
	Title string
	Data  any
}

// Render answers with a page.
func (p Pages) Render(r *Request, name, title string, data any) error {
	var page bytes.Buffer
	if err := p()[name].Execute(&page, view{r, title, data}); err != nil {
		return fault.From(fmt.Errorf("render %s: %w", name, err))
	}
	c := r.Fiber
	if c.GetRespHeader(fiber.HeaderContentSecurityPolicy) == "" {
		c.Set(fiber.HeaderContentSecurityPolicy, ContentPolicy+"; form-action 'self'")
	}
	c.Set(fiber.HeaderXFrameOptions, "DENY")
	c.Set(fiber.HeaderReferrerPolicy, "same-origin")
	return c.Type("html", "utf-8").Send(page.Bytes())
}

// Mistake notes an error that the person can mend, to be shown beside its
// field. It returns false for nil and for any other error.
func (r *Request) Mistake(err error) bool {
	failure, known := errors.AsType[*fault.Error](err)
	if !known || failure.Code.Status()/100 != 4 {
		return false
	}
	field, _ := failure.Details["field"].(string)
	r.Problems[field] = sentence(failure.Message)
	r.Fiber.Status(failure.Code.Status())
	return true
}

// Invalid refuses one field of a form.
func Invalid(field, format string, args ...any) error {
	return fault.New(fault.InvalidRequest, format, args...).With("field", field)
}
