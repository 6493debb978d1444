// Package cli owns the commands. Each parses its flags, calls the package that
// does the work, and prints the result.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/pause"
	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

const (
	configName = "gatehouse.yaml"
	devDir     = ".gatehouse"
)

// BuiltIn is the products that are compiled into the binary.
type BuiltIn struct {
	Plugins  []sdk.Plugin
	Services []service.Service
}

// app is the state that all commands share.
type app struct {
	BuiltIn
	configPath string
}

// Main runs the command line and returns the exit code.
func Main(builtIn BuiltIn) int {
	limit.FitMemory()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := (&app{BuiltIn: builtIn}).program().ExecuteContext(ctx); err != nil {
		printLast("gatehouse: " + err.Error())
		return 1
	}
	return 0
}

// printLast gives up on an output that nobody reads, so that the process still ends.
func printLast(line string) {
	printed := make(chan struct{})
	go func() {
		fmt.Fprintln(os.Stderr, line)
		close(printed)
	}()
	pause.For(2*time.Second, printed)
}

// newLog returns the log of a command that serves.
func newLog() (_ *telemetry.Log, flush func()) {
	signal.Ignore(syscall.SIGPIPE) // Go would end the process when the log's reader does
	return telemetry.NewLog(os.Stderr)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "gatehouse",
		Short: "Give product backends remote MCP endpoints, with keys, policy, limits and usage",
		Example: `  gatehouse dev
  gatehouse serve --config gatehouse.yaml`,
		Version: version(), SilenceUsage: true, SilenceErrors: true,
	}
	root.PersistentFlags().StringVar(&a.configPath, "config", "",
		"configuration file (default $GATEHOUSE_CONFIG, ./gatehouse.yaml, then the one that dev wrote)")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	cobra.EnableCommandSorting = false
	section("Run:", a.dev(), a.serve(), a.service(), a.check(), a.routes(), a.migrate())
	section("Manage:", a.team(), a.member(), a.key(), a.policy(), a.apply(), a.backendSecret(), a.secrets())
	section("Onboard and connect:", a.plugin(), a.connect())
	section("Look back:", a.usage(), a.audit())
	root.AddCommand(versionCommand())
	return root
}

// group returns a command that only holds others, and shows their first examples.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	var examples []string
	for _, command := range commands {
		first, _, _ := strings.Cut(command.Example, "\n")
		examples = append(examples, first)
	}
	parent.Example = strings.Join(examples, "\n")
	parent.AddCommand(commands...)
	return parent
}

// takes requires one argument for each name.
func takes(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != len(names) {
			return fmt.Errorf("%s takes %s; see `%s --help`", cmd.Name(), cmp.Or(strings.Join(names, " "), "only flags"), cmd.CommandPath())
		}
		return nil
	}
}

// required marks flags that must be given.
func required(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(flag))
	}
}

// load finds and reads the configuration. The one that dev wrote is the last
// resort, and never one for serve.
func (a *app) load(orDev bool) (*config.Config, error) {
	candidates := []string{configName}
	if orDev {
		candidates = append(candidates, filepath.Join(devDir, configName))
	}
	if given := cmp.Or(a.configPath, os.Getenv("GATEHOUSE_CONFIG")); given != "" {
		return config.Load(given, a.Plugins)
	}
	for _, path := range candidates {
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return config.Load(path, a.Plugins)
		}
	}
	return nil, errors.New("there is no gatehouse.yaml here; pass --config FILE, or try `gatehouse dev`, which needs none")
}
