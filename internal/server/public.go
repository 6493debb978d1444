package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/utils"
	"github.com/valyala/fasthttp"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
)

// maxHeaders is the size of the largest request line with its headers.
const maxHeaders = 32 << 10

// limitBuffers keeps one large reply from staying in fasthttp's pools for good.
var limitBuffers = sync.OnceFunc(func() { fasthttp.SetBodySizePoolLimit(gateway.KeptBuffer, gateway.KeptBuffer) })

func (s *Server) publicApp() *fiber.App {
	limitBuffers()
	app := fiber.New(fiber.Config{
		// A body is read only once its sender is known, and then by the door.
		StreamRequestBody:            true,
		DisablePreParseMultipartForm: true,
		BodyLimit:                    gateway.MaxBody,
		Concurrency:                  s.config.MaxConnections,
		ReadBufferSize:               maxHeaders,
		ReadTimeout:                  30 * time.Second,
		WriteTimeout:                 time.Minute,
		// Longer than proxies keep their own idle connections, so that they close first.
		IdleTimeout:               2 * time.Minute,
		CaseSensitive:             true,
		StrictRouting:             true,
		DisableDefaultContentType: true,
		ErrorHandler:              s.sendError,
	})
	app.Use(s.route)
	app.Server().Handler = app.Handler()
	app.Server().SecureErrorLogMessage = true
	app.Server().Logger = slog.NewLogLogger(s.Log.Handler(), slog.LevelDebug)
	return app
}

func (s *Server) route(c *fiber.Ctx) (err error) {
	length := c.Request().Header.ContentLength()
	large := length > gateway.KeptBuffer || length == -1
	if large {
		linger(c)
	}
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("panic: %v\n%s", panicked, debug.Stack())
		}
		// A refused body may be too long to skip, and the client must know beforehand.
		if s.stopping.Load() || large && (err != nil || c.Response().StatusCode() >= fiber.StatusBadRequest) {
			c.Response().SetConnectionClose()
		}
	}()
	// The Host header itself: Fiber's Hostname would trust X-Forwarded-Host.
	host := utils.UnsafeString(c.Request().URI().Host())
	if handler := s.mounted.Load().router.Find(host, c.Path()); handler != nil {
		return handler(c)
	}
	return fault.New(fault.NotFound, "Nothing is served at this path of the host %.100q. Requests are routed by both.", host)
}

// sendError answers what no endpoint did.
func (s *Server) sendError(c *fiber.Ctx, err error) error {
	failure := fault.From(err)
	if refused, ok := errors.AsType[*fiber.Error](err); ok { // its message may quote the request
		failure = &fault.Error{Code: fault.InvalidRequest, Status: refused.Code, Message: "The request is not valid HTTP, or came too slowly."}
		if refused.Code == fiber.StatusRequestHeaderFieldsTooLarge {
			failure.Message = fmt.Sprintf("The request's headers are over the limit of %d KiB.", maxHeaders>>10)
			linger(c)
		}
	}
	id := gateway.RequestID(c)
	if failure.Cause != nil {
		s.Log.Error("request failed", "request_id", id, "cause", failure.Cause.Error())
	}
	c.Set(fiber.HeaderXRequestID, id)
	return c.Status(cmp.Or(failure.Status, failure.Code.Status())).Type("json").Send(gateway.ErrorJSON(string(failure.Code), failure, id))
}
