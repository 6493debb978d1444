package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

func (a *app) service() *cobra.Command {
	var names []string
	for _, service := range a.Services {
		names = append(names, service.Name)
	}
	cmd := &cobra.Command{
		Use: "service " + strings.Join(names, "|"), Short: "Run a built-in product backend", ValidArgs: names, Args: takes("NAME"),
		Example: "  gatehouse service steerd --listen 127.0.0.1:8080 --database " +
			"sqlite:steerd.db --env staging --jwks http://127.0.0.1:9100/jwks/staging",
	}
	flags := cmd.Flags()
	listen := flags.String("listen", "127.0.0.1:8080", "address to serve on; only the gateway should reach it")
	database := flags.String("database", "", "sqlite:PATH or postgres://…, the service's own (default $GATEHOUSE_SERVICE_DATABASE)")
	pool := flags.Int("database-pool", store.DefaultPool, "the most database connections")
	keySet := flags.String("jwks", "", "URL of the environment's keys: the gateway's /jwks/ENV")
	environment := flags.String("env", "", "the only environment whose tokens it trusts")
	mail := flags.String("mail", "",
		"smtp://[USER:PASSWORD@]HOST:PORT?from=ADDRESS, smtps://… or file:DIR (default $GATEHOUSE_SERVICE_MAIL)")
	var drainDelay time.Duration
	flags.Var(durationFlag{&drainDelay}, "drain-delay", "how long to keep serving after being told to stop")
	required(cmd, "jwks", "env")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		chosen := slices.Index(names, strings.ToLower(args[0]))
		if chosen < 0 {
			return fmt.Errorf("there is no service %q; there are %s", args[0], strings.Join(names, ", "))
		}
		if !strings.HasPrefix(*keySet, "http://") && !strings.HasPrefix(*keySet, "https://") {
			return errors.New("--jwks takes a URL, such as http://127.0.0.1:9100/jwks/" + *environment)
		}
		product := a.Services[chosen]
		db, err := store.Open(cmd.Context(), cmp.Or(*database, os.Getenv("GATEHOUSE_SERVICE_DATABASE")), *pool, product.Schema)
		if err != nil {
			return fmt.Errorf("--database: %w", err)
		}
		defer db.Close()
		listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", *listen)
		if err != nil {
			return err
		}
		log, flush := newLog()
		defer flush()
		log.Info("serving", "service", product.Name, "listen", listener.Addr().String(), "version", version())
		return serveService(cmd.Context(), product, listener, drainDelay, service.Deps{
			DB: db, Log: log.Logger, Verifier: sdk.NewVerifier(*keySet, *environment, product.Name),
			Mail: cmp.Or(*mail, os.Getenv("GATEHOUSE_SERVICE_MAIL")),
		})
	}
	return cmd
}

// serveService answers until ctx ends and the drain delay has passed, then lets requests finish.
func serveService(ctx context.Context, s service.Service, listener net.Listener, drainDelay time.Duration, deps service.Deps) error {
	defer listener.Close()
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	handler, err := s.Start(running, deps)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if ctx.Err() != nil { // the gateway then drops the connection between two requests, not during a write
				w.Header().Set("Connection", "close")
			}
			handler.ServeHTTP(w, r)
		}),
		ErrorLog:          slog.NewLogLogger(deps.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	time.Sleep(drainDelay)
	finishing, cancel := context.WithTimeout(running, 30*time.Second)
	defer cancel()
	return server.Shutdown(finishing)
}
