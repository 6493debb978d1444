package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/server"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

func (a *app) serve() *cobra.Command {
	return &cobra.Command{
		Use: "serve", Short: "Run the gateway", Example: "  gatehouse serve --config gatehouse.yaml", Args: takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := a.load(false)
			if err != nil {
				return err
			}
			return withDatabase(serve)(&workspace{ctx: cmd.Context(), config: c}, nil)
		},
	}
}

func serve(s *workspace, _ []string) (err error) {
	log, flush := newLog()
	defer flush()
	options := server.Options{Version: version(), Log: log, Reload: hangUps()}
	if options.Public, options.Ops, err = server.Listen(s.ctx, s.config.Listen, s.config.OpsListen); err != nil {
		return err
	}
	return server.Run(s.ctx, s.config, s.db, options)
}

func hangUps() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP)
	return signals
}

func (a *app) routes() *cobra.Command {
	cmd := &cobra.Command{
		Use: "routes", Short: "Print every public path that the gateway answers", Example: "  gatehouse routes --json", Args: takes(),
	}
	return a.withConfig(cmd, func(s *workspace, _ []string) error {
		return table(s.printer, server.Routes(s.config),
			[]string{"environment", "product", "serves", "url"}, func(route server.Route) []string {
				if route.Prefix {
					route.Path += "/*"
				}
				return []string{route.Environment, route.Product, route.Serves, route.Origin + route.Path}
			})
	})
}

func (a *app) migrate() *cobra.Command {
	cmd := &cobra.Command{
		Use: "migrate", Short: "Bring the gateway's database up to date", Example: "  gatehouse migrate", Args: takes(),
		Long: "Bring the gateway's database up to date. Every command that opens it does this too.",
	}
	return a.withConfig(cmd, func(s *workspace, _ []string) error {
		db, err := store.Connect(s.ctx, s.config.Database, s.config.DatabasePool)
		if err != nil {
			return err
		}
		defer db.Close()
		current, err := db.Migrate(s.ctx, store.Gateway)
		if err != nil {
			return err
		}
		return s.done(map[string]int64{"schema_version": current}, "The database is at schema version %d.", current)
	})
}

// release is set by the linker in a release build.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "dev")
	}
	return cmp.Or(release, "dev")
}

func versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Example: "  gatehouse version", Args: takes()}
	output := printerFor(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		platform := fmt.Sprintf("%s %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return output.done(map[string]string{"version": version(), "platform": platform}, "gatehouse %s (%s)", version(), platform)
	}
	return cmd
}
