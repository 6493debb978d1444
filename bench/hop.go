//go:build linux

package main

import (
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"
)

// serveHop does nginx's job with the gateway's HTTP libraries, and nothing
// else. No call through Gatehouse can cost less.
func serveHop(address, backend string) error {
	const timeout = 30 * time.Second
	client := &fasthttp.HostClient{Addr: backend}
	app := fiber.New(fiber.Config{DisableStartupMessage: true, ReadTimeout: timeout, WriteTimeout: timeout})
	app.Use(func(c *fiber.Ctx) error { return client.DoTimeout(c.Request(), c.Response(), timeout) })
	return app.Listen(address)
}
