package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
)

// program is the root with what a shell needs to complete it. Values come from
// the configuration alone, so a Tab never waits for a database.
func (a *app) program() *cobra.Command {
	root := a.root()
	var roles []string
	for _, role := range policy.Roles {
		roles = append(roles, string(role))
	}
	values := map[string]cobra.CompletionFunc{
		"role":    cobra.FixedCompletions(roles, cobra.ShellCompDirectiveNoFileComp),
		"door":    cobra.FixedCompletions([]string{string(policy.MCP), string(policy.REST)}, cobra.ShellCompDirectiveNoFileComp),
		"env":     a.fromEndpoints(func(e *config.Endpoint) []string { return []string{e.Environment} }),
		"product": a.fromEndpoints(func(e *config.Endpoint) []string { return []string{e.Plugin.Name} }),
		"scope":   a.fromEndpoints(func(e *config.Endpoint) []string { return e.Plugin.ScopeNames() }),
		"tool": a.fromEndpoints(func(e *config.Endpoint) (names []string) {
			for _, operation := range e.Plugin.Callable() {
				names = append(names, operation.Name)
			}
			return names
		}),
	}
	walk(root, func(cmd *cobra.Command) {
		for flag, complete := range values {
			if cmd.Flags().Lookup(flag) != nil {
				cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
			}
		}
	})

	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	walk(completion, func(cmd *cobra.Command) { cmd.Example = completionExamples[cmd.Name()] })
	return root
}

var completionExamples = map[string]string{
	"completion": "  source <(gatehouse completion bash)",
	"bash":       "  source <(gatehouse completion bash)",
	"zsh":        "  source <(gatehouse completion zsh)",
	"fish":       "  gatehouse completion fish | source",
	"powershell": "  gatehouse completion powershell | Out-String | Invoke-Expression",
}

// fromEndpoints offers the names in the endpoints that --env and --product leave.
func (a *app) fromEndpoints(names func(*config.Endpoint) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (found []cobra.Completion, _ cobra.ShellCompDirective) {
		allows := func(name, value string) bool {
			flag := cmd.Flag(name)
			return flag == nil || !flag.Changed || flag.Value.String() == value
		}
		if c, err := a.load(true); err == nil {
			for _, e := range c.Endpoints {
				if allows("env", e.Environment) && allows("product", e.Plugin.Name) {
					found = append(found, names(e)...)
				}
			}
		}
		slices.Sort(found)
		return slices.Compact(found), cobra.ShellCompDirectiveNoFileComp
	}
}

// walk visits a command and all those below it.
func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, below := range cmd.Commands() {
		walk(below, visit)
	}
}
