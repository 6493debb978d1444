package cli

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

// recordFlags are the filters and formats of usage and audit.
type recordFlags struct {
	audit.Filter
	csv bool
}

func recordFlagsFor(cmd *cobra.Command) *recordFlags {
	f, flags := &recordFlags{}, cmd.Flags()
	flags.StringVar(&f.Team, "team", "", "only this team's")
	flags.StringVar(&f.Product, "product", "", "only this product's")
	flags.StringVar(&f.Operation, "tool", "", "only this tool or operation")
	flags.StringVar(&f.CredentialID, "key", "", "only this credential's, by its id")
	flags.StringVar(&f.Outcome, "outcome", "", "only this outcome: ok, unknown or an error code")
	flags.Var(momentFlag{&f.Since}, "since", "from this time: 24h, 7d, 2030-01-31")
	flags.Var(momentFlag{&f.Until}, "until", "up to this time")
	flags.BoolVar(&f.csv, "csv", false, "print CSV")
	return f
}

// filter finds a live team's records by its id. Only a deleted team's go by slug.
func (f *recordFlags) filter(s *workspace) (filter audit.Filter, err error) {
	if f.csv && s.json {
		return filter, errors.New("pass either --csv or --json")
	}
	filter = f.Filter
	filter.Environment, filter.Team, filter.Product = s.Environment, strings.ToLower(f.Team), strings.ToLower(f.Product)
	if f.Team == "" {
		return filter, nil
	}
	team, err := s.Team(s.ctx, f.Team)
	if err == nil {
		filter.TeamID, filter.Team = team.ID, ""
	} else if fault.Is(err, fault.NotFound) {
		if past, _ := audit.Entries(s.ctx, s.db, audit.Filter{Environment: s.Environment, Team: filter.Team}, "", 1); len(past) > 0 {
			err = nil
		}
	}
	return filter, err
}

func (a *app) usage() *cobra.Command {
	cmd := &cobra.Command{
		Use: "usage", Short: "Show how often each tool was called", Args: takes(),
		Example: `  gatehouse usage --team acme --since 7d
  gatehouse usage --by team,hour --csv > usage.csv`,
	}
	flags := recordFlagsFor(cmd)
	by := cmd.Flags().StringSlice("by", []string{"team", "product", "tool"},
		"group by any of hour, team, product, tool, credential, outcome")
	return a.inRealm(cmd, func(s *workspace, _ []string) error {
		filter, err := flags.filter(s)
		if err != nil {
			return err
		}
		totals := audit.Totals(s.ctx, s.db, filter, *by)
		headings := slices.Concat(*by, []string{"calls", "errors", "mean_ms"})
		cells := func(t audit.Total) (cells []string) {
			values := map[string]string{
				"hour": when(&t.Hour), "team": t.Team, "product": t.Product,
				"tool": t.Tool, "credential": t.CredentialID, "outcome": t.Outcome,
				"calls": strconv.FormatInt(t.Calls, 10), "errors": strconv.FormatInt(t.Errors, 10),
				"mean_ms": strconv.FormatFloat(t.MeanMillis, 'f', 2, 64),
			}
			for _, heading := range headings {
				cells = append(cells, values[heading])
			}
			return cells
		}
		if flags.csv {
			return printCSV(totals, headings, cells)
		}
		return longTable(s.printer, totals, headings, cells)
	})
}

// auditPage is how many rows an export holds in memory at once.
const auditPage = 5000

func (a *app) audit() *cobra.Command {
	cmd := &cobra.Command{
		Use: "audit", Short: "Show writes, denials and administrative changes, newest first", Args: takes(),
		Example: `  gatehouse audit --team acme --since 24h
  gatehouse audit --since 2030-01-01 --until 2030-02-01 --csv > january.csv`,
	}
	flags := recordFlagsFor(cmd)
	limit := cmd.Flags().Uint("limit", 0, "the most rows to print; 0 means all (default: 100, and all with --csv)")
	return a.inRealm(cmd, func(s *workspace, _ []string) error {
		filter, err := flags.filter(s)
		if err != nil {
			return err
		}
		left := int(cmp.Or(*limit, math.MaxInt32))
		if !flags.csv && !cmd.Flags().Changed("limit") {
			left = 100
		}
		if flags.csv {
			return printCSV(auditRows(s, filter, left, func() {}), auditHeadings, auditCells)
		}
		cut := false
		rows := auditRows(s, filter, left, func() { cut = true })
		err = longTable(s.printer, rows, auditHeadings[:8], func(e audit.Entry) []string { return auditCells(e)[:8] })
		if cut {
			fmt.Fprintf(os.Stderr, "These are the newest %d rows; --limit shows more.\n", left)
		}
		return err
	})
}

var auditHeadings = []string{
	"time", "team", "actor", "product", "operation", "outcome", "count", "target", "door", "address", "request_id", "credential_id", "id",
}

func auditCells(e audit.Entry) []string {
	return []string{
		when(&e.At), e.Team, e.Actor, e.Product, e.Operation, e.Outcome, strconv.FormatInt(e.Count, 10), e.Target,
		e.Door, e.Address, e.RequestID, e.CredentialID, e.ID,
	}
}

// auditRows yields up to limit rows, and calls cut if there are more.
func auditRows(s *workspace, filter audit.Filter, limit int, cut func()) iter.Seq2[audit.Entry, error] {
	return func(yield func(audit.Entry, error) bool) {
		for before, left := "", limit; ; {
			entries, err := audit.Entries(s.ctx, s.db, filter, before, min(left+1, auditPage))
			if err != nil {
				yield(audit.Entry{}, err)
				return
			}
			for _, entry := range entries {
				if left == 0 {
					cut()
				}
				if left == 0 || !yield(entry, nil) {
					return
				}
				before, left = entry.ID, left-1
			}
			if len(entries) < auditPage {
				return
			}
		}
	}
}

// printCSV writes rows so that a spreadsheet shows each cell as text, never as a formula.
func printCSV[Row any](rows iter.Seq2[Row, error], headings []string, cells func(Row) []string) error {
	out := csv.NewWriter(os.Stdout)
	_ = out.Write(headings) // it keeps its first error
	for row, err := range rows {
		if err != nil {
			return err
		}
		record := cells(row)
		for i, cell := range record {
			if strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r\n") == 0 {
				record[i] = "'" + cell
			}
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
