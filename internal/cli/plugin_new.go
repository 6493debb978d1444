package cli

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/onboard"
	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
)

// shownFindings is how many of a new plugin's warnings are printed.
const shownFindings = 8

func (a *app) pluginNew() *cobra.Command {
	var spec onboard.Spec
	cmd := &cobra.Command{
		Use: "new NAME", Short: "Make a plugin folder from a backend's OpenAPI document", Args: takes("NAME"),
		Example: `  gatehouse plugin new alerts --openapi alertmanager.yaml --out plugins/alerts
  gatehouse plugin new billing --openapi api.json --tag invoices --path /v1/customers --operation getBalance`,
	}
	flags := cmd.Flags()
	flags.StringVar(&spec.Document, "openapi", "", "the document: Swagger 2.0 or OpenAPI 3, in JSON or YAML")
	flags.StringVar(&spec.Out, "out", "", "folder to write (default plugins/NAME)")
	flags.StringVar(&spec.KeyPrefix, "key-prefix", "", "start of its keys (default: from NAME)")
	flags.StringSliceVar(&spec.Tags, "tag", nil, "select the operations with this tag (repeatable)")
	flags.StringArrayVar(&spec.Paths, "path", nil, "select the operations at or under this path; * matches any text (repeatable)")
	flags.StringSliceVar(&spec.Operations, "operation", nil, "select an operation by its id or tool name, even a DELETE (repeatable)")
	required(cmd, "openapi")
	output := printerFor(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		spec.Name, spec.Out = args[0], cmp.Or(spec.Out, filepath.Join("plugins", args[0]))
		if err := a.checkFree(spec); err != nil {
			return err
		}
		made, err := onboard.New(spec)
		if err != nil {
			return err
		}
		return output.done(made, "%s", describeMade(made))
	}
	return cmd
}

// checkFree refuses a name or a key prefix with which the plugin could not be served.
func (a *app) checkFree(spec onboard.Spec) error {
	for _, folder := range a.Plugins {
		p, err := manifest.Load(folder)
		switch {
		case err != nil:
			return err
		case p.Name == spec.Name:
			return fmt.Errorf("%s is a built-in plugin; choose another name", p.Name)
		case slices.Contains(slices.Collect(maps.Values(p.KeyPrefixes)), spec.Prefix()):
			return fmt.Errorf("%s already uses the key prefix %s; choose another with --key-prefix", p.Name, spec.Prefix())
		}
	}
	return nil
}

func describeMade(made *onboard.Made) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Wrote %s, with %s.\n", filepath.Join(made.Dir, manifest.File), count(len(made.Tools), "tool"))
	chosen := slices.DeleteFunc(slices.Clone(made.LeftOut), func(c openapi.Candidate) bool { return c.Reason == openapi.ReasonNotSelected })
	if len(made.LeftOut) > 0 {
		out.WriteString("\nLeft out:\n")
	}
	for _, c := range chosen {
		fmt.Fprintf(&out, "  %s\n", onboard.OneLine(fmt.Sprintf("%s (%s %s): %s", c.Name, c.Method, c.Path, c.Reason)))
	}
	if others := len(made.LeftOut) - len(chosen); others > 0 {
		fmt.Fprintf(&out, "  %s not selected, which `gatehouse plugin tools %s --left-out` lists\n",
			count(others, "operation"), shellWord(made.Dir))
	}
	if len(made.Findings) > 0 {
		fmt.Fprintf(&out, "\n%s:\n", count(len(made.Findings), "warning"))
	}
	for _, f := range made.Findings[:min(len(made.Findings), shownFindings)] {
		fmt.Fprintf(&out, "  %s\n", strings.TrimPrefix(f.Operation+": "+f.Message, ": "))
	}
	if len(made.Findings) > shownFindings {
		out.WriteString("  and more, which `gatehouse plugin check` lists\n")
	}
	fmt.Fprintf(&out, "\nNext, with your backend's address in place of this one:\n  gatehouse dev --plugin %s\n",
		shellWord(made.Dir+"="+suggestURL(made.Server)))
	if len(made.Headers) > 0 {
		fmt.Fprintf(&out, "The backend takes an API key in %s; backend.headers in gatehouse.yaml sends one.\n",
			onboard.OneLine(strings.Join(made.Headers, " or ")))
	}
	fmt.Fprintf(&out, "Then edit %s to suit, and run:\n  gatehouse plugin check %s", manifest.File, shellWord(made.Dir))
	return out.String()
}

// suggestURL completes what a document says of its server.
func suggestURL(server string) string {
	if parsed, err := url.Parse(server); strings.Contains(server, "://") && (err != nil || parsed.Host != "") {
		return onboard.OneLine(server)
	}
	return strings.TrimSuffix("http://127.0.0.1:8080/"+onboard.OneLine(strings.TrimLeft(server, "./")), "/")
}

var plainWord = regexp.MustCompile(`^[\w./:=@%+-]+$`)

// shellWord keeps a document's text as one word of a command that is there to be pasted.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
