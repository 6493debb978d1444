package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// workspace is what a command works on. Each of the functions below fills in more of it.
type workspace struct {
	printer
	ctx    context.Context
	config *config.Config
	db     *store.DB
	realm.Realm
}

// action is a command's own work.
type action func(s *workspace, args []string) error

// withConfig makes cmd run with the configuration loaded, and gives it --json.
func (a *app) withConfig(cmd *cobra.Command, run action) *cobra.Command {
	output := printerFor(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := a.load(true)
		if err != nil {
			return err
		}
		return run(&workspace{printer: *output, ctx: cmd.Context(), config: c}, args)
	}
	return cmd
}

// inEnvironment is withConfig, in the environment that --env names.
func (a *app) inEnvironment(cmd *cobra.Command, run action) *cobra.Command {
	environment := cmd.Flags().String("env", "", "environment (may be left out when there is only one)")
	return a.withConfig(cmd, func(s *workspace, args []string) (err error) {
		s.Environment, err = chooseEnvironment(s.config, *environment)
		if err := cmp.Or(refuseEmptyFlags(cmd), err); err != nil {
			return err
		}
		return run(s, args)
	})
}

// inRealm is inEnvironment, with the database open.
func (a *app) inRealm(cmd *cobra.Command, run action) *cobra.Command {
	return a.inEnvironment(cmd, withDatabase(func(s *workspace, args []string) error {
		realms, err := realm.Open(s.ctx, s.db)
		if err != nil {
			return err
		}
		s.Realm = realms.Realm(s.Environment, operator())
		return run(s, args)
	}))
}

// withDatabase opens the gateway's database around an action.
func withDatabase(run action) action {
	return func(s *workspace, args []string) (err error) {
		if s.db, err = store.Open(s.ctx, s.config.Database, s.config.DatabasePool, store.Gateway); err != nil {
			return err
		}
		defer s.db.Close()
		return run(s, args)
	}
}

// forProduct gives cmd a required --product, and an action its endpoint.
func forProduct(cmd *cobra.Command, run func(s *workspace, endpoint *config.Endpoint, args []string) error) action {
	product := cmd.Flags().String("product", "", "the product's name")
	required(cmd, "product")
	return func(s *workspace, args []string) error {
		endpoint, err := s.endpoint(*product)
		if err != nil {
			return err
		}
		return run(s, endpoint, args)
	}
}

func chooseEnvironment(c *config.Config, given string) (string, error) {
	names, given := c.EnvironmentNames(), strings.ToLower(given)
	switch {
	case given == "" && len(names) == 1:
		return names[0], nil
	case !slices.Contains(names, given):
		return "", fmt.Errorf("choose an environment with --env: %s", strings.Join(names, ", "))
	}
	return given, nil
}

func (s *workspace) endpoint(product string) (*config.Endpoint, error) {
	return s.config.Endpoint(s.Environment, strings.ToLower(product))
}

// operator is who the audit trail says ran the command.
func operator() realm.Actor {
	name := "unknown"
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	return realm.Actor{Name: cmp.Or(os.Getenv("GATEHOUSE_OPERATOR"), name), Door: "cli"}
}
