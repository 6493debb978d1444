package cli

import "github.com/spf13/cobra"

func (a *app) connect() *cobra.Command {
	return group("connect", "Print the settings for an MCP client")
}
