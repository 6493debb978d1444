package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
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

// alignedRows is how many rows are lined up with each other, and so held in memory.
const alignedRows = 10_000

// table prints rows as JSON, or else in columns under the headings.
func table[Row any](p printer, rows []Row, headings []string, cells func(Row) []string) error {
	return longTable(p, store.EachOf(rows), headings, cells)
}

// longTable is table for rows that are read as they are printed.
func longTable[Row any](p printer, rows iter.Seq2[Row, error], headings []string, cells func(Row) []string) error {
	buffer := bufio.NewWriter(os.Stdout) // tabwriter writes each cell and its padding apart
	if p.json {
		return cmp.Or(printJSONList(buffer, rows), buffer.Flush())
	}
	out, count := tabwriter.NewWriter(buffer, 0, 0, 2, ' ', 0), 0
	for row, err := range rows {
		if err != nil {
			return err
		}
		if count == 0 {
			fmt.Fprintln(out, strings.ToUpper(strings.Join(headings, "\t")))
		}
		texts := cells(row)
		for i, text := range texts {
			texts[i] = cmp.Or(strings.Map(printable, text), "-")
		}
		fmt.Fprintln(out, strings.Join(texts, "\t"))
		count++
		if count%alignedRows == 0 {
			_ = out.Flush() // the buffer keeps its first error
		}
	}
	if count == 0 {
		_, err := fmt.Fprintln(os.Stderr, "Nothing to list.")
		return err
	}
	return cmp.Or(out.Flush(), buffer.Flush())
}

func printJSONList[Row any](out io.Writer, rows iter.Seq2[Row, error]) error {
	var item bytes.Buffer
	encoder := json.NewEncoder(&item)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("  ", "  ")
	before, end := "[", "[]"
	for row, err := range rows {
		item.Reset()
		if err := cmp.Or(err, encoder.Encode(row)); err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\n  %s", before, bytes.TrimSpace(item.Bytes()))
		before, end = ",", "\n]"
	}
	_, err := fmt.Fprintln(out, end)
	return err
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
