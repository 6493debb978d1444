package server

import (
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

	"github.com/gatehouse-mcp/gatehouse/internal/edge"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/inbound"
)

const (
	// keptBuffer is the most of a request or a response that an idle connection keeps for its next.
	keptBuffer = 4 << 10
	// drainedBody is the largest refused body that fasthttp skips to keep the connection.
	drainedBody = 256 << 10
	// tooManyHeaders is the host of a request whose headers have been thrown away.
	tooManyHeaders = "too-many-headers.invalid"
)

var limitBuffers = sync.OnceFunc(func() { fasthttp.SetBodySizePoolLimit(4*keptBuffer, keptBuffer) })

func (s *Server) publicApp() *fiber.App {
	limitBuffers()
	app := fiber.New(fiber.Config{
		// A body is read only once its sender is known, and then by the door.
		StreamRequestBody:            true,
		DisablePreParseMultipartForm: true,
		BodyLimit:                    edge.MaxBody,
		Concurrency:                  math.MaxInt32, // the listener is the limit
		ReadBufferSize:               inbound.MaxHead,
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
		forgetHeaders(&request.Request.Header)
	}
	explain := app.Server().ErrorHandler
	app.Server().ErrorHandler = func(request *fasthttp.RequestCtx, err error) {
		if errors.Is(err, inbound.ErrTooManyLines) {
			err = &fasthttp.ErrSmallBuffer{}
		}
		explain(request, err)
		request.Request.Header = fasthttp.RequestHeader{}
	}
	app.Server().HeaderReceived = func(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
		if inbound.Lines(header.RawHeaders()) > inbound.MaxLines { // before the server waits for a body
			*header = fasthttp.RequestHeader{}
			header.SetHost(tooManyHeaders)
		}
		return fasthttp.RequestConfig{}
	}
	app.Server().SecureErrorLogMessage = true
	app.Server().Logger = slog.NewLogLogger(s.Log.Handler(), slog.LevelDebug)
	return app
}

// forgetHeaders keeps a connection from holding on to the room that many headers, or trailers, took.
func forgetHeaders(header *fasthttp.RequestHeader) {
	if len(header.RawHeaders()) > keptBuffer/2 || header.ContentLength() == -1 {
		*header = fasthttp.RequestHeader{}
	}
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
		refused := err != nil || c.Response().StatusCode() >= fiber.StatusBadRequest
		if s.stopping.Load() || large && (refused || !conn.Pinned()) {
			c.Response().SetConnectionClose()
		}
	}()
	// The Host header itself: Fiber's Hostname would trust X-Forwarded-Host.
	host := utils.UnsafeString(c.Request().URI().Host())
	if host == tooManyHeaders {
		c.Response().SetConnectionClose()
		return fiber.ErrRequestHeaderFieldsTooLarge
	}
	if handler := s.mounted.Load().router.Find(host, c.Path()); handler != nil {
		return handler(c)
	}
	return fault.New(fault.NotFound, "Nothing is served at this path of the host %.100q. Requests are routed by both.", host)
}

// sendError answers what no endpoint did.
func (s *Server) sendError(c *fiber.Ctx, err error) error {
	failure := fault.From(err)
	if refused, ok := errors.AsType[*fiber.Error](err); ok { // its message may quote the request
		failure = fault.New(fault.InvalidRequest, "The request is not valid HTTP, or came too slowly.")
		failure.Status = refused.Code
		if refused.Code == fiber.StatusRequestHeaderFieldsTooLarge {
			failure.Message = fmt.Sprintf("The request's headers are over the limit of %d KiB or %d lines.",
				inbound.MaxHead>>10, inbound.MaxLines)
			inbound.Of(c.Context().Conn()).Linger()
		}
	}
	id := edge.RequestID(c)
	if failure.Cause != nil {
		s.Log.Error("request failed", "request_id", id, "cause", failure.Cause.Error())
	}
	c.Set(fiber.HeaderXRequestID, id)
	return c.Status(fault.StatusOf(failure)).Type("json").Send(edge.ErrorJSON(nil, failure, id))
}
