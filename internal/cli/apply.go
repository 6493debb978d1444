package cli

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/time/rate"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/roster"
)

func (a *app) apply() *cobra.Command {
	cmd := &cobra.Command{
		Use: "apply FILE", Short: "Make teams and members agree with a YAML or CSV file, all or nothing", Args: takes("FILE"),
		Example: `  gatehouse apply teams.csv --prune --dry-run
  gatehouse apply teams.yaml`,
	}
	var options realm.ApplyOptions
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "print each change, and make none")
	cmd.Flags().BoolVar(&options.Prune, "prune", false, "delete the teams and members that the file does not list, with their keys")
	cmd.Flags().BoolVar(&options.Force, "force", false, "let a team lose its last owner")
	return a.inRealm(cmd, func(s *workspace, args []string) error {
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		specs, err := roster.Read(args[0], file)
		if err != nil {
			return fmt.Errorf("nothing was applied: %w", err)
		}
		progress, finish := showProgress()
		options.Progress = progress
		steps, err := s.Apply(s.ctx, specs, options)
		finish()
		if fault.Is(err, fault.Internal) && fault.From(err).Details["outcome"] != nil {
			return err
		} else if err != nil {
			return fmt.Errorf("nothing was applied: %w", orForce(err))
		}
		if options.DryRun && !s.json && len(steps) > 0 {
			if err := table(s.printer, steps, []string{"change", "team", "target"}, func(step realm.Step) []string {
				return []string{step.Operation, step.Team, step.Target}
			}); err != nil {
				return err
			}
		}
		return s.done(struct {
			DryRun  bool         `json:"dry_run"`
			Changes []realm.Step `json:"changes"`
		}{options.DryRun, steps}, "%s", summarize(steps, options.DryRun))
	})
}

// showProgress prints beside the transaction, which must not wait for a terminal or a pipe.
func showProgress() (report func(done, total int), finish func()) {
	lines := make(chan string, 1)
	var printing sync.WaitGroup
	printing.Go(func() {
		for line := range lines {
			fmt.Fprintln(os.Stderr, line)
		}
	})
	often := rate.Sometimes{Interval: time.Second}
	report = func(done, total int) {
		if total > 1000 && len(lines) == 0 {
			often.Do(func() { lines <- fmt.Sprintf("Writing: %d of %d changes", done, total) })
		}
	}
	return report, func() {
		close(lines)
		printing.Wait()
	}
}

func summarize(steps []realm.Step, dryRun bool) string {
	counts := map[string]int{}
	for _, step := range steps {
		counts[step.Operation]++
	}
	var parts []string
	for _, operation := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[operation], " ", operation))
	}
	switch {
	case len(steps) == 0:
		return "Nothing to change."
	case dryRun:
		return "Would apply: " + strings.Join(parts, ", ") + "."
	}
	return "Applied: " + strings.Join(parts, ", ") + "."
}
