package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

func (a *app) policy() *cobra.Command {
	return group("policy", "Manage the rules that take operations or scopes away from teams",
		a.policyDeny(), a.policyList(), a.policyRemove(),
		a.policyReview(), a.policyExplain(), a.policyTest())
}

func (a *app) policyDeny() *cobra.Command {
	cmd := &cobra.Command{
		Use: "deny [PATTERN]", Short: "Deny the operations that match a pattern, or a scope", Args: cobra.MaximumNArgs(1),
		Example: `  gatehouse policy deny 'update_*' --team acme --product steerd --role member
  gatehouse policy deny --scope cvs:read --all-teams --product steerd
  gatehouse policy deny create_time_entry --team acme --product steerd --when 'args.minutes > 600'
  gatehouse policy deny --writes --all-teams --product steerd`,
	}
	var rule realm.Rule
	cmd.Flags().StringVar(&rule.Team, "team", "", "the team that the rule binds")
	allTeams := cmd.Flags().Bool("all-teams", false, "bind every team of the environment")
	cmd.Flags().StringVar(&rule.Scope, "scope", "", "deny this scope, which the backend is then not told of")
	cmd.Flags().BoolVar(&rule.Writes, "writes", false, "only the operations that change something; with no pattern, all of them")
	cmd.Flags().StringVar(&rule.When, "when", "", "only when this CEL condition on args holds, or cannot be evaluated")
	cmd.Flags().StringVar((*string)(&rule.Role), "role", "", "bind only this role")
	return a.inRealm(cmd, forProduct(cmd, func(s *workspace, endpoint *config.Endpoint, args []string) error {
		if *allTeams == (rule.Team != "") {
			return errors.New("pass either --team SLUG or --all-teams")
		}
		rule.Pattern = cmp.Or(args...)
		saved, err := s.Deny(s.ctx, endpoint.Plugin, rule)
		if err != nil {
			return err
		}
		return s.done(saved, "Rule %s denies %s to %s.", saved.ID, saved, cmp.Or(saved.Team, "all teams"))
	}))
}

func (a *app) policyList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List rules", Example: "  gatehouse policy list --team acme", Args: takes()}
	team := cmd.Flags().String("team", "", "only the rules that bind this team")
	product := cmd.Flags().String("product", "", "only this product's")
	return a.inRealm(cmd, func(s *workspace, _ []string) error {
		product, err := s.knownProduct(*product)
		if err != nil {
			return err
		}
		rules, err := s.TracedRules(s.ctx, *team, product, s.config.Loaded)
		if err != nil {
			return err
		}
		return table(s.printer, rules, []string{"id", "team", "product", "denies", "author", "state"}, func(rule realm.Rule) []string {
			return []string{rule.ID, cmp.Or(rule.Team, "(all)"), rule.Product, rule.String(), string(rule.Author), rule.Standing.String()}
		})
	})
}

func (a *app) policyRemove() *cobra.Command {
	cmd := &cobra.Command{Use: "remove ID", Short: "Remove a rule", Example: "  gatehouse policy remove ID", Args: takes("ID")}
	team := cmd.Flags().String("team", "", "refuse unless the rule is this team's")
	return a.inRealm(cmd, func(s *workspace, args []string) error {
		if err := s.RemoveRule(s.ctx, args[0], *team); err != nil {
			return err
		}
		return s.done(map[string]string{"removed": args[0]}, "Removed the rule %s.", args[0])
	})
}

func (a *app) policyReview() *cobra.Command {
	cmd := &cobra.Command{
		Use: "review ID", Short: "Say that the new tools which a rule denies in doubt are not renamed ones", Args: takes("ID"),
		Long: "When a rule's tools go and others come in the same change, the rule denies the new ones until it is reviewed.\n" +
			"`gatehouse policy list` names them. Deny any that replaces an old tool, then run this to open the rest.",
		Example: "  gatehouse policy review ID",
	}
	team := cmd.Flags().String("team", "", "refuse unless the rule is this team's")
	return a.inRealm(cmd, func(s *workspace, args []string) error {
		if err := s.ReviewRule(s.ctx, args[0], *team, s.config.Loaded); err != nil {
			return err
		}
		return s.done(map[string]string{"reviewed": args[0]}, "The rule %s no longer denies anything in doubt.", args[0])
	})
}
