package server

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
)

// CheckBuild fails where [Run] would for a reason that lies in the configuration,
// the process's environment or this machine's addresses. It needs no database.
func CheckBuild(ctx context.Context, c *config.Config) error {
	for _, address := range []string{c.Listen, c.OpsListen, c.AdminListen} {
		if address == "" {
			continue
		}
		host, _, _ := net.SplitHostPort(address)
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, "0")) // a running gateway has the port itself
		if err != nil {
			return fmt.Errorf("cannot listen on %s: %w", address, err)
		}
		_ = listener.Close()
	}
	log := telemetry.NewDirectLog(io.Discard)
	tracer, err := telemetry.NewTracer(ctx, "", log.Logger)
	if err != nil {
		return err
	}
	if tracer != nil {
		_ = tracer.Close(ctx) // it has sent nothing
	}
	s := &Server{Options: Options{Log: log}, gateway: newGateway(c, log, "")}
	endpoints, err := s.gateway.Endpoints(c, nil)
	if err == nil {
		_, err = s.routes(c, endpoints)
	}
	return err
}

// CheckDatabase fails where [Run] would, or where its writes would, for a reason
// that lies in the database. It changes nothing.
func CheckDatabase(ctx context.Context, c *config.Config) error {
	db, err := store.Connect(ctx, c.Database, c.DatabasePool)
	if err != nil {
		return err
	}
	defer db.Close()
	if current, err := db.CheckMigrate(ctx, store.Gateway); err != nil || !current {
		return err
	}
	realms, err := realm.Open(ctx, db)
	if err != nil {
		return err
	}
	feed, err := realms.Follow(ctx, time.Duration(c.DatabaseGrace), slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer feed.Close()
	for _, table := range []string{"audit", "catalogs"} {
		if err := db.WithContext(ctx).Exec("INSERT INTO " + table + " SELECT * FROM " + table + " WHERE FALSE").Error; err != nil {
			return fmt.Errorf("write to the table %s: %w", table, err)
		}
	}
	return nil
}
