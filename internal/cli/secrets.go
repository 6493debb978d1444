package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

// readSecret takes a secret from standard input, which keeps it out of the
// shell's history and the list of processes.
func readSecret() (string, error) {
	if isTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr, "Paste the secret, then press Enter and Ctrl-D.")
	}
	data, err := io.ReadAll(io.LimitReader(os.Stdin, 64<<10))
	secret := strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
	if err == nil && secret == "" {
		err = errors.New("standard input holds no secret")
	}
	return secret, err
}

func isTerminal(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func (a *app) backendSecret() *cobra.Command {
	set := &cobra.Command{
		Use: "set", Short: "Store the secret on standard input for a team or one key",
		Example: "  gatehouse backend-secret set --product stuckbot --team acme < secret.txt",
	}
	remove := &cobra.Command{
		Use: "remove", Short: "Forget a secret", Example: "  gatehouse backend-secret remove --product stuckbot --key ID",
	}
	return group("backend-secret", "Manage what backends with `auth: stored` are sent",
		a.forSecretHolder(set, "Stored", func(s *workspace, holder realm.SecretHolder, endpoint *config.Endpoint) error {
			if endpoint.Backend.Auth != config.AuthStored {
				fmt.Fprintf(os.Stderr, "%s will use this only once its backend has \"auth: stored\".\n", holder.Product)
			}
			secret, err := readSecret()
			if err != nil {
				return err
			}
			return s.SetBackendSecret(s.ctx, s.config.Keyring, holder, secret)
		}),
		a.backendSecretList(),
		a.forSecretHolder(remove, "Removed", func(s *workspace, holder realm.SecretHolder, _ *config.Endpoint) error {
			return s.RemoveBackendSecret(s.ctx, holder)
		}),
	)
}

func (a *app) forSecretHolder(
	cmd *cobra.Command, verb string, run func(*workspace, realm.SecretHolder, *config.Endpoint) error,
) *cobra.Command {
	var holder realm.SecretHolder
	cmd.Flags().StringVar(&holder.Team, "team", "", "for every credential of this team")
	cmd.Flags().StringVar(&holder.CredentialID, "key", "", "for the one credential with this id")
	cmd.Args = takes()
	return a.inRealm(cmd, forProduct(cmd, func(s *workspace, endpoint *config.Endpoint, _ []string) error {
		if (holder.Team == "") == (holder.CredentialID == "") {
			return errors.New("pass either --team SLUG or --key ID")
		}
		holder.Product = endpoint.Plugin.Name
		if err := run(s, holder, endpoint); err != nil {
			return err
		}
		who := holder.Team + holder.CredentialID
		return s.done(map[string]string{strings.ToLower(verb): who}, "%s the %s secret of %s.", verb, holder.Product, who)
	}))
}

func (a *app) backendSecretList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List who has a secret", Example: "  gatehouse backend-secret list", Args: takes()}
	return a.inRealm(cmd, func(s *workspace, _ []string) error {
		secrets, err := s.BackendSecrets(s.ctx)
		if err != nil {
			return err
		}
		return table(s.printer, secrets, []string{"team", "product", "key", "updated"}, func(secret realm.BackendSecret) []string {
			if secret.ForTeam() {
				secret.ID = "(all)"
			}
			return []string{secret.Team, secret.Product, secret.ID, when(&secret.UpdatedAt)}
		})
	})
}

func (a *app) secrets() *cobra.Command {
	cmd := &cobra.Command{
		Use: "reencrypt", Short: "Move all encrypted rows to the first entry of secrets",
		Example: "  gatehouse secrets reencrypt", Args: takes(),
	}
	a.withConfig(cmd, withDatabase(func(s *workspace, _ []string) error {
		moved, err := s.config.Keyring.Reencrypt(s.ctx, s.db)
		if err != nil {
			return err
		}
		return s.done(map[string]int{"reencrypted": moved}, "Re-encrypted %d rows. Every row now opens with the first secret.", moved)
	}))
	return group("secrets", "Finish a rotation of the configuration's secrets", cmd)
}
