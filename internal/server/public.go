package server

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"runtime/debug"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/utils"
	"github.com/valyala/fasthttp"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/inbound"
)

const (
	// maxHeaders is the size of the largest request line with its headers, and
	// maxHeaderLines the most headers. Each takes far more memory than its text.
	maxHeaders, maxHeaderLines = 32 << 10, 200
	// keptBuffer is the most of a request or a response that an idle connection keeps for its next.
	keptBuffer = 4 << 10
	// drainedBody is the largest refused body that fasthttp skips to keep the connection.
	drainedBody = 256 << 10
)

var limitBuffers = sync.OnceFunc(func() { fasthttp.SetBodySizePoolLimit(4*keptBuffer, keptBuffer) })

func (s *Server) publicApp() *fiber.App {
	limitBuffers()
	app := fiber.New(fiber.Config{
		// A body is read only once its sender is known, and then by the door.
		StreamRequestBody:            true,
		DisablePreParseMultipartForm: true,
		BodyLimit:                    gateway.MaxBody,
		Concurrency:                  math.MaxInt32, // the listener is the limit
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
	serve := app.Handler()
	app.Server().Handler = func(request *fasthttp.RequestCtx) {
		serve(request)
		if len(request.Request.Header.RawHeaders()) > keptBuffer/2 {
			request.Request.Header = fasthttp.RequestHeader{}
		}
	}
	app.Server().SecureErrorLogMessage = true
	app.Server().Logger = slog.NewLogLogger(s.Log.Handler(), slog.LevelDebug)
	return app
}

func (s *Server) route(c *fiber.Ctx) (err error) {
	length := c.Request().Header.ContentLength()
	large := length > drainedBody || length == -1
	conn := inbound.Of(c.Context().Conn())
	conn.Unpin()
	if large {
		conn.Linger()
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
	if bytes.Count(c.Request().Header.RawHeaders(), []byte("\n")) > maxHeaderLines {
		c.Response().SetConnectionClose()
		return fiber.ErrRequestHeaderFieldsTooLarge
	}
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
			failure.Message = fmt.Sprintf("The request's headers are over the limit of %d KiB or %d lines.", maxHeaders>>10, maxHeaderLines)
			inbound.Of(c.Context().Conn()).Linger()
		}
	}
	id := gateway.RequestID(c)
	if failure.Cause != nil {
		s.Log.Error("request failed", "request_id", id, "cause", failure.Cause.Error())
	}
	c.Set(fiber.HeaderXRequestID, id)
	return c.Status(cmp.Or(failure.Status, failure.Code.Status())).Type("json").Send(gateway.ErrorJSON(string(failure.Code), failure, id))
}
