package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

func (a *app) key() *cobra.Command {
	return group("key", "Manage keys and other credentials", a.keyCreate(), a.keyList(), a.keyRotate(), a.keyRevoke())
}

func (a *app) keyCreate() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create", Short: "Create a key, and show its secret once", Args: takes(),
		Example: `  gatehouse key create --product steerd --team acme --scope contacts:read --expires 30d
  KEY=$(gatehouse key create --product steerd --team acme --all-scopes --creator lead@example.com)`,
	}
	var spec realm.KeySpec
	team := teamFlag(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&spec.Scopes, "scope", nil, "a scope (repeatable)")
	flags.BoolVar(&spec.AllScopes, "all-scopes", false, "every scope that is not restricted")
	flags.StringVar(&spec.Creator, "creator", "", "the member whose role the key acts with (default: none, and the role service)")
	flags.StringVar(&spec.Name, "name", "", "a name for people")
	flags.StringArrayVar(&spec.Projects, "project", nil, "limit the key to this project's id (repeatable)")
	flags.Var(durationFlag{&spec.Lifetime}, "expires", "how long it works, such as 30d (default: until revoked)")
	flags.BoolVar(&spec.Enrollment, "enrollment", false, "make an enrollment secret, which only registers agents")
	cmd.MarkFlagsOneRequired("scope", "all-scopes")
	return a.inRealm(cmd, forProduct(cmd, func(s *workspace, endpoint *config.Endpoint, _ []string) error {
		spec.Team = *team
		if spec.Lifetime == 0 && cmd.Flags().Changed("expires") {
			return errors.New("--expires must be more than zero; leave it out for a key that works until revoked")
		}
		issued, err := s.CreateKey(s.ctx, endpoint, spec)
		if err != nil {
			return err
		}
		return s.secret(issued, "Created the %s %s for %s.", issued.Kind, issued.ID, endpoint.URL)
	}))
}

// secret prints a new secret alone on standard output, so that a script can keep it.
func (s *workspace) secret(issued *realm.Issued, format string, args ...any) error {
	if !s.json {
		fmt.Fprintf(os.Stderr, format+" Its secret is shown only this once:\n", args...)
	}
	return s.done(issued, "%s", issued.Secret)
}

func (a *app) keyList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List credentials, newest first", Example: "  gatehouse key list --team acme", Args: takes()}
	filter := credentialFlags(cmd)
	return a.inRealm(cmd, func(s *workspace, _ []string) (err error) {
		if filter.Product, err = s.knownProduct(filter.Product); err != nil {
			return err
		}
		credentials, err := s.Credentials(s.ctx, *filter)
		if err != nil {
			return err
		}
		headings := []string{"id", "team", "product", "name", "secret", "creator", "status", "expires", "last used", "scopes"}
		return table(s.printer, credentials, headings, func(c realm.Credential) []string {
			scopes := strings.Join(c.Scopes, " ")
			if len(c.Scopes) > 3 {
				scopes = fmt.Sprintf("%s and %d more", c.Scopes[0], len(c.Scopes)-1)
			}
			return []string{c.ID, c.Team, c.Product, c.Name, c.Hint, c.Creator, c.Status(), when(c.ExpiresAt), when(c.LastUsedAt), scopes}
		})
	})
}

// knownProduct checks an optional filter, so that a misspelling is not an empty list.
func (s *workspace) knownProduct(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	_, err := s.endpoint(name)
	return strings.ToLower(name), err
}

func (a *app) keyRotate() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rotate ID", Short: "Give a key a new secret; its id stays", Args: takes("ID"),
		Example: "  gatehouse key rotate ID --overlap 1h",
	}
	var rotation realm.Rotation
	cmd.Flags().Var(durationFlag{&rotation.Overlap}, "overlap", "how long the old secret keeps working (default: not at all)")
	return a.inRealm(cmd, func(s *workspace, args []string) error {
		issued, err := s.Rotate(s.ctx, args[0], rotation)
		if err != nil {
			return err
		}
		return s.secret(issued, "Rotated the %s %s.", issued.Kind, issued.ID)
	})
}

func (a *app) keyRevoke() *cobra.Command {
	cmd := &cobra.Command{
		Use: "revoke [ID]", Short: "Revoke credentials for good: by id, by a leaked secret, or by team or creator",
		Args: cobra.MaximumNArgs(1),
		Example: `  gatehouse key revoke ID
  gatehouse key revoke - < leaked.txt
  gatehouse key revoke --team acme --product steerd
  gatehouse key revoke --creator lead@example.com`,
	}
	filter := credentialFlags(cmd)
	return a.inRealm(cmd, func(s *workspace, args []string) (err error) {
		var ids []string
		many, filtered := filter.Team+filter.Creator != "", filter.Team+filter.Creator+filter.Product != ""
		switch {
		case !filtered && (len(args) == 1 || !isTerminal(os.Stdin)):
			ids, err = s.revokeOne(append(args, "-")[0])
		case len(args) == 0 && many:
			if filter.Product, err = s.knownProduct(filter.Product); err == nil {
				ids, err = s.RevokeAll(s.ctx, *filter)
			}
		default:
			err = errors.New("pass an ID, or - with the secret on standard input, or --team or --creator")
		}
		if err != nil {
			return err
		} else if len(ids) == 0 {
			return errors.New("no live credential matches, so nothing was revoked")
		}
		return s.done(map[string][]string{"revoked": ids}, "Revoked %d: %s", len(ids), strings.Join(ids, " "))
	})
}

func (s *workspace) revokeOne(id string) ([]string, error) {
	if id == "-" {
		secret, err := readSecret()
		if err != nil {
			return nil, err
		}
		credential, err := s.CredentialOf(s.ctx, strings.TrimPrefix(secret, "Bearer "))
		if err != nil {
			return nil, err
		}
		id = credential.ID
		fmt.Fprintf(os.Stderr, "The secret is that of %q, of the team %s.\n", credential.Name, credential.Team)
	}
	return []string{id}, s.Revoke(s.ctx, id)
}

func credentialFlags(cmd *cobra.Command) *realm.CredentialFilter {
	var filter realm.CredentialFilter
	cmd.Flags().StringVar(&filter.Team, "team", "", "only this team's")
	cmd.Flags().StringVar(&filter.Product, "product", "", "only this product's")
	cmd.Flags().StringVar(&filter.Creator, "creator", "", "only those of the member with this email")
	return &filter
}
