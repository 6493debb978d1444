package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/server"
)

func (a *app) policyExplain() *cobra.Command {
	cmd := &cobra.Command{
		Use: "explain", Short: "Show what each layer would say to a call, without making it", Args: takes(),
		Example: `  gatehouse policy explain --key ID --tool create_time_entry ` +
			`--args '{"projectId":"p","date":"2030-01-31","minutes":700}'`,
	}
	key := cmd.Flags().String("key", "", "the credential's id")
	tool := cmd.Flags().String("tool", "", "the operation's name")
	given := cmd.Flags().String("args", "", "the arguments, as a JSON object")
	door := cmd.Flags().String("door", "", "mcp or rest (default: mcp for a tool or a prompt, else rest)")
	required(cmd, "key", "tool")
	return a.inRealm(cmd, func(s *workspace, _ []string) error {
		var arguments schema.Arguments
		if *given != "" {
			decoded, err := schema.Decode([]byte(*given))
			arguments, _ = decoded.(schema.Arguments)
			if err != nil || arguments == nil {
				return errors.New("--args takes a JSON object")
			}
			delete(arguments, plugin.IdempotencyArgument)
		}
		verdicts, err := s.explain(*key, *tool, policy.Door(*door), arguments)
		if err != nil {
			return err
		}
		allowed := !slices.ContainsFunc(verdicts, func(verdict policy.Verdict) bool { return !verdict.Allowed })
		if !s.json {
			if err := table(s.printer, verdicts, []string{"layer", "verdict", "why"}, func(verdict policy.Verdict) []string {
				return []string{string(verdict.Layer), either(verdict.Allowed, "allow", "deny"), verdict.Reason}
			}); err != nil {
				return err
			}
		}
		return s.done(struct {
			Allowed  bool             `json:"allowed"`
			Verdicts []policy.Verdict `json:"verdicts"`
		}{allowed, verdicts}, "The call is %s.", either(allowed, "allowed", "denied"))
	})
}

// explain asks the same endpoint code that a server runs.
func (s *workspace) explain(id, name string, door policy.Door, arguments schema.Arguments) ([]policy.Verdict, error) {
	credential, err := s.Credential(s.ctx, id)
	if err != nil {
		return nil, err
	}
	settings, err := s.endpoint(credential.Product)
	if err != nil {
		return nil, err
	}
	principal, err := s.Principal(s.ctx, credential.Product, realm.Ref{ID: credential.ID})
	if err != nil {
		return nil, err
	}
	endpoints, err := server.Offline(s.config, s.Store)
	if err != nil {
		return nil, err
	}
	endpoint := endpoints[slices.Index(s.config.Endpoints, settings)]
	operation := endpoint.Operation(name)
	if operation == nil {
		return nil, fmt.Errorf("%s has no operation %q", credential.Product, name)
	}
	door = cmp.Or(door, either(operation.OverMCP(), policy.MCP, policy.REST))
	if door != policy.MCP && door != policy.REST {
		return nil, errors.New("--door takes mcp or rest")
	}
	return endpoint.Explain(principal, operation, door, arguments)
}

func (a *app) policyTest() *cobra.Command {
	cmd := &cobra.Command{
		Use: "test", Short: "Run the cases that are kept beside the platform's rules", Example: "  gatehouse policy test", Args: takes(),
	}
	return a.withConfig(cmd, func(s *workspace, _ []string) error {
		outcomes, err := s.config.Platform.Test(s.config.Policies, s.config.Loaded)
		if err != nil {
			return err
		} else if len(outcomes) == 0 {
			return fmt.Errorf("no .yaml file in %s has cases; policies/cases.yaml in the source shows the form", s.config.Policies)
		}
		if err := table(s.printer, outcomes, []string{"result", "case", "why"}, func(outcome policy.Outcome) []string {
			return []string{either(outcome.Passed, "ok", "FAILED"), outcome.Name, outcome.Reason}
		}); err != nil || !slices.ContainsFunc(outcomes, func(outcome policy.Outcome) bool { return !outcome.Passed }) {
			return err
		}
		return errors.New("a case failed")
	})
}
