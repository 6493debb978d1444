package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/connect"
)

func (a *app) connect() *cobra.Command {
	cmd := &cobra.Command{
		Use: "connect CLIENT", Short: "Print the settings for an MCP client", Args: takes("CLIENT"), ValidArgs: connect.Names(),
		Long: "Print the settings for an MCP client: " + strings.Join(connect.Names(), ", ") +
			".\nOnly the settings go to standard output.",
		Example: `  gatehouse connect claude-code --product steerd
  gatehouse connect vscode --product steerd --key > .vscode/mcp.json`,
	}
	withKey := cmd.Flags().Bool("key", false, "send a key from an environment variable, in place of signing in")
	return a.inEnvironment(cmd, forProduct(cmd, func(s *workspace, endpoint *config.Endpoint, args []string) error {
		setup, err := connect.For(args[0], endpoint, *withKey)
		if err != nil {
			return err
		}
		if !s.json {
			fmt.Fprintf(os.Stderr, "%s\n\n", setup.Where)
			if setup.Instructions != "" {
				defer fmt.Fprintf(os.Stderr,
					"\nFor the agent's instructions (CLAUDE.md, AGENTS.md or the like):\n\n%s\n", setup.Instructions)
			}
			defer fmt.Fprintf(os.Stderr, "\n%s\n", setup.Then)
		}
		return s.done(setup, "%s", setup.Settings)
	}))
}
