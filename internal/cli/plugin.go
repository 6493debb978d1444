package cli

import "github.com/spf13/cobra"

func (a *app) plugin() *cobra.Command {
	return group("plugin", "Make, check and compare plugin folders")
}
