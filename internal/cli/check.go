package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/server"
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
	live := cmd.Flags().Bool("live", false, "also try all that serve does at start, and reach the database, Redis and each backend")
	return a.withConfig(cmd, func(s *workspace, _ []string) error {
		var findings []finding
		for _, e := range s.config.Endpoints {
			if err := server.Backends.Check(e.Plugin); err != nil {
				return err
			}
			findings = append(findings, finding{
				e.Environment + "/" + e.Plugin.Name, true, fmt.Sprintf("%d tools at %s", len(e.Plugin.Tools()), e.URL),
			})
		}
		findings = append(findings, checkStored(s.ctx, s.config))
		if *live {
			findings = append(findings, probe(s.ctx, s.config)...)
		}
		if err := table(s.printer, findings, []string{"result", "subject", "detail"}, func(f finding) []string {
			return []string{either(f.OK, "ok", "FAILED"), f.Subject, f.Detail}
		}); err != nil || !slices.ContainsFunc(findings, func(f finding) bool { return !f.OK }) {
			return err
		}
		return errors.New("a check failed")
	})
}

// checkStored compares the configuration with the database's contents if it can.
// It creates and migrates nothing, so that check also works where there is no database.
func checkStored(ctx context.Context, c *config.Config) finding {
	const subject = "stored data"
	if file, ok := store.SQLiteFile(c.Database); ok {
		if _, err := os.Stat(file); err != nil {
			return finding{subject, true, "not compared: there is no database yet"}
		}
	}
	db, err := store.Connect(ctx, c.Database, c.DatabasePool)
	if err != nil {
		return finding{subject, true, "not compared: the database cannot be reached (--live makes that a failure)"}
	}
	defer db.Close()
	if !db.Migrator().HasTable("backend_secrets") {
		return finding{subject, true, "not compared: the database is not migrated yet"}
	}
	if err := c.Keyring.Check(ctx, db); err != nil {
		return finding{subject, false, err.Error()}
	}
	if !db.Migrator().HasTable("catalogs") {
		return finding{subject, true, "encrypted rows open; rules are not compared until the database is migrated"}
	}
	realms, err := realm.Open(ctx, db)
	if err != nil {
		return finding{subject, false, err.Error()}
	}
	unreviewed, dormant, err := realms.RulesToReview(ctx, c)
	switch {
	case err != nil:
		return finding{subject, false, err.Error()}
	case unreviewed+dormant > 0:
		const detail = "encrypted rows open; rules that need review: %d, dormant: %d (`gatehouse policy list`)"
		return finding{subject, true, fmt.Sprintf(detail, unreviewed, dormant)}
	}
	return finding{subject, true, "encrypted rows open, and every rule still matches"}
}

// probe reaches everything that the gateway depends on, all at once, and changes none of it.
func probe(ctx context.Context, c *config.Config) []finding {
	type check struct {
		subject string
		run     func() error
	}
	checks := []check{
		{"start", func() error { return server.CheckBuild(ctx, c) }},
		{"database", func() error { return server.CheckDatabase(ctx, c) }},
	}
	if c.Redis != "" {
		checks = append(checks, check{"redis", func() error { return probeRedis(ctx, c.Redis) }})
	}
	endpoints, _ := server.Offline(c, nil) // the check of the start reports the error
	defer gateway.Retire(endpoints, nil)
	for _, e := range endpoints {
		checks = append(checks, check{e.Environment + "/" + e.Plugin.Name + " backend", func() error { return e.Probe(ctx) }})
	}
	findings := make([]finding, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() {
			start := time.Now()
			if err := check.run(); err != nil {
				findings[i] = finding{check.subject, false, strings.Join(strings.Fields(err.Error()), " ")}
			} else {
				findings[i] = finding{check.subject, true, fmt.Sprintf("answered in %d ms", time.Since(start).Milliseconds())}
			}
		})
	}
	running.Wait()
	return findings
}

func probeRedis(ctx context.Context, url string) error {
	redis, err := limit.DialRedis(ctx, url, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer redis.Close()
	return redis.Ping(ctx)
}
