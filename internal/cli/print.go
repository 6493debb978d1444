package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"
)

// printer writes a command's result for people or, with --json, for programs.
type printer struct{ json bool }

func printerFor(cmd *cobra.Command) *printer {
	p := &printer{}
	cmd.Flags().BoolVar(&p.json, "json", false, "print JSON")
	return p
}

// done reports a change: value as JSON, or else the sentence.
func (p printer) done(value any, format string, args ...any) error {
	if p.json {
		return printJSON(value)
	}
	_, err := fmt.Printf(format+"\n", args...)
	return err
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// table prints rows as JSON, or else in columns under the headings.
func table[Row any](p printer, rows []Row, headings []string, cells func(Row) []string) error {
	if p.json {
		return printJSON(rows)
	}
	if len(rows) == 0 {
		_, err := fmt.Fprintln(os.Stderr, "Nothing to list.")
		return err
	}
	buffer := bufio.NewWriter(os.Stdout) // tabwriter writes each cell and its padding apart
	out := tabwriter.NewWriter(buffer, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, strings.ToUpper(strings.Join(headings, "\t")))
	for _, row := range rows {
		texts := cells(row)
		for i, text := range texts {
			texts[i] = cmp.Or(strings.Map(printable, text), "-")
		}
		fmt.Fprintln(out, strings.Join(texts, "\t"))
	}
	return cmp.Or(out.Flush(), buffer.Flush())
}

// printable keeps a caller's text from sending commands to the terminal.
func printable(r rune) rune {
	if !unicode.IsGraphic(r) {
		return unicode.ReplacementChar
	}
	return r
}

func when(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

func text(optional *string) string { return *cmp.Or(optional, new("")) }

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
