package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/connect"
)

func (a *app) connect() *cobra.Command {
	cmd := &cobra.Command{
		Use: "connect CLIENT", Short: "Print the settings for an MCP client", Args: takes("CLIENT"), ValidArgs: connect.Names(),
		Long: "Print the settings for an MCP client: " + strings.Join(connect.Names(), ", ") + ".\nOnly the settings go to standard output.",
		Example: `  gatehouse connect claude-code --product steerd
  gatehouse connect vscode --product steerd --key > .vscode/mcp.json`,
	}
	product, output := productFlag(cmd), printerFor(cmd)
	environment := cmd.Flags().String("env", "", "environment (may be left out when there is only one)")
	withKey := cmd.Flags().Bool("key", false, "send a key from an environment variable, in place of signing in")
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		s := &workspace{printer: *output} // it needs no database
		if s.config, err = a.load(true); err != nil {
			return err
		}
		if s.environment, err = chooseEnvironment(s.config, *environment); err != nil {
			return err
		}
		endpoint, err := s.endpoint(*product)
		if err != nil {
			return err
		}
		setup, err := connect.For(args[0], endpoint, *withKey)
		if err != nil {
			return err
		}
		if !s.json {
			fmt.Fprintf(os.Stderr, "%s\n\n", setup.Where)
			if setup.Instructions != "" {
				defer fmt.Fprintf(os.Stderr, "\nFor the agent's instructions (CLAUDE.md, AGENTS.md or the like):\n\n%s\n", setup.Instructions)
			}
			defer fmt.Fprintf(os.Stderr, "\n%s\n", setup.Then)
		}
		return s.done(setup, "%s", setup.Settings)
	}
	return cmd
}
