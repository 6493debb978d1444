package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/onboard"
	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/server"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

func (a *app) plugin() *cobra.Command {
	return group("plugin", "Make, check and compare plugin folders", a.pluginNew(),
		a.pluginCheck(), a.pluginTools(), a.pluginDocs(), a.pluginDiff())
}

// builtInPlugin returns the compiled-in plugin of that name, or nil.
func (a *app) builtInPlugin(name string) *sdk.Plugin {
	for _, compiled := range a.Plugins {
		if loaded, err := manifest.Load(compiled); err == nil && loaded.Name == name {
			return &compiled
		}
	}
	return nil
}

// inspect reads the plugin in a folder or, if there is no such folder, the built-in one of that name.
func (a *app) inspect(dir string) (*manifest.Report, error) {
	if filepath.Base(dir) == manifest.File {
		dir = filepath.Dir(dir)
	}
	folder := manifest.Dir(dir)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		folder = *cmp.Or(a.builtInPlugin(dir), &folder)
	}
	report, err := manifest.Inspect(folder)
	if err == nil && report.Unhandled != nil {
		folder.Handlers = cmp.Or(a.builtInPlugin(report.Plugin.Name), &folder).Handlers
		report, err = manifest.Inspect(folder)
	}
	if err != nil {
		return nil, err
	}
	return report, server.Backends.Check(report.Plugin)
}

// withPlugin makes cmd run on the plugin that its first argument names.
func (a *app) withPlugin(cmd *cobra.Command, run func(report *manifest.Report, args []string) error) *cobra.Command {
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		report, err := a.inspect(args[0])
		if err != nil {
			return err
		}
		return run(report, args)
	}
	return cmd
}

func (a *app) pluginCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use: "check DIR", Short: "Find what would trouble an MCP client or a model", Args: takes("DIR"),
		Example: `  gatehouse plugin check plugins/alerts
  gatehouse plugin check plugins/alerts --strict`,
	}
	strict := cmd.Flags().Bool("strict", false, "fail on warnings too")
	output := printerFor(cmd)
	return a.withPlugin(cmd, func(report *manifest.Report, _ []string) (err error) {
		findings, tools := onboard.Check(report), report.Plugin.Tools()
		failures := len(slices.DeleteFunc(slices.Clone(findings), func(f onboard.Finding) bool { return f.Level != onboard.Error }))
		if output.json || len(findings) > 0 {
			err = table(*output, findings, []string{"level", "operation", "finding"}, func(f onboard.Finding) []string {
				return []string{string(f.Level), f.Operation, f.Message}
			})
		}
		if !output.json {
			fmt.Printf("%s: %s of about %d tokens, %s, %s.\n", report.Plugin.Name, count(len(tools), "tool"), onboard.Tokens(tools...),
				count(failures, "error"), count(len(findings)-failures, "warning"))
		}
		if failures > 0 || *strict && len(findings) > 0 {
			return errors.New("the plugin fails the check")
		}
		return err
	})
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// toolRow is a tool as `plugin tools` lists it.
type toolRow struct {
	Name         string         `json:"name"`
	Description  string         `json:"description"`
	Access       plugin.Access  `json:"access"`
	Scopes       string         `json:"scopes"`
	Request      string         `json:"request,omitempty"`
	Tokens       int            `json:"tokens"`
	InputSchema  jsontext.Value `json:"inputSchema"`
	OutputSchema jsontext.Value `json:"outputSchema,omitempty"`
}

func (a *app) pluginTools() *cobra.Command {
	cmd := &cobra.Command{
		Use: "tools DIR", Short: "List a plugin's tools, or the operations that are not tools", Args: takes("DIR"),
		Example: `  gatehouse plugin tools plugins/alerts
  gatehouse plugin tools plugins/alerts --left-out`,
	}
	leftOut := cmd.Flags().Bool("left-out", false, "list the document's other operations, each with its reason")
	output := printerFor(cmd)
	return a.withPlugin(cmd, func(report *manifest.Report, _ []string) error {
		if *leftOut {
			return table(*output, append([]openapi.Candidate{}, report.LeftOut...),
				[]string{"operation", "request", "reason"}, func(c openapi.Candidate) []string {
					return []string{c.Name, c.Method + " " + c.Path, c.Reason}
				})
		}
		rows := []toolRow{}
		for _, tool := range report.Plugin.Tools() {
			row := toolRow{
				tool.Name, tool.Description, tool.Access, tool.Scopes.String(), "", onboard.Tokens(tool), tool.Input.JSON, tool.Output,
			}
			if tool.Handler == nil {
				row.Request = tool.Method + " " + tool.Path
			}
			rows = append(rows, row)
		}
		return table(*output, rows, []string{"tool", "access", "tokens", "request", "scopes"}, func(r toolRow) []string {
			return []string{r.Name, string(r.Access), strconv.Itoa(r.Tokens), r.Request, r.Scopes}
		})
	})
}

func (a *app) pluginDocs() *cobra.Command {
	cmd := &cobra.Command{
		Use: "docs DIR", Short: "Write a plugin's reference, in Markdown", Args: takes("DIR"),
		Example: `  gatehouse plugin docs plugins/alerts --out plugins/alerts/README.md
  gatehouse plugin docs plugins/alerts --check plugins/alerts/README.md`,
	}
	out := cmd.Flags().String("out", "", "file to write (default: standard output)")
	check := cmd.Flags().String("check", "", "write nothing, and fail if this file is out of date")
	cmd.MarkFlagsMutuallyExclusive("out", "check")
	return a.withPlugin(cmd, func(report *manifest.Report, args []string) error {
		var reference bytes.Buffer
		switch err := onboard.Reference(&reference, report.Plugin); {
		case err != nil:
			return err
		case *out != "":
			return os.WriteFile(*out, reference.Bytes(), 0o644)
		case *check == "":
			_, err = reference.WriteTo(os.Stdout)
			return err
		}
		kept, err := os.ReadFile(*check)
		if err == nil && !bytes.Equal(bytes.ReplaceAll(kept, []byte("\r\n"), []byte("\n")), reference.Bytes()) {
			return fmt.Errorf("%s is out of date; run `gatehouse plugin docs %s --out %[1]s`", *check, args[0])
		}
		return err
	})
}

func (a *app) pluginDiff() *cobra.Command {
	cmd := &cobra.Command{
		Use: "diff OLD NEW", Short: "Compare two versions of a plugin, and fail on a breaking change", Args: takes("OLD", "NEW"),
		Example: `  gatehouse plugin diff released/alerts plugins/alerts`,
	}
	output := printerFor(cmd)
	return a.withPlugin(cmd, func(before *manifest.Report, args []string) error {
		after, err := a.inspect(args[1])
		if err != nil {
			return err
		}
		changes := onboard.Diff(before.Plugin, after.Plugin)
		if len(changes) == 0 {
			return output.done(changes, "No changes.")
		}
		err = table(*output, changes, []string{"kind", "operation", "change"}, func(c onboard.Change) []string {
			return []string{string(c.Kind), c.Operation, c.Message}
		})
		if breaking := slices.DeleteFunc(changes, func(c onboard.Change) bool { return c.Kind != onboard.Breaking }); len(breaking) > 0 {
			return errors.New(count(len(breaking), "breaking change"))
		}
		return err
	})
}
