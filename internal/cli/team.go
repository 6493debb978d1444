package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

func (a *app) team() *cobra.Command {
	return group("team", "Manage teams, the tenants of an environment",
		a.teamEdit("Created", realm.Realm.CreateTeam, &cobra.Command{
			Use: "create SLUG", Short: "Add a team", Example: "  gatehouse team create acme --external-id 42 --attr plan=free",
		}),
		a.teamList(),
		a.teamEdit("Changed", realm.Realm.SetTeam, &cobra.Command{
			Use: "set SLUG", Short: "Change a team; an empty value removes a setting",
			Example: "  gatehouse team set acme --attr plan=\n  gatehouse team set acme --product steerd --limit team=30000/m",
		}),
		a.teamSuspend(true, "Suspended", &cobra.Command{
			Use: "suspend SLUG", Short: "Refuse all of a team's calls", Example: "  gatehouse team suspend acme",
		}),
		a.teamSuspend(false, "Resumed", &cobra.Command{
			Use: "resume SLUG", Short: "End a suspension", Example: "  gatehouse team resume acme",
		}),
		a.teamDelete(),
	)
}

type teamEditor func(realm.Realm, context.Context, string, realm.TeamSettings) (*realm.Team, error)

func (a *app) teamEdit(verb string, edit teamEditor, cmd *cobra.Command) *cobra.Command {
	cmd.Args = takes("SLUG")
	cmd.Flags().String("external-id", "", "the product's own id for the team")
	attributes := cmd.Flags().StringArray("attr", nil, "an attribute that backends are told, as KEY=VALUE (repeatable)")
	product := cmd.Flags().String("product", "", "the product that --limit is for")
	limits := cmd.Flags().StringSlice("limit", nil, "team=RATE or credential=RATE, in place of the endpoint's (repeatable)")
	cmd.MarkFlagsRequiredTogether("product", "limit")
	return a.inRealm(cmd, func(s *workspace, args []string) (err error) {
		settings := realm.TeamSettings{ExternalID: ifGiven(cmd, "external-id")}
		if settings.Attributes, err = pairs("--attr", *attributes); err != nil {
			return err
		}
		if len(*limits) > 0 {
			endpoint, err := s.endpoint(*product)
			if err != nil {
				return err
			}
			rates, err := pairs("--limit", *limits)
			if err != nil {
				return err
			}
			settings.Limits = map[string]map[string]string{endpoint.Plugin.Name: rates}
		}
		team, err := edit(s.Realm, s.ctx, args[0], settings)
		if err != nil {
			return err
		}
		return s.done(team, "%s the team %s in %s.", verb, team.Slug, s.Environment)
	})
}

func pairs(flag string, written []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range written {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("%s takes KEY=VALUE, not %q", flag, pair)
		}
		values[key] = value
	}
	return values, nil
}

func (a *app) teamList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List teams", Example: "  gatehouse team list --json", Args: takes()}
	return a.inRealm(cmd, func(s *workspace, _ []string) error {
		teams, err := s.Teams(s.ctx)
		if err != nil {
			return err
		}
		return table(s.printer, teams, []string{"slug", "id", "status", "external id", "attributes", "limits"},
			func(team realm.Team) []string {
				var attributes []string
				for _, key := range slices.Sorted(maps.Keys(team.Attributes)) {
					attributes = append(attributes, key+"="+team.Attributes[key])
				}
				var limits []string
				for _, product := range slices.Sorted(maps.Keys(team.Limits)) {
					limits = append(limits, product+": "+team.Limits[product].String())
				}
				return []string{
					team.Slug, team.ID, either(team.SuspendedAt == nil, "active", "suspended"), text(team.ExternalID),
					strings.Join(attributes, " "), strings.Join(limits, "; "),
				}
			})
	})
}

func (a *app) teamSuspend(suspended bool, verb string, cmd *cobra.Command) *cobra.Command {
	cmd.Args = takes("SLUG")
	return a.inRealm(cmd, func(s *workspace, args []string) error {
		team, err := s.Suspend(s.ctx, args[0], suspended)
		if err != nil {
			return err
		}
		return s.done(team, "%s the team %s in %s.", verb, team.Slug, s.Environment)
	})
}

func (a *app) teamDelete() *cobra.Command {
	cmd := &cobra.Command{
		Use: "delete SLUG", Short: "Delete a team with its members, keys and rules", Args: takes("SLUG"),
		Long: "Delete a team with its members, keys and rules. Its audit trail and usage stay.\n" +
			"Its data stays in the backends, but a new team with the same slug gets a new id and cannot see it.",
		Example: "  gatehouse team delete acme",
	}
	return a.inRealm(cmd, func(s *workspace, args []string) error {
		if err := s.DeleteTeam(s.ctx, args[0]); err != nil {
			return err
		}
		return s.done(map[string]string{"deleted": args[0]}, "Deleted the team %s from %s.", args[0], s.Environment)
	})
}
