// Package httpapi is the kind of backend that is a REST API. It owns how arguments
// become HTTP, and the deadline, size cap and concurrency cap around a request. It
// follows no redirect and sends a write at most once.
package httpapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

const (
	requestIDHeader = "X-Request-Id"
	// fileBuffers is the size of a reply that weighs as much as a streamed file's socket buffers.
	fileBuffers = 256 << 10
)

// Client calls one endpoint's backend.
type Client struct {
	backend.Setup
	pool  *pool
	slots *limit.Pool
}

// Open is a [backend.Open].
func Open(setup backend.Setup) (backend.Backend, error) {
	base, err := url.Parse(setup.URL)
	if err != nil {
		return nil, err
	}
	secure := base.Scheme == "https"
	connections := &pool{
		address: fasthttp.AddMissingPort(base.Host, secure), idle: map[string][]*conn{},
		most: setup.MaxConcurrent, rest: usualRest, log: setup.Log,
	}
	if secure {
		if connections.settings, err = setup.TLS.Client(); err != nil {
			return nil, err
		}
		connections.settings.ServerName = base.Hostname()
	}
	return &Client{Setup: setup, pool: connections, slots: limit.NewPool(setup.MaxConcurrent)}, nil
}

// Close closes the idle connections.
func (c *Client) Close() error {
	c.pool.closeIdle()
	return nil
}

// Probe implements [backend.Prober]. Any answer in HTTP will do, but for a server's error.
func (c *Client) Probe(ctx context.Context) error {
	root := &request{client: c, path: "/", operation: &plugin.Operation{Method: "GET", Access: plugin.Read, Timeout: 5 * time.Second}}
	result, err := root.exchange(ctx, &backend.Envelope{Account: &limit.Account{}})
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err)
	}
	defer result.Release()
	if result.Status >= fasthttp.StatusInternalServerError {
		return fmt.Errorf("it answers with status %d", result.Status)
	}
	return nil
}
