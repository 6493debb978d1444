// Package server wires a configuration into a running gateway: the stages, the
// doors and the listeners. It owns the order of starting and stopping.
package server

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/inbound"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
)

// shutdownTimeout lets a call that has just begun reach the default backend deadline.
const shutdownTimeout = 35 * time.Second

// Options are what a server needs besides its configuration.
type Options struct {
	Version string
	Log     *telemetry.Log
	// Public and Ops are the bound listeners. The server closes them.
	Public, Ops net.Listener
	// Reload asks for the configuration to be read again.
	Reload <-chan os.Signal
	// Terminal, which only dev sets, is where sign-in links are printed.
	Terminal io.Writer
}

// Server is one gateway process.
type Server struct {
	Options
	config  *config.Config // as at start
	db      *store.DB
	gateway *gateway.Gateway
	mounted atomic.Pointer[mounted]
	// stopping fails readiness, and has clients drop their kept connections.
	stopping atomic.Bool
}

// Listen binds the public and the ops address.
func Listen(ctx context.Context, public, ops string) (_, _ net.Listener, err error) {
	var listeners [2]net.Listener
	if listeners[0], err = new(net.ListenConfig).Listen(ctx, "tcp", public); err != nil {
		return nil, nil, err
	}
	if listeners[1], err = new(net.ListenConfig).Listen(ctx, "tcp", ops); err != nil {
		return nil, nil, errors.Join(err, listeners[0].Close())
	}
	return listeners[0], listeners[1], nil
}

// Run serves until ctx ends. Then it fails readiness, keeps serving for the
// drain delay, lets calls finish, and stores the last records.
func Run(ctx context.Context, c *config.Config, db *store.DB, options Options) error {
	defer options.Public.Close()
	defer options.Ops.Close()
	s := &Server{Options: options, config: c, db: db}

	// The stages outlive ctx: calls still need them while the server drains.
	var stages sync.WaitGroup
	running, stopStages := context.WithCancel(context.WithoutCancel(ctx))
	defer stages.Wait()
	defer stopStages()
	if err := s.startStages(running, db, &stages); err != nil {
		return err
	}
	var drain context.CancelFunc
	s.gateway.Draining, drain = context.WithCancel(running)
	defer drain()
	if err := s.mount(ctx, c); err != nil {
		return err
	}
	defer func() { gateway.Retire(s.mounted.Load().endpoints, nil) }()
	stages.Go(func() { s.watchRules(running) })
	public, ops, management := s.publicApp(), s.opsServer(), s.adminServer()
	var adminListener net.Listener
	if c.AdminListen != "" {
		var err error
		if adminListener, err = new(net.ListenConfig).Listen(ctx, "tcp", c.AdminListen); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return public.Server().Serve(inbound.Listen(running, s.Public, c.MaxConnections)) })
	group.Go(func() error { return ignoreClosed(ops.Serve(s.Ops)) })
	if adminListener != nil {
		group.Go(func() error { return ignoreClosed(management.Serve(adminListener)) })
	}
	group.Go(func() error { s.watch(ctx); return nil })
	s.Log.Info("serving", "listen", s.Public.Addr().String(), "ops_listen", s.Ops.Addr().String(), "version", s.Version)

	<-ctx.Done()
	s.Log.Info("stopping", "drain_delay", time.Duration(c.DrainDelay).String())
	s.stopping.Store(true)
	time.Sleep(time.Duration(c.DrainDelay))
	drain()
	finishing, cancel := context.WithTimeout(running, shutdownTimeout)
	defer cancel()
	err := errors.Join(public.ShutdownWithContext(finishing), management.Shutdown(finishing))
	_ = s.Public.Close() // in case Serve had not yet begun
	return errors.Join(err, ops.Close(), group.Wait())
}
