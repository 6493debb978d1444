package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// finding is the result of one check.
type finding struct {
	Subject string `json:"subject"`
	OK      bool   `json:"ok"`
	Detail  string `json:"detail"`
}

func (a *app) check() *cobra.Command {
	cmd := &cobra.Command{
		Use: "check", Short: "Check the configuration, its plugins and its policies", Args: takes(),
		Example: `  gatehouse check --config gatehouse.yaml
  gatehouse check --live`,
	}
	live := cmd.Flags().Bool("live", false, "also reach the database, Redis and each backend")
	output := printerFor(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := a.load(true)
		if err != nil {
			return err
		}
		var findings []finding
		for _, e := range c.Endpoints {
			findings = append(findings, finding{e.Environment + "/" + e.Plugin.Name, true, fmt.Sprintf("%d tools at %s", len(e.Plugin.Tools()), e.URL)})
		}
		if *live {
			findings = append(findings, probe(cmd.Context(), c)...)
		}
		if err := table(*output, findings, []string{"result", "subject", "detail"}, func(f finding) []string {
			return []string{map[bool]string{true: "ok", false: "FAILED"}[f.OK], f.Subject, f.Detail}
		}); err != nil || !slices.ContainsFunc(findings, func(f finding) bool { return !f.OK }) {
			return err
		}
		return errors.New("a check failed")
	}
	return cmd
}

// probe reaches everything that the gateway depends on, all at once, and changes none of it.
func probe(ctx context.Context, c *config.Config) []finding {
	subjects, probes := []string{"database"}, []func() error{func() error { return probeDatabase(ctx, c) }}
	if c.Redis != "" {
		subjects, probes = append(subjects, "redis"), append(probes, func() error { return probeRedis(ctx, c.Redis) })
	}
	for _, e := range c.Endpoints {
		subjects, probes = append(subjects, e.Environment+"/"+e.Plugin.Name+" backend"), append(probes, func() error { return probeBackend(e) })
	}
	findings := make([]finding, len(probes))
	var running sync.WaitGroup
	for i, run := range probes {
		running.Go(func() {
			start := time.Now()
			if err := run(); err != nil {
				findings[i] = finding{subjects[i], false, strings.Join(strings.Fields(err.Error()), " ")}
			} else {
				findings[i] = finding{subjects[i], true, fmt.Sprintf("answered in %d ms", time.Since(start).Milliseconds())}
			}
		})
	}
	running.Wait()
	return findings
}

func probeDatabase(ctx context.Context, c *config.Config) error {
	db, err := store.Connect(ctx, c.Database, c.DatabasePool)
	if err != nil {
		return err
	}
	return db.Close()
}

func probeRedis(ctx context.Context, url string) error {
	redis, err := limit.DialRedis(ctx, url, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer redis.Close()
	return redis.Ping(ctx)
}

func probeBackend(e *config.Endpoint) error {
	client, err := backend.New(e.Backend)
	if err != nil {
		return err
	}
	return client.Probe()
}
