package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/session"
	"github.com/gatehouse-mcp/gatehouse/internal/signin"
)

func (a *app) member() *cobra.Command {
	return group("member", "Manage the people in a team", a.memberSet(), a.memberList(), a.memberRemove(), a.memberLink(),
		a.memberUnbind())
}

// teamFlag adds a required --team.
func teamFlag(cmd *cobra.Command) *string {
	defer required(cmd, "team")
	return cmd.Flags().String("team", "", "the team's slug")
}

func (a *app) memberSet() *cobra.Command {
	cmd := &cobra.Command{
		Use: "set EMAIL", Short: "Add a member, or change their role", Args: takes("EMAIL"),
		Example: "  gatehouse member set lead@example.com --team acme --role admin",
	}
	var settings realm.MemberSettings
	team := teamFlag(cmd)
	cmd.Flags().StringVar((*string)(&settings.Role), "role", "", "owner, admin, member or viewer")
	cmd.Flags().String("external-id", "", "the product's own id for the person")
	cmd.Flags().BoolVar(&settings.Force, "force", false, "demote even the team's last owner")
	required(cmd, "role")
	return a.inRealm(cmd, func(s *workspace, args []string) error {
		settings.Email, settings.ExternalID = args[0], ifGiven(cmd, "external-id")
		member, err := s.SetMember(s.ctx, *team, settings)
		if err != nil {
			return orForce(err)
		}
		return s.done(member, "%s now has the role %s in %s.", member.Email, member.Role, *team)
	})
}

func orForce(err error) error {
	if errors.Is(err, realm.ErrLastOwner) {
		return fmt.Errorf("%w, or pass --force", err)
	}
	return err
}

func (a *app) memberList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List a team's members", Example: "  gatehouse member list --team acme", Args: takes()}
	team := teamFlag(cmd)
	return a.inRealm(cmd, func(s *workspace, _ []string) error {
		members, err := s.Members(s.ctx, *team)
		if err != nil {
			return err
		}
		return table(s.printer, members, []string{"email", "role", "id", "external id"}, func(member realm.Member) []string {
			return []string{member.Email, string(member.Role), member.ID, text(member.ExternalID)}
		})
	})
}

func (a *app) memberRemove() *cobra.Command {
	cmd := &cobra.Command{
		Use: "remove EMAIL", Short: "Remove a member, and revoke their credentials for good", Args: takes("EMAIL"),
		Example: "  gatehouse member remove lead@example.com --team acme",
	}
	team := teamFlag(cmd)
	force := cmd.Flags().Bool("force", false, "remove even the team's last owner")
	return a.inRealm(cmd, func(s *workspace, args []string) error {
		if err := s.RemoveMember(s.ctx, *team, args[0], *force); err != nil {
			return orForce(err)
		}
		return s.done(map[string]string{"removed": args[0]}, "Removed %s from %s, and revoked their credentials.", args[0], *team)
	})
}

const maxLinkLifetime = 7 * 24 * time.Hour

func (a *app) memberLink() *cobra.Command {
	cmd := &cobra.Command{
		Use: "link EMAIL", Short: "Print a one-time link that signs a member in", Args: takes("EMAIL"),
		Example: "  gatehouse member link lead@example.com --product steerd",
	}
	lifetime := time.Hour
	cmd.Flags().Var(durationFlag{&lifetime}, "expires", "how long it works, at most 7d (default 1h)")
	return a.inRealm(cmd, forProduct(cmd, func(s *workspace, endpoint *config.Endpoint, args []string) error {
		if lifetime <= 0 || lifetime > maxLinkLifetime {
			return errors.New("--expires must be more than zero and at most 7d")
		}
		link, err := signin.Link(s.ctx, s.Realm, endpoint, args[0], config.ConsolePath+"?product="+endpoint.Plugin.Name, lifetime)
		if err != nil {
			return err
		}
		expiry := when(new(time.Now().Add(lifetime)))
		if !s.json {
			fmt.Fprintf(os.Stderr, "Whoever opens this link first, before %s, is signed in as %s:\n", expiry, args[0])
		}
		return s.done(map[string]string{"url": link, "expires_at": expiry}, "%s", link)
	}))
}

func (a *app) memberUnbind() *cobra.Command {
	cmd := &cobra.Command{
		Use: "unbind EMAIL", Short: "Let another account at the identity provider sign in with this email", Args: takes("EMAIL"),
		Long: "An email is bound to the provider's account that first signed in with it. Run this when the same person has a new\n" +
			"account. If the address has passed to someone else, remove the member instead: the new account gets all their teams.",
		Example: "  gatehouse member unbind lead@example.com",
	}
	return a.inRealm(cmd, func(s *workspace, args []string) error {
		if err := session.In(s.Realm).Unbind(s.ctx, args[0]); err != nil {
			return err
		}
		return s.done(map[string]string{"unbound": args[0]}, "The next account to sign in as %s will be accepted.", args[0])
	})
}
